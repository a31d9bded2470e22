// Package scheduling finds pods that get no node, and says which of their demands fails.
package scheduling

import (
	"cmp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/volumes"
	"github.com/rolltop/rolltop/model/lists"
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
	causeSchedulingGated = diagnose.Declare(diagnose.Cause{
		ID: "scheduling-gated", Stage: diagnose.Placing, Grace: gateGrace, Topics: []string{"gates"},
		Meaning: "A scheduling gate has not been lifted.",
		Fix:     "Check the controller that owns that gate.",
	})
	causeSchedulerSilent = diagnose.Declare(diagnose.Cause{
		ID: "scheduler-silent", Stage: diagnose.Controlling, Grace: 2 * diagnose.ControllerGrace,
		Meaning: "No scheduler has looked at the pod.",
		Fix:     "Ask whoever runs the cluster to check kube-scheduler.",
	})
	causeSchedulerDown = diagnose.Declare(diagnose.Cause{
		ID: "scheduler-down", Stage: diagnose.Controlling, External: true,
		Meaning: "A pod has no node, and the scheduler's Lease has lapsed.",
		Fix:     "Ask whoever runs the cluster to check kube-scheduler.",
	})
	causeDeviceClaimMissing = diagnose.Declare(diagnose.Cause{
		ID: "device-claim-missing", Stage: diagnose.Placing, Grace: schedulingGrace, Topics: []string{"claim"},
		Meaning: "The pod's ResourceClaim or ResourceClaimTemplate does not exist.",
		Fix:     "Create it, or correct its name.",
	})
	causeUnschedulable = diagnose.Declare(diagnose.Cause{
		ID: "unschedulable", Stage: diagnose.Placing, Grace: schedulingGrace,
		Meaning: "No node fits the pod's resources, selectors, tolerations, affinity, spread, host ports or volumes. " +
			"The demand that fails is named.",
	})
)

var nodeIsBeingMade = causeSchedulerSilent.Variant(upstream.NodeProvisionTimeout, "while a node is made for the pod")

// Gated finds a pod that a scheduling gate holds.
func Gated(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	var gates []string
	for _, gate := range pod.Full.Spec.SchedulingGates {
		gates = append(gates, gate.Name)
	}
	if len(gates) == 0 {
		return nil
	}
	x := causeSchedulingGated.Found(pod.Created, "gated by "+gates[0],
		"The pod cannot be scheduled until something lifts its scheduling gate "+text.List(gates, 3))
	x.Culprit.Part = gates[0]
	if strings.HasPrefix(gates[0], "kueue.x-k8s.io/") {
		x.Add("Kueue holds it there until its queue has quota for it.")
		x.Fix, x.Topics = "Free or raise the queue's quota.", []string{"request", "label"}
		x.Suggest(pass.Kubectl("get", "workloads"))
	}
	return x
}

// SchedulerSilent finds a pod that has no node, and of which the scheduler has said nothing.
func SchedulerSilent(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	if pod.Node != "" {
		return nil
	}
	if node := pod.Full.Status.NominatedNodeName; node != "" { // a scheduler that makes a node for each pod
		x := causeSchedulerSilent.Found(pod.Created, "waiting for a new node",
			"The pod waits for node "+node+", which is being made for it")
		x.Allow(nodeIsBeingMade)
		x.Fix = ""
		return x
	}
	x := causeSchedulerSilent.Found(volumes.SchedulableSince(pass, pod, pod.Created), "no scheduler has seen it",
		"No scheduler has looked at the pod: it has no node and no conditions")
	x.Quiet = true
	if name := pod.Full.Spec.SchedulerName; name != corev1.DefaultSchedulerName {
		x.Add("It asks for schedulerName %s, which is likely not running.", name)
		x.Fix, x.Topics = "Start that scheduler, or correct its name.", []string{"scheduler"}
		return x
	}
	if pass.Age(x.Since) < diagnose.WorthAsking {
		return x
	}
	lease := pass.SchedulerLease()
	switch {
	case lease.Lapsed:
		x = causeSchedulerDown.Found(pod.Created, "the scheduler is down",
			"The scheduler is down: its Lease was last renewed "+text.Age(lease.Age)+" ago, and the pod has no node")
	case len(pod.Full.Spec.ResourceClaims) > 0:
		return deviceClaimMissing(pass, pod)
	case lease.Known:
		x.Add("The scheduler is alive (its Lease is fresh), so it is likely far behind.")
	default:
		x.Add("The scheduler may be down; its Lease is %s.", lease.WhyUnknown)
	}
	x.External = true
	x.Suggest(lease.Commands...)
	return x
}

// deviceClaimMissing explains a silence: the scheduler passes over a pod until its ResourceClaims exist.
func deviceClaimMissing(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	var wanted []string
	for _, claim := range pod.Full.Spec.ResourceClaims {
		if claim.ResourceClaimName != nil {
			wanted = append(wanted, "ResourceClaim "+*claim.ResourceClaimName)
		} else if claim.ResourceClaimTemplateName != nil {
			wanted = append(wanted, "ResourceClaimTemplate "+*claim.ResourceClaimTemplateName)
		}
	}
	x := causeDeviceClaimMissing.Found(pod.Created, "waits for "+text.List(wanted, 1),
		"The scheduler passes over the pod until its device claims exist")
	x.Suggest(pass.Kubectl("get", "resourceclaims,resourceclaimtemplates"))
	if e := pass.NewestEvent(pod.UID, diagnose.Because("FailedResourceClaimCreation")); e != nil {
		x.Add("%s.", diagnose.Quote(e.Message))
		x.CiteEvent(e)
	} else {
		x.Add("It needs %s, which likely does not exist.", text.List(wanted, 3))
	}
	return x
}

// Unschedulable finds a pod that no node fits.
func Unschedulable(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	scheduled := pod.Condition(corev1.PodScheduled)
	if pod.Node != "" || scheduled.Status != corev1.ConditionFalse {
		return nil
	}
	since := volumes.SchedulableSince(pass, pod, scheduled.LastTransitionTime.Time)
	x := awaitsNode(pass, pod, messages.ReadUnschedulable(scheduled.Message), since)
	x.CiteFirst("the scheduler", scheduled.Message)
	return x
}

func awaitsNode(pass *diagnose.Pass, pod *model.Pod, u messages.Unschedulable, since time.Time) *diagnose.Finding {
	x, heldByOld := noNodeFits(pass, pod, u, since)
	if room := prospectOfRoom(pass, pod, u, since); room != nil {
		x.Allow(room.grace)
		x.Culprit.Part = room.source // the scheduler's reasons differ from pod to pod as nodes come and go
		x.Brief = cmp.Or(room.brief, x.Brief)
		x.Add("%s", room.sentence)
		return x
	}
	if preemption := preemptionBefore(pass, pod); preemption != nil {
		blamePreemption(pass, x, preemption)
	} else if (heldByOld != "" && len(u.Insufficient) > 0 || u.TooManyPods) && WaitsItsTurn(pass, x, takesTurns) {
		return x
	} else if heldByOld != "" && pass.Strategy.Type == model.RollingUpdate && pass.OldCannotGoFirst() {
		x = deadlock(pass, x, heldByOld, len(u.Insufficient) > 0 || u.NoDeviceFree)
	}
	quoteAutoscaler(pass, x, pod)
	return pass.UnlessEventsAreComing(x)
}

// preemptionBefore finds the preemption of the pod that this one replaces.
func preemptionBefore(pass *diagnose.Pass, pod *model.Pod) *model.Event {
	earliest := pod.Created.Add(-diagnose.Unremarkable)
	if period := pod.Full.Spec.TerminationGracePeriodSeconds; period != nil && pass.DeletesFailedPods {
		earliest = earliest.Add(-time.Duration(*period) * time.Second) // the other had to be gone first
	}
	return model.LatestEvent(lists.Filter(pass.RemovalEvents, func(e *model.Event) bool {
		return e.Reason == messages.Preempted && e.Last.After(earliest) &&
			e.Last.Sub(pod.Created) < diagnose.Unremarkable
	}))
}

func blamePreemption(pass *diagnose.Pass, x *diagnose.Finding, preemption *model.Event) {
	x.Brief, x.Topics = "preempted, and "+x.Brief, []string{"priority"}
	x.Add("Pod %s was preempted %s ago for one of higher priority, which has its place.",
		preemption.Name, pass.Ago(preemption.Last))
	x.External, x.Fix = !pass.ReleaseBearsOn(x), "Add a node, or give it a higher priority."
	x.CiteEvent(preemption)
}
