package diagnose

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
)

const (
	// A node autoscaler looks every ten seconds, and says so when it acts.
	schedulingGrace = 15 * time.Second
	newNodeGrace    = 10 * time.Minute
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
		x.grace, x.fix = newNodeGrace, ""
		return x
	}
	x := causeSchedulerSilent.found(pod.Created, "no scheduler has seen it",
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
	lease := f.lease("kube-scheduler")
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
	x.suggest(lease.command)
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
	u, since := messages.ReadUnschedulable(scheduled.Message), scheduled.LastTransitionTime.Time
	x := f.claimUnusable(pod, u.Claim, since)
	if x == nil {
		x = f.noNodeFits(pod, u, since)
	}
	x.evidence = slices.Insert(x.evidence, 0, citation{source: "the scheduler", words: scheduled.Message})
	autoscaling := f.newest(pod.UID, because("TriggeredScaleUp", "Nominated", "NotTriggerScaleUp"))
	switch {
	case autoscaling != nil && autoscaling.Reason != "NotTriggerScaleUp":
		x.grace, x.brief = newNodeGrace, "waiting for a new node"
		x.add("A node is being added for it.")
	case pod.Full.Status.NominatedNodeName != "":
		x.grace = newNodeGrace
		x.add("Room is being made on node %s.", pod.Full.Status.NominatedNodeName)
	case u.AnotherPodsGoingMayHelp() && slices.ContainsFunc(f.pods, f.leavingOnTime):
		x.effect, x.grace = Waits, 0
		x.add("An old pod that is leaving may make room.")
	}
	return x
}
