package rules_test

import (
	"slices"
	"testing"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose/rules"
	"github.com/rolltop/rolltop/model/timeline"
)

func (c *variation) has(cause model.CauseID) bool {
	return slices.Contains(ids(rules.Verdict(c.Input)), cause)
}

func (c *variation) allWritesAreBy(manager string) {
	entries := c.Rollout.Object.GetManagedFields()
	for i := range entries {
		entries[i].Manager = manager
	}
}

// scaled is the next change that a watch sees, a minute after the last.
func (c *variation) scaled(manager string, replicas int32) {
	next := *c.Rollout
	next.Object = next.Object.DeepCopyObject().(model.Object)
	next.Object.SetGeneration(next.Object.GetGeneration() + 1)
	next.Object.SetManagedFields([]metav1.ManagedFieldsEntry{
		{Manager: manager, Subresource: "scale", FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:replicas":{}}}`)},
	})
	next.Wanted = replicas
	c.Now = c.Now.Add(time.Minute)
	next.Writes = timeline.Watch(c.Rollout, &next, c.Now)
	c.Rollout = &next
}

func TestAFightEndsWhenItsNextChangeIsOverdue(t *testing.T) {
	for name, cause := range map[string]model.CauseID{
		"operator-loop": "template-fight", "sts-template-tug-of-war": "template-fight",
		"replicas-tug-of-war": "replicas-fight",
	} {
		c := vary(t, name)
		if !c.has(cause) {
			t.Errorf("%s is no fight", name)
		}
		c.Now = c.Now.Add(time.Minute)
		if c.has(cause) {
			t.Errorf("%s is still a fight after a quiet minute", name)
		}
	}
}

func TestAPersonWhoGoesBackAndForthIsNoFight(t *testing.T) {
	for _, tool := range []string{"kubectl-rollout", "helm", model.FieldManager} {
		c := vary(t, "sts-template-tug-of-war")
		c.allWritesAreBy(tool)
		if c.has("template-fight") {
			t.Errorf("with %s it is a fight", tool)
		}
	}
}

func TestAPersonWhoChangesOneSettingTenTimesIsNoFight(t *testing.T) {
	for tool, isFight := range map[string]bool{"kubectl-set": false, "an-operator": true} {
		c := vary(t, "operator-loop")
		c.allWritesAreBy(tool)
		r, earlier := c.Rollout, *c.Rollout.Old[0]
		r.Old = nil
		for range 10 {
			copied := earlier
			copied.Object = earlier.Object.DeepCopyObject().(model.Object)
			r.Old = append(r.Old, &copied)
		}
		for i, revision := range r.Revisions() {
			revision.Number, revision.Reused, revision.Formerly = int64(11-i), false, ""
			revision.Object.SetCreationTimestamp(metav1.NewTime(c.Now.Add(-time.Duration(i) * time.Minute)))
		}
		if c.has("template-fight") != isFight {
			t.Errorf("with %s, a fight: %t", tool, !isFight)
		}
	}
}

func TestAnAutoscalerThatSwingsByItselfIsNoFight(t *testing.T) {
	const autoscaler = "kube-controller-manager"
	seenOnce, watched := vary(t, "replicas-tug-of-war"), vary(t, "healthy")
	seenOnce.allWritesAreBy(autoscaler)
	for range 10 {
		watched.scaled(autoscaler, 5)
		watched.scaled(autoscaler, 2)
	}
	if seenOnce.has("replicas-fight") || watched.has("replicas-fight") {
		t.Errorf("seen once: %t, watched: %t", seenOnce.has("replicas-fight"), watched.has("replicas-fight"))
	}
}

func TestAnUnrecordedWriterIsProvedByTheAutoscalersRange(t *testing.T) {
	for least, want := range map[int32]bool{1: false, 2: true} {
		c := vary(t, "replicas-tug-of-war")
		c.Rollout.Object.SetManagedFields(nil)
		hpa := &autoscalingv1.HorizontalPodAutoscaler{Spec: autoscalingv1.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv1.CrossVersionObjectReference{Kind: "Deployment", Name: "web"},
			MinReplicas:    &least, MaxReplicas: 4,
		}}
		c.Answers = withAutoscaler{c.Answers, hpa}
		if c.has("replicas-fight") != want {
			t.Errorf("between 1 and 2, with minReplicas %d: want a fight: %t", least, want)
		}
	}
}

type withAutoscaler struct {
	model.Answers
	autoscaler model.Object
}

func (w withAutoscaler) Answer(query model.Query) model.Answer {
	if query.Kind == model.Autoscaler {
		return model.Answer{Status: model.Present, Objects: []model.Object{w.autoscaler}}
	}
	return w.Answers.Answer(query)
}

func TestAWatchNamesBothWritersOfTheReplicasWithNoEvents(t *testing.T) {
	c := vary(t, "healthy")
	for round := range 4 {
		if c.has("replicas-fight") {
			t.Fatalf("it is a fight after %d rounds", round)
		}
		c.scaled("kube-controller-manager", 5)
		c.scaled("argocd-controller", 2)
	}
	c.is(model.Degraded,
		"argocd-controller and the autoscaler keep changing its replicas, back and forth between 2 and 5")
}

func TestABusyPipelineIsNoFight(t *testing.T) {
	for apart, isFight := range map[time.Duration]bool{28 * time.Minute / 18: false, 10 * time.Second: true} {
		c := vary(t, "healthy")
		const deploys = 18
		r, began := c.Rollout, c.Now.Add(-deploys*apart)
		r.Object.SetGeneration(deploys + 2)
		r.Object.SetCreationTimestamp(metav1.NewTime(began))
		r.Old[0].Object.SetCreationTimestamp(metav1.NewTime(began))
		r.New.Object.SetCreationTimestamp(metav1.NewTime(began.Add(apart)))
		r.New.Number, r.New.Reused, r.Old[0].Number = deploys+2, true, deploys+1
		r.Object.SetManagedFields([]metav1.ManagedFieldsEntry{{
			Manager: "helm", Time: new(metav1.NewTime(c.Now)), FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:template":{}}}`),
		}})
		if c.has("template-fight") != isFight {
			t.Errorf("with deploys %s apart, a fight: %t", apart, !isFight)
		}
	}
}
