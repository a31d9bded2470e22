package tools

import (
	"testing"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/canary/argo"
	"github.com/rolltop/rolltop/model/canary/flagger"
	"github.com/rolltop/rolltop/model/kinds"
)

func TestEverySpellingOfAKindIsRead(t *testing.T) {
	for word, want := range map[string]model.Kind{
		"deploy": model.Deployment, "Deployments": model.Deployment, "deployment.apps": model.Deployment,
		"deployments.v1.apps": model.Deployment, "ds.v1beta1.extensions": model.DaemonSet, "sts.": model.StatefulSet,
		"rc.v1": model.ReplicationController, "rs": model.ReplicaSet, "ro": argo.RolloutKind, "canaries.flagger.app": flagger.CanaryKind,
		"statefulset.apps.kruise.io": "", "pod": "", "httproute": "", "": "",
	} {
		if got, _ := kinds.Parse(word); got != want {
			t.Errorf("%q is %q, want %q", word, got, want)
		}
	}
}

func TestEveryDefinitionIsWhole(t *testing.T) {
	for _, d := range kinds.All() {
		object, err := kinds.NewObject(d.Kind)
		if err != nil || kinds.OfObject(object) != d.Kind || d.Resource == "" {
			t.Errorf("%s cannot be made and named again: %v", d.Kind, err)
		}
		if isCustom := d.Kind.Name() != string(d.Kind); isCustom != d.Optional {
			t.Errorf("%s must have its group in its name exactly if it is optional", d.Kind)
		}
		if d.HasRollouts() && (d.Alias == "" || d.Traits.EditedInPlace != (d.StrategyField == "" && !d.Traits.PromotesByCopy)) {
			t.Errorf("%s lacks an alias or a strategy", d.Kind)
		}
	}
}
