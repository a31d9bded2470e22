package messages

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model/text"
)

// Unschedulable is the scheduler's reasons for placing a pod on no node. Different nodes can have different ones.
type Unschedulable struct {
	// Words are the reasons in plain grammar. Pattern is the same without the counts of nodes, which change.
	Words, Pattern string
	// Shortages are those of the reasons that say that a node is full, without the counts.
	Shortages    string
	Insufficient []corev1.ResourceName

	TooManyPods, PortsTaken, AntiAffinity, PodAffinity, Spread, SinglePodVolume bool
	NodeSelector, TaintOrCordon                                                 bool
	// Unreachable says that a node has stopped reporting.
	Unreachable bool
	// NoDeviceFree says that the pod's ResourceClaims cannot be met.
	NoDeviceFree bool
	// StartupTaint says that a node is closed until it is ready. UnnamedTaint is the most that newer versions say.
	StartupTaint, UnnamedTaint bool
	// Claim is nil unless a reason is about storage.
	Claim *ClaimFault
}

// AnotherPodsGoingMayHelp reports whether a reason is about what other pods hold, or where they are.
func (u Unschedulable) AnotherPodsGoingMayHelp() bool {
	return len(u.Insufficient) > 0 || u.TooManyPods || u.PortsTaken || u.AntiAffinity || u.SinglePodVolume || u.Spread ||
		u.NoDeviceFree
}

// LacksDevice reports whether a resource is short that only some nodes offer, such as a GPU.
func (u Unschedulable) LacksDevice() bool {
	return slices.ContainsFunc(u.Insufficient, func(name corev1.ResourceName) bool {
		return containsAny(string(name), "gpu", "tpu")
	})
}

// The reasons of the scheduler's events on a pod that it has placed, and on one that it removes for a higher priority.
const (
	Scheduled = "Scheduled"
	Preempted = "Preempted"
)

// TellsOfComingOrGoing matches the reasons of the events with which a pod is placed, or taken off its node.
func TellsOfComingOrGoing(reason string) bool {
	return reason == Scheduled || reason == Preempted || IsDiscardReason(reason)
}

// AssignedNode reads a Scheduled event.
func AssignedNode(message string) string { return message[strings.LastIndex(message, " ")+1:] }

// A ClaimState is what is wrong with a PersistentVolumeClaim.
type ClaimState int

// The states.
const (
	ClaimElsewhere ClaimState = iota // bound, to a volume that the nodes cannot have
	ClaimMissing
	ClaimDeleting
	ClaimLost
	ClaimUnbound
	ClaimNotMade // for an ephemeral volume
)

// A ClaimFault has the names of the claim and its volume, where the scheduler gives them.
type ClaimFault struct {
	State        ClaimState
	Name, Volume string
}

var (
	insufficient = regexp.MustCompile(`Insufficient ([\w./-]*\w)`)
	shortage     = regexp.MustCompile(`(\d+) (Insufficient [\w./-]*\w|Too many pods)`)
	namedTaint   = regexp.MustCompile(`taint \{([^:}]+)`)
	// A pod that is pinned to one node gets this for all the others, after the reason that matters.
	notItsNode   = regexp.MustCompile(`, \d+ node\(s\) didn't satisfy plugin\(s\) \[NodeAffinity\]`)
	oneNode      = regexp.MustCompile(`\b1 node\(s\)`)
	nodeCount    = regexp.MustCompile(`(^|, )\d+ `)
	missingClaim = regexp.MustCompile(`persistentvolumeclaim "([^"]+)" (not found|is being deleted)`)
	lostClaim    = regexp.MustCompile(`persistentvolumeclaim "([^"]+)" bound to non-existent persistentvolume "([^"]+)"`)
	plurals      = strings.NewReplacer("(s)", "s", " node were ", " node was ")
)

// ReadUnschedulable reads the message of a pod's PodScheduled condition.
func ReadUnschedulable(message string) Unschedulable {
	reasons := schedulerReasons(message)
	has := func(parts ...string) bool { return containsAny(reasons, parts...) }
	u := Unschedulable{
		Words:   plurals.Replace(oneNode.ReplaceAllString(shortage.ReplaceAllString(reasons, "$2 on $1 node(s)"), "1 node")),
		Pattern: nodeCount.ReplaceAllString(reasons, "$1"),

		TooManyPods: has("too many pods"), PortsTaken: has("free ports"), AntiAffinity: has("anti-affinity"),
		PodAffinity: has("pod affinity rules"), Spread: has("topology spread"), SinglePodVolume: has("readwriteoncepod"),
		Unreachable: has("node.kubernetes.io/unreachable"), NodeSelector: has("node affinity/selector"), TaintOrCordon: has("untolerated taint", "were unschedulable"),
	}
	for _, m := range insufficient.FindAllStringSubmatch(reasons, -1) {
		u.Insufficient = append(u.Insufficient, corev1.ResourceName(m[1]))
	}
	for _, m := range shortage.FindAllStringSubmatch(reasons, -1) {
		u.Shortages = text.Join(", ", u.Shortages, m[2])
	}
	for _, m := range namedTaint.FindAllStringSubmatch(reasons, -1) {
		u.StartupTaint = u.StartupTaint || IsStartupTaint(m[1])
	}
	u.UnnamedTaint, u.NoDeviceFree = has("untolerated taint(s)"), has("cannot allocate all claims")
	if has("persistentvolume", "persistent volume", "volume node affinity", "binding volumes") {
		u.Claim = readClaimFault(reasons)
	}
	return u
}

// schedulerReasons cuts "0/5 nodes are available: " and the part about preemption.
func schedulerReasons(message string) string {
	reasons, _, _ := strings.Cut(message, " preemption:")
	reasons, _, _ = strings.Cut(reasons, " no new claims to deallocate")
	reasons, _, _ = strings.Cut(reasons, " still not schedulable")
	reasons = strings.Replace(reasons, ". not found", "", 1) // of its attempt at preemption
	if _, rest, ok := strings.Cut(reasons, "nodes are available: "); ok {
		reasons = rest
	}
	return strings.TrimRight(notItsNode.ReplaceAllString(reasons, ""), "., ")
}

func readClaimFault(reasons string) *ClaimFault {
	missing, lost := missingClaim.FindStringSubmatch(reasons), lostClaim.FindStringSubmatch(reasons)
	switch {
	case missing != nil && missing[2] == "not found":
		return &ClaimFault{State: ClaimMissing, Name: missing[1]}
	case missing != nil:
		return &ClaimFault{State: ClaimDeleting, Name: missing[1]}
	case lost != nil:
		return &ClaimFault{State: ClaimLost, Name: lost[1], Volume: lost[2]}
	case containsAny(reasons, "ephemeral volume controller"):
		return &ClaimFault{State: ClaimNotMade}
	case containsAny(reasons, "unbound", "to bind", "binding volumes"):
		return &ClaimFault{State: ClaimUnbound}
	}
	return &ClaimFault{State: ClaimElsewhere}
}
