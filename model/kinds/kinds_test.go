package kinds

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
)

func TestTheBudgetRoundsAsTheControllerDoes(t *testing.T) {
	for _, c := range []struct {
		surge, unavailable                 string
		wanted, wantSurge, wantUnavailable int32
	}{{"25%", "25%", 3, 1, 0}, {"25%", "25%", 10, 3, 2}, {"0", "10%", 5, 0, 1}, {"1", "9", 2, 1, 2}} {
		rolling := &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.Parse(c.surge)), MaxUnavailable: new(intstr.Parse(c.unavailable))}
		if got := deploymentStrategy(appsv1.DeploymentStrategy{RollingUpdate: rolling}, c.wanted); got.MaxSurge != c.wantSurge || got.MaxUnavailable != c.wantUnavailable {
			t.Errorf("%+v gives %+v", c, got)
		}
	}
}

func TestEverySpellingOfAKindIsRead(t *testing.T) {
	for word, want := range map[string]model.Kind{
		"deploy": model.Deployment, "Deployments": model.Deployment, "deployment.apps": model.Deployment,
		"deployments.v1.apps": model.Deployment, "ds.v1beta1.extensions": model.DaemonSet, "sts.": model.StatefulSet,
		"rc.v1": model.ReplicationController, "rs": model.ReplicaSet,
		"statefulset.apps.kruise.io": "", "pod": "", "httproute": "", "": "",
	} {
		if got, _ := Parse(word); got != want {
			t.Errorf("%q is %q, want %q", word, got, want)
		}
	}
}

func TestEveryDefinitionIsWhole(t *testing.T) {
	for _, d := range all {
		object, err := NewObject(d.Kind)
		if err != nil || OfObject(object) != d.Kind || d.Resource == "" {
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

func TestAnotherProjectsKindOfTheSameNameIsNotOurs(t *testing.T) {
	if got := OfOwner(metav1.OwnerReference{APIVersion: "apps.kruise.io/v1", Kind: "StatefulSet"}); got.HasRollouts() {
		t.Errorf("it is taken for %s", got.Kind)
	}
	if got := OfOwner(metav1.OwnerReference{APIVersion: "apps/v1", Kind: "StatefulSet"}); got.Kind != model.StatefulSet {
		t.Errorf("the built-in one is %q", got.Kind)
	}
}
