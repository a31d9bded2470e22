package rules_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model/diagnose/rules"
	"github.com/rolltop/rolltop/model/timeline"
)

func TestAChangeThatLeavesNoWriterIsNotBlamedOnAnEarlierOne(t *testing.T) {
	removes := func(*variation) {} // as the recorded release does
	reorders := func(c *variation) {
		old := c.Rollout.Old[0].Template
		old.Spec.Containers = append(old.Spec.Containers, old.Spec.Containers[0])
		old.Spec.Containers[1].Name = "sidecar"
		c.Rollout.Template.Spec.Containers = append(old.Spec.Containers[1:2:2], old.Spec.Containers[0])
	}
	sets := func(c *variation) { c.Rollout.Template.Spec.Containers[0].Image += "-next" }

	// The times count from the old revision.
	for name, test := range map[string]struct {
		change            func(*variation)
		written, released time.Duration
		want              string
	}{
		"a removal in the same second":     {removes, 0, 0, ""},
		"a removal a second later":         {removes, 0, time.Second, ""},
		"a removal after some other write": {removes, time.Minute, time.Hour, ""},
		"another order a second later":     {reorders, 0, time.Second, ""},
		"a removal that is on record":      {removes, time.Hour, time.Hour, "deployer"},
		"a new image in the same second":   {sets, 0, 0, "deployer"},
		"a new image that was held back":   {sets, time.Minute, time.Hour, "deployer"},
	} {
		t.Run(name, func(t *testing.T) {
			c := vary(t, "scoped-quota")
			c.Rollout.New.Template = c.Rollout.Template
			test.change(c)
			began := c.Rollout.Old[0].Created()
			c.Rollout.New.Object.SetCreationTimestamp(metav1.NewTime(began.Add(test.released)))
			c.Rollout.Object.SetManagedFields([]metav1.ManagedFieldsEntry{{
				Manager: "deployer", Time: new(metav1.NewTime(began.Add(test.written))),
				FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:template":{}}}`),
			}})
			c.Now = c.Now.Add(test.released)

			v := rules.Verdict(c.Input)
			if len(v.Changes) == 0 || v.ChangedBy != test.want {
				t.Errorf("the verdict puts %v down to %q, want %q", v.Changes, v.ChangedBy, test.want)
			}
			if got := timeline.Latest(c.Rollout).Manager; got != test.want {
				t.Errorf("the timeline puts it down to %q, want %q", got, test.want)
			}
		})
	}
}
