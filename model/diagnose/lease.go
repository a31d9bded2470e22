package diagnose

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
)

// A Lease is what a component's Lease tells of whether it is running.
type Lease struct {
	Known, Lapsed, absent bool
	Age                   time.Duration
	WhyUnknown            string
	// Commands show the Lease, unless there is none.
	Commands []model.Command
}

// Lease reads a control plane component's heartbeat. It is shared by all rollouts, so even the list may ask.
func (pass *Pass) Lease(component string) Lease {
	return pass.leaseIn(metav1.NamespaceSystem, component)
}

// SchedulerLease also looks where OpenShift keeps it.
func (pass *Pass) SchedulerLease() Lease {
	const name = "kube-scheduler"
	state := pass.Lease(name)
	if state.absent {
		if other := pass.leaseIn("openshift-"+name, name); other.Known {
			return other
		}
	}
	return state
}

func (pass *Pass) leaseIn(namespace, name string) Lease {
	ref := model.Ref{Kind: model.Lease, Namespace: namespace, Name: name}
	leases, wasRead := Lookup[*coordinationv1.Lease](pass, ref)
	lease := lists.First(leases)
	state := Lease{absent: wasRead && lease == nil}
	if !state.absent {
		state.Commands = []model.Command{append(ref.Kubectl("get", "lease", name), "-o", "yaml")}
	}
	switch {
	case pass.IsForbidden(ref):
		state.WhyUnknown = "unseen, as you may not read it"
	case lease == nil || lease.Spec.RenewTime == nil || lease.Spec.LeaseDurationSeconds == nil:
		state.WhyUnknown = "not to be found"
	default:
		state.Known, state.Age = true, pass.Age(lease.Spec.RenewTime.Time)
		state.Lapsed = state.Age > time.Duration(*lease.Spec.LeaseDurationSeconds)*time.Second
	}
	return state
}
