package kinds

import (
	"testing"
	"time"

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

func TestARevisionIsReusedThoughTheOtherWasMadeInTheSameSecond(t *testing.T) {
	made := metav1.NewTime(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "db", UID: "db"}, Status: appsv1.StatefulSetStatus{UpdateRevision: "new"}}
	revision := func(name string, number int64, writtenAfter time.Duration) *appsv1.ControllerRevision {
		return &appsv1.ControllerRevision{Revision: number, ObjectMeta: metav1.ObjectMeta{
			Name: name, CreationTimestamp: made, OwnerReferences: []metav1.OwnerReference{{UID: set.UID, Controller: new(true)}},
			ManagedFields: []metav1.ManagedFieldsEntry{{Time: new(metav1.NewTime(made.Add(writtenAfter)))}},
		}}
	}
	for writtenAfter, want := range map[time.Duration]bool{0: false, time.Minute: true} {
		if r := Build(set, Parts{revision("old", 2, 0), revision("new", 3, writtenAfter)}); r.New.Reused != want {
			t.Errorf("written %s after it was made, Reused is %t", writtenAfter, r.New.Reused)
		}
	}
}
