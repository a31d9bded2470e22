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

func TestAnotherProjectsKindOfTheSameNameIsNotOurs(t *testing.T) {
	if got := OfOwner(metav1.OwnerReference{APIVersion: "apps.kruise.io/v1", Kind: "StatefulSet"}); got.HasRollouts() {
		t.Errorf("it is taken for %s", got.Kind)
	}
	if got := OfOwner(metav1.OwnerReference{APIVersion: "apps/v1", Kind: "StatefulSet"}); got.Kind != model.StatefulSet {
		t.Errorf("the built-in one is %q", got.Kind)
	}
}
