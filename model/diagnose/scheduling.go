package diagnose

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

const (
	// A node autoscaler looks every ten seconds, and says so when it acts.
	schedulingGrace = 15 * time.Second
	gateGrace       = time.Minute
)

var (
	causeSchedulingGated = declare(Cause{
		ID: "scheduling-gated", Stage: Placing, Grace: gateGrace, Topics: []string{"gates"},
		Meaning: "A scheduling gate has not been lifted.",
		Fix:     "Check the controller that owns that gate.",
	})
	causeSchedulerSilent = declare(Cause{
		ID: "scheduler-silent", Stage: Controlling, Grace: 2 * controllerGrace,
		Meaning: "No scheduler has looked at the pod.",
		Fix:     "Ask whoever runs the cluster to check kube-scheduler.",
	})
	causeSchedulerDown = declare(Cause{
		ID: "scheduler-down", Stage: Controlling, External: true,
		Meaning: "A pod has no node, and the scheduler's Lease has lapsed.",
		Fix:     "Ask whoever runs the cluster to check kube-scheduler.",
	})
	causeDeviceClaimMissing = declare(Cause{
		ID: "device-claim-missing", Stage: Placing, Grace: schedulingGrace, Topics: []string{"claim"},
		Meaning: "The pod's ResourceClaim or ResourceClaimTemplate does not exist.",
		Fix:     "Create it, or correct its name.",
	})
	causeUnschedulable = declare(Cause{
		ID: "unschedulable", Stage: Placing, Grace: schedulingGrace,
		Meaning: "No node fits the pod's resources, selectors, tolerations, affinity, spread, host ports or volumes. " +
			"The demand that fails is named.",
	})
)

var nodeIsBeingMade = causeSchedulerSilent.Variant(upstream.NodeProvisionTimeout, "while a node is made for the pod")

func schedulingGated(_ *facts, pod *model.Pod) *finding {
	var gates []string
	for _, gate := range pod.Full.Spec.SchedulingGates {
		gates = append(gates, gate.Name)
	}
	if len(gates) == 0 {
		return nil
	}
	x := causeSchedulingGated.found(pod.Created, "gated by "+gates[0],
		"The pod cannot be scheduled until something lifts its scheduling gate "+text.List(gates, 3))
	x.culprit.part = gates[0]
	return x
}

func schedulerSilent(f *facts, pod *model.Pod) *finding {
	if pod.Node != "" {
		return nil
	}
	if node := pod.Full.Status.NominatedNodeName; node != "" { // a scheduler that makes a node for each pod
		x := causeSchedulerSilent.found(pod.Created, "waiting for a new node",
			"The pod waits for node "+node+", which is being made for it")
		x.Allow(nodeIsBeingMade)
		x.fix = ""
		return x
	}
	x := causeSchedulerSilent.found(f.schedulableSince(pod, pod.Created), "no scheduler has seen it",
		"No scheduler has looked at the pod: it has no node and no conditions")
	x.quiet = true
	if name := pod.Full.Spec.SchedulerName; name != corev1.DefaultSchedulerName {
		x.add("It asks for schedulerName %s, which is likely not running.", name)
		x.fix, x.topics = "Start that scheduler, or correct its name.", []string{"scheduler"}
		return x
	}
	if f.age(x.since) < worthAsking {
		return x
	}
	lease := f.schedulerLease()
	switch {
	case lease.lapsed:
		x = causeSchedulerDown.found(pod.Created, "the scheduler is down",
			"The scheduler is down: its Lease was last renewed "+text.Age(lease.age)+" ago, and the pod has no node")
	case len(pod.Full.Spec.ResourceClaims) > 0:
		return f.deviceClaimMissing(pod)
	case lease.known:
		x.add("The scheduler is alive (its Lease is fresh), so it is likely far behind.")
	default:
		x.add("The scheduler may be down; its Lease is %s.", lease.whyUnknown)
	}
	x.external = true
	x.suggest(lease.commands...)
	return x
}

// deviceClaimMissing explains a silence: the scheduler passes over a pod until its ResourceClaims exist.
func (f *facts) deviceClaimMissing(pod *model.Pod) *finding {
	var wanted []string
	for _, claim := range pod.Full.Spec.ResourceClaims {
		if claim.ResourceClaimName != nil {
			wanted = append(wanted, "ResourceClaim "+*claim.ResourceClaimName)
		} else if claim.ResourceClaimTemplateName != nil {
			wanted = append(wanted, "ResourceClaimTemplate "+*claim.ResourceClaimTemplateName)
		}
	}
	x := causeDeviceClaimMissing.found(pod.Created, "waits for "+text.List(wanted, 1),
		"The scheduler passes over the pod until its device claims exist")
	x.suggest(f.Kubectl("get", "resourceclaims,resourceclaimtemplates"))
	if e := f.newest(pod.UID, because("FailedResourceClaimCreation")); e != nil {
		x.add("%s.", quote(e.Message))
		x.citeEvent(e)
	} else {
		x.add("It needs %s, which likely does not exist.", text.List(wanted, 3))
	}
	return x
}

func unschedulable(f *facts, pod *model.Pod) *finding {
	scheduled := pod.Condition(corev1.PodScheduled)
	if pod.Node != "" || scheduled.Status != corev1.ConditionFalse {
		return nil
	}
	x := f.awaitsNode(pod, messages.ReadUnschedulable(scheduled.Message), f.schedulableSince(pod, scheduled.LastTransitionTime.Time))
	x.citeFirst("the scheduler", scheduled.Message)
	return x
}

func (f *facts) awaitsNode(pod *model.Pod, u messages.Unschedulable, since time.Time) *finding {
	x, heldByOld := f.noNodeFits(pod, u, since)
	if room := f.prospectOfRoom(pod, u, since); room != nil {
		x.Allow(room.grace)
		x.culprit.part = room.source // the scheduler's reasons differ from pod to pod as nodes come and go
		x.brief = cmp.Or(room.brief, x.brief)
		x.add("%s", room.sentence)
		return x
	}
	if preemption := f.preemptionBefore(pod); preemption != nil {
		f.blamePreemption(x, preemption)
	} else if heldByOld != "" && f.Strategy.Type == model.RollingUpdate && f.oldCannotGoFirst() {
		x = f.deadlock(x, heldByOld, len(u.Insufficient) > 0)
	}
	f.quoteAutoscaler(x, pod)
	return f.unlessEventsAreComing(x)
}

// preemptionBefore finds the preemption of the pod that this one replaces.
func (f *facts) preemptionBefore(pod *model.Pod) *model.Event {
	earliest := pod.Created.Add(-unremarkable)
	if period := pod.Full.Spec.TerminationGracePeriodSeconds; period != nil && f.DeletesFailedPods {
		earliest = earliest.Add(-time.Duration(*period) * time.Second) // the other had to be gone first
	}
	return model.LatestEvent(filter(f.Turnover, func(e *model.Event) bool {
		return e.Reason == messages.Preempted && e.Last.After(earliest) && e.Last.Sub(pod.Created) < unremarkable
	}))
}

func (f *facts) blamePreemption(x *finding, preemption *model.Event) {
	x.brief, x.topics = "preempted, and "+x.brief, []string{"priority"}
	x.add("Pod %s was preempted %s ago for one of higher priority, which has its place.",
		preemption.Name, f.ago(preemption.Last))
	x.external, x.fix = !f.releaseBearsOn(x), "Add a node, or give it a higher priority."
	x.citeEvent(preemption)
}
