package rollback_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/rolltop/rolltop/internal/fixtures/memcluster"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/rollback"
)

func TestEachOfHelmsRevisionsIsToldByWhatItChangedAndWithNoSecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := memcluster.New(t)
		values := memcluster.Values{Images: map[string]string{"web": "v1"}, Replicas: 2, Settings: map[string]string{"MODE": "calm"}, Password: "first-opensesame"}
		c.Upgrade(memcluster.Upgrade{Objects: values.Render()})
		values.Settings, values.Password = map[string]string{"MODE": "wild", "NOTE": "it was first-opensesame"}, "second-opensesame"
		c.Upgrade(memcluster.Upgrade{Objects: values.Render()})
		values.Replicas = 3
		c.Upgrade(memcluster.Upgrade{Objects: values.With("api", "v1").Render()})
		web := memcluster.Ref(model.Deployment, "web")
		owner := model.OwnerOf(web.Kind, c.List(web.Kind, "")[0])
		release, err := c.DryRun().HelmRelease(t.Context(), owner)
		if err != nil {
			t.Fatal(err)
		}
		steps := rollback.Steps(release)
		if len(steps) != 3 || steps[2].IsCompared || strings.Contains(fmt.Sprint(steps), "opensesame") {
			t.Fatalf("%+v", steps)
		}
		for i, facts := range [][]string{{"deployment/api   added", "deployment/web replicas 2 3"}, {"MODE calm wild", "its value another"}} {
			for _, fact := range facts {
				if !strings.Contains(fmt.Sprint(steps[i].Changes), fact) {
					t.Errorf("no %q in revision %d: %v", fact, steps[i].Number, steps[i].Changes)
				}
			}
		}
	})
}
