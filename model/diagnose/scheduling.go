package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

const (
	// A node autoscaler looks every ten seconds, and says so when it acts.
	schedulingGrace = 15 * time.Second
	newNodeGrace    = 10 * time.Minute
	gateGrace       = time.Minute
)

func schedulingGated(_ *facts, pod *model.Pod) *finding {
	var gates []string
	for _, gate := range pod.Full.Spec.SchedulingGates {
		gates = append(gates, gate.Name)
	}
	if len(gates) == 0 {
		return nil
	}
	return &finding{
		id: "scheduling-gated", brief: "gated by " + gates[0], since: pod.Created, grace: gateGrace, topics: []string{"gates"},
		summary: "The pod cannot be scheduled until something lifts its scheduling gate " + text.List(gates, 3),
		fix:     "Check the controller that owns that gate.",
	}
}

func schedulerSilent(f *facts, pod *model.Pod) *finding {
	if pod.Node != "" {
		return nil
	}
	x := &finding{
		id: "scheduler-silent", brief: "no scheduler has seen it", since: pod.Created, grace: 2 * controllerGrace, quiet: true,
		summary: "No scheduler has looked at the pod: it has no node and no conditions",
	}
	if node := pod.Full.Status.NominatedNodeName; node != "" { // a scheduler that makes a node for each pod
		x.brief, x.summary, x.grace, x.quiet = "waiting for a new node", "The pod waits for node "+node+", which is being made for it", newNodeGrace, false
		return x
	}
	if name := pod.Full.Spec.SchedulerName; name != corev1.DefaultSchedulerName {
		x.add("It asks for schedulerName %s, which is likely not running.", name)
		x.fix, x.topics = "Start that scheduler, or correct its name.", []string{"scheduler"}
		return x
	}
	if f.age(x.since) < worthAsking {
		return x
	}
	x.external, x.fix = true, "Ask whoever runs the cluster to check kube-scheduler."
	x.commands = []model.Command{{"get", "lease", "kube-scheduler", "-n", "kube-system", "-o", "yaml"}}
	switch lease := f.lease("kube-scheduler"); {
	case lease.lapsed:
		x.id, x.brief, x.effect = "scheduler-down", "the scheduler is down", blocks
		x.summary = "The scheduler is down: its Lease was last renewed " + text.Age(lease.age) + " ago, and the pod has no node"
	case len(pod.Full.Spec.ResourceClaims) > 0:
		return f.deviceClaimMissing(pod)
	case lease.known:
		x.add("The scheduler is alive (its Lease is fresh), so it is likely far behind.")
	default:
		x.add("The scheduler may be down; its Lease is %s.", lease.excuse)
	}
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
	x := &finding{
		id: "device-claim-missing", brief: "waits for " + text.List(wanted, 1), since: pod.Created, grace: schedulingGrace, topics: []string{"claim"},
		summary: "The scheduler passes over the pod until its device claims exist", fix: "Create it, or correct its name.",
		commands: []model.Command{f.Kubectl("get", "resourceclaims,resourceclaimtemplates")},
	}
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
	reasons := schedulerReasons(scheduled.Message)
	x := &finding{
		id: "unschedulable", brief: "no node fits: " + reasons, since: scheduled.LastTransitionTime.Time, grace: schedulingGrace,
		summary: "No node can take the pod: " + quote(reasons),
	}
	x.cite("the scheduler", scheduled.Message)
	if containsAny(reasons, "persistentvolume", "persistent volume", "volume node affinity") {
		f.blameClaims(x, pod)
	}
	if x.id == "unschedulable" {
		f.blamePlacement(x, pod, reasons)
	}

	switch adding := f.newest(pod.UID, because("TriggeredScaleUp", "Nominated", "NotTriggerScaleUp")); {
	case adding != nil && adding.Reason != "NotTriggerScaleUp":
		x.grace, x.brief = newNodeGrace, "waiting for a new node"
		x.add("A node is being added for it.")
	case pod.Full.Status.NominatedNodeName != "":
		x.grace = newNodeGrace
		x.add("Room is being made on node %s.", pod.Full.Status.NominatedNodeName)
	case containsAny(reasons, "insufficient", "anti-affinity", "free ports", "too many pods", "readwriteoncepod", "spread") && slices.ContainsFunc(f.pods, f.leavingOnTime):
		x.effect, x.grace = waits, 0
		x.add("An old pod that is leaving may make room.")
	}
	return x
}

// schedulerReasons cuts "0/5 nodes are available: " and the part about preemption from the scheduler's message.
func schedulerReasons(message string) string {
	reasons, _, _ := strings.Cut(message, " preemption:")
	reasons, _, _ = strings.Cut(reasons, " no new claims to deallocate")
	reasons = strings.Replace(reasons, ". not found", "", 1) // of its attempt at preemption
	if _, rest, ok := strings.Cut(reasons, "nodes are available: "); ok {
		reasons = rest
	}
	reasons = shortage.ReplaceAllString(strings.TrimRight(reasons, "., "), "$2 on $1 node(s)")
	return strings.NewReplacer("(s)", "s", " node were ", " node was ").Replace(oneNode.ReplaceAllString(reasons, "1 node"))
}

var (
	shortage = regexp.MustCompile(`(\d+) (Insufficient [\w./-]*\w|Too many pods)`)
	oneNode  = regexp.MustCompile(`\b1 node\(s\)`)
)
