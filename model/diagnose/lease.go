package diagnose

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
)

type leaseState struct {
	known, lapsed, absent bool
	age                   time.Duration
	whyUnknown            string
	// commands show the Lease, unless there is none.
	commands []model.Command
}

// lease reads a control plane component's heartbeat. It is shared by all rollouts, so even the list may ask.
func (f *facts) lease(component string) leaseState {
	return f.leaseIn(metav1.NamespaceSystem, component)
}

// schedulerLease also looks where OpenShift keeps it.
func (f *facts) schedulerLease() leaseState {
	const name = "kube-scheduler"
	state := f.lease(name)
	if state.absent {
		if other := f.leaseIn("openshift-"+name, name); other.known {
			return other
		}
	}
	return state
}

func (f *facts) leaseIn(namespace, name string) leaseState {
	ref := model.Ref{Kind: model.Lease, Namespace: namespace, Name: name}
	leases, wasRead := lookup[*coordinationv1.Lease](f, ref)
	lease := first(leases)
	state := leaseState{absent: wasRead && lease == nil}
	if !state.absent {
		state.commands = []model.Command{append(ref.Kubectl("get", "lease", name), "-o", "yaml")}
	}
	switch {
	case f.isForbidden(ref):
		state.whyUnknown = "unseen, as you may not read it"
	case lease == nil || lease.Spec.RenewTime == nil || lease.Spec.LeaseDurationSeconds == nil:
		state.whyUnknown = "not to be found"
	default:
		state.known, state.age = true, f.age(lease.Spec.RenewTime.Time)
		state.lapsed = state.age > time.Duration(*lease.Spec.LeaseDurationSeconds)*time.Second
	}
	return state
}
