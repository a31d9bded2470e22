package diagnose

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
)

type leaseState struct {
	known, lapsed bool
	age           time.Duration
	excuse        string
}

// lease reads a control plane component's heartbeat. It is shared by all rollouts, so even the list may ask.
func (f *facts) lease(component string) leaseState {
	ref := model.Ref{Kind: model.Lease, Namespace: metav1.NamespaceSystem, Name: component}
	leases, _ := lookup[*coordinationv1.Lease](f, ref)
	if len(leases) == 0 || leases[0].Spec.RenewTime == nil || leases[0].Spec.LeaseDurationSeconds == nil {
		if f.in.Answers.Answer(model.NeedObjects(ref).Query).Status == model.Forbidden {
			return leaseState{excuse: "unseen, as you may not read it"}
		}
		return leaseState{excuse: "not to be found"}
	}
	age := f.age(leases[0].Spec.RenewTime.Time)
	return leaseState{known: true, age: age, lapsed: age > seconds(*leases[0].Spec.LeaseDurationSeconds)}
}
