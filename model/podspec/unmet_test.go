package podspec_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/rolltop/rolltop/model/podspec"
)

func TestALiveTemplateMayHaveMoreThanItsManifestButNothingElse(t *testing.T) {
	parse := func(spec string) (template *corev1.PodTemplateSpec) {
		if err := yaml.Unmarshal([]byte("spec: "+spec), &template); err != nil {
			t.Fatal(err)
		}
		return podspec.WithDefaults(template)
	}
	live := parse(`{tolerations: [{key: added}, {key: own}], volumes: [{name: model, image: {reference: "m:1"}}], containers: [
		{name: proxy, image: injected},
		{name: app, image: "a:1@sha256:0f", args: [serve, -v], resources: {limits: {cpu: 500m}},
		 env: [{name: TRACE, value: injected}, {name: PASSWORD, value: opensesame}]}]}`)
	for manifest, want := range map[string]string{
		`{containers: [{name: app, image: "a:1", resources: {limits: {cpu: 0.5}}}], tolerations: [{key: own}]}`: "",

		`{containers: [{name: app, image: "a:2"}]}`:                      "app image is a:1@sha256:0f, not a:2",
		`{containers: [{name: app, args: [serve]}]}`:                     "app args differs",
		`{containers: [{name: app, env: [{name: PASSWORD, value: x}]}]}`: "app env PASSWORD differs",
		`{containers: [{name: app, env: [{name: MODE, value: x}]}]}`:     "app env MODE is missing",
		`{containers: [{name: app, resources: {limits: {cpu: 1}}}]}`:     "app resources limits cpu differs",
		`{volumes: [{name: model, image: {reference: "m:2"}}]}`:          "volumes model image reference is m:1, not m:2",
		`{tolerations: [{key: other}]}`:                                  "tolerations differs",
	} {
		var wanted *corev1.PodTemplateSpec
		if err := yaml.Unmarshal([]byte("spec: "+manifest), &wanted); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(podspec.Unmet(wanted, live), "; "); got != want {
			t.Errorf("%s: %q, want %q", manifest, got, want)
		}
	}
}
