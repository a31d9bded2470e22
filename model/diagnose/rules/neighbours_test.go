package rules_test

import (
	"slices"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose/rules"
	"github.com/rolltop/rolltop/store"
)

func TestADependencyThatHasJustComeUpGetsItsRetry(t *testing.T) {
	c := vary(t, "db-starts-later")
	snapshot := c.Answers.(*store.Snapshot)
	becomeReady := func(at time.Time) {
		for _, answer := range snapshot.Answers {
			for _, object := range answer.Objects {
				if pod, ok := object.(*corev1.Pod); ok {
					pod.Status.Conditions = []corev1.PodCondition{
						{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(at)},
					}
				}
			}
		}
	}
	container := &c.pod.Containers[0]
	container.State = corev1.ContainerState{Terminated: container.LatestExit()}
	lastTry := container.Failure().FinishedAt.Time
	becomeReady(lastTry.Add(time.Second))
	c.is(model.Progressing, "after the last try")
	becomeReady(lastTry.Add(-time.Second))
	if v := c.is(model.Stuck, "crashes"); len(v.Causes) != 1 {
		t.Errorf("%+v", v.Causes)
	}
}

func TestAFailedJobStopsCounting(t *testing.T) {
	c := vary(t, "migration-job")
	key := model.JobKey{Release: "engine"}
	failed := c.Rollout.Neighbours.JobsOf[key][0]
	rerun := failed.Object.DeepCopy()
	rerun.Name, rerun.CreationTimestamp = failed.Name+"-2", metav1.NewTime(c.Now)
	rerun.Status.Conditions = []batchv1.JobCondition{{Type: batchv1.JobComplete, Status: corev1.ConditionTrue}}
	c.Rollout.Neighbours.JobsOf[key] = []*model.Job{failed, model.NewJob(rerun)}
	c.is(model.Complete, "")

	rerun.Name = "engine-seed"
	c.Rollout.Neighbours.JobsOf[key][1] = model.NewJob(rerun)
	c.is(model.Degraded, "engine-migrate")
	c.Now = c.Now.Add(25 * time.Hour)
	c.is(model.Complete, "")
}

func TestServicesThatCannotBeReadAreNoFaultAndNoSecret(t *testing.T) {
	c := vary(t, "ingress-service-renamed")
	c.Rollout.Neighbours.Status.Services = model.Forbidden
	isUnchecked := func(g model.Ground) bool { return g.Aspect == model.ServicesAspect && g.Health == model.Unchecked }
	if grounds := c.is(model.Complete, "").Grounds; !slices.ContainsFunc(grounds, isUnchecked) {
		t.Error(grounds)
	}
	c.Rollout.Neighbours.Status.Services = model.Pending
	if !rules.Verdict(c.Input).Provisional {
		t.Error("it is final before its Services are in")
	}
}
