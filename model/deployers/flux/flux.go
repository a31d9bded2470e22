// Package flux is what Flux says of a Kustomization or a HelmRelease, and what it does about a change in the cluster.
package flux

import (
	"cmp"
	"regexp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
)

// program is the name of Flux's command, whichever of its controllers deploys.
type program struct{}

// Program implements deployers.Tool.
func (program) Program() string { return "flux" }

func placeOf(kind model.Kind, owner model.Owner) model.Ref {
	return model.Ref{Kind: kind, Namespace: owner.Namespace, Name: owner.Name}
}

type conditions []metav1.Condition

// of returns the zero value for a condition that is not there.
func (all conditions) of(name string) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(all, name), &metav1.Condition{})
}

func (all conditions) holds(name string) bool { return meta.IsStatusConditionTrue(all, name) }

func (all conditions) messages() (messages []*string) {
	for i := range all {
		messages = append(messages, &all[i].Message)
	}
	return messages
}

// sourceIsComing matches Flux's words for a chart or a repository that it is still fetching. Its reason is the same as
// for one that cannot be had.
var sourceIsComing = regexp.MustCompile(`has not been reconciled|does not have an artifact|artifact not found|building artifact|reconciliation in progress`)

// phase goes by the condition Ready alone.
func (all conditions) phase(generation int64) model.Delivery {
	ready := all.of("Ready")
	d := model.Delivery{Phase: model.Delivering, Since: ready.LastTransitionTime.Time, Message: ready.Message}
	switch {
	case ready.Type != "" && ready.ObservedGeneration < generation:
		return model.Delivery{Phase: model.Delivering, Message: "it has yet to look at its new settings"}
	case ready.Status == metav1.ConditionTrue || ready.Type == "":
		d.Phase, d.Message = model.Delivered, ""
	case ready.Status == metav1.ConditionFalse && sourceIsComing.MatchString(ready.Message):
		d.Phase = model.Retrying
	case ready.Status == metav1.ConditionFalse && ready.Reason != "DependencyNotReady":
		d.Phase = model.DeliveryFailed
	}
	return d
}
