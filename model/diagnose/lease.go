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
	whyUnknown    string
	// command shows the Lease.
	command model.Command
}

// lease reads a control plane component's heartbeat. It is shared by all rollouts, so even the list may ask.
func (f *facts) lease(component string) leaseState {
	ref := model.Ref{Kind: model.Lease, Namespace: metav1.NamespaceSystem, Name: component}
	state := leaseState{command: append(ref.Kubectl("get", "lease", component), "-o", "yaml")}
	leases, _ := lookup[*coordinationv1.Lease](f, ref)
	lease := first(leases)
	switch {
	case f.isForbidden(ref):
		state.whyUnknown = "unseen, as you may not read it"
	case lease == nil || lease.Spec.RenewTime == nil || lease.Spec.LeaseDurationSeconds == nil:
		state.whyUnknown = "not to be found"
	default:
		state.known, state.age = true, f.age(lease.Spec.RenewTime.Time)
		state.lapsed = state.age > seconds(*lease.Spec.LeaseDurationSeconds)
	}
	return state
}
