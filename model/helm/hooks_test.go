package helm_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
)

func TestAHookIsNewOnlyIfItCanHaveDoneSomethingNew(t *testing.T) {
	type chart struct{ version, image, script string }
	revision := func(number int, c chart) *helm.Revision {
		job := fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: migrate-%d},
			spec: {template: {metadata: {labels: {chart: %q}}, spec: {containers: [{name: task, image: %q}]}}}}`, number, c.version, c.image)
		sql := fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: sql}, data: {up: %q}}`, c.script)
		return &helm.Revision{HelmRevision: model.HelmRevision{Number: number}, Hooks: []helm.Hook{
			{Kind: "Job", Name: "migrate", Manifest: job, Began: time.Unix(1, 0)}, {Kind: "ConfigMap", Name: "sql", Manifest: sql},
		}}
	}
	for name, c := range map[string]struct {
		before, after chart
		isNew         bool
	}{
		"only the chart's version": {chart{"1", "api:1", "a"}, chart{"2", "api:1", "a"}, false},
		"another image":            {chart{"1", "api:1", "a"}, chart{"1", "api:2", "a"}, true},
		"another script":           {chart{"1", "api:1", "a"}, chart{"1", "api:1", "b"}, true},
		"a tag that moves":         {chart{"1", "host:5000/api", "a"}, chart{"1", "host:5000/api", "a"}, true},
	} {
		release := helm.Release{Revisions: []*helm.Revision{revision(2, c.after), revision(1, c.before)}}
		if isNew := len(release.NewHooksSince(release.Revisions[1])) > 0; isNew != c.isNew {
			t.Errorf("%s: new is %t", name, isNew)
		}
	}
}
