package rules_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose/rules"
)

// rewrittenConfig gives one answer for every ConfigMap and Secret.
type rewrittenConfig struct {
	model.Answers
	answer model.Answer
}

func (r rewrittenConfig) Answer(query model.Query) model.Answer {
	if query.Kind == model.ConfigMap || query.Kind == model.Secret {
		return r.answer
	}
	return r.Answers.Answer(query)
}

func (c *variation) configWritten(at time.Time, fields string) {
	entry := metav1.ManagedFieldsEntry{
		Manager: "helm", Time: &metav1.Time{Time: at}, FieldsV1: metav1.NewFieldsV1(fields),
	}
	object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{entry}}}
	c.Answers = rewrittenConfig{c.Answers, model.Answer{Status: model.Present, Objects: []model.Object{object}}}
}

func (c *variation) changedConfig() []model.ConfigChange {
	c.Named = true
	return rules.Verdict(c.Input).ChangedConfig
}

func TestChangedConfigIsNamedUntilEveryPodHasStartedWithIt(t *testing.T) {
	c := vary(t, "stale-config")
	for stale := 2; stale > 0; stale-- {
		changes := c.changedConfig()
		if len(changes) != 1 || changes[0].Stale != stale || changes[0].Tried != (stale == 1) || changes[0].Unsure {
			t.Fatalf("with %d stale pods: %+v", stale, changes)
		}
		c.Rollout.New.Pods[stale-1].Containers[0].State.Running.StartedAt.Time = c.Now
	}
	if changes := c.changedConfig(); len(changes) > 0 {
		t.Errorf("after both restarted: %+v", changes)
	}
}

func TestAWriteThatMayOnlyHaveMovedALabelIsNotCalledAChange(t *testing.T) {
	for label, verb := range map[string]string{"helm.sh/chart": "written", "app.kubernetes.io/managed-by": "changed"} {
		c := vary(t, "stale-config")
		c.configWritten(c.Now, `{"f:data":{"f:A":{}},"f:metadata":{"f:labels":{"f:`+label+`":{}}}}`)
		if changes := c.changedConfig(); len(changes) != 1 || !strings.Contains(changes[0].Sentence(c.Now), verb) {
			t.Errorf("with %s: %+v, want %q", label, changes, verb)
		}
	}
}

func TestConfigThatIsPutBackAfterAnUndoIsNotNamed(t *testing.T) {
	c := vary(t, "undone-onto-changed-secret")
	if changes := c.changedConfig(); len(changes) != 1 || changes[0].Tried {
		t.Fatalf("before it is put back: %+v", changes)
	}
	c.configWritten(c.Now, `{"f:data":{"f:PASSWORD":{}}}`)
	if changes := c.changedConfig(); len(changes) > 0 {
		t.Errorf("after it is put back: %+v", changes)
	}
}

func TestAMountedFileIsNamedIfAReleaseFailsWithIt(t *testing.T) {
	if changes := vary(t, "sts-config-and-image").changedConfig(); len(changes) != 1 || changes[0].Tried {
		t.Errorf("%+v", changes)
	}
}

func TestConfigThatMayNotBeReadCostsOnlyItsNote(t *testing.T) {
	c := vary(t, "secret-regenerated")
	c.Answers = rewrittenConfig{c.Answers, model.Answer{Status: model.Forbidden}}
	if v := c.is(model.Stuck, "authentication failed"); v.Provisional || len(v.ChangedConfig) > 0 {
		t.Errorf("provisional: %t, %+v", v.Provisional, v.ChangedConfig)
	}
}

func TestTheConfigOfOneHealthyRolloutAmongManyIsNotRead(t *testing.T) {
	v := rules.Verdict(vary(t, "stale-config").Input)
	if slices.ContainsFunc(v.Needs, func(need model.Need) bool { return need.Kind == model.ConfigMap }) {
		t.Errorf("it reads %+v", v.Needs)
	}
}
