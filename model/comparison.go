package model

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/text"
)

// A Comparison is a rollout's new pods against its old ones.
type Comparison struct {
	compare.Comparison
	// OldRevision is nil if no pod of an old revision has been sampled.
	OldRevision *Revision
	// Logs is Pending until each sampled log has been read once, and then Present if any could be. Usage is the same
	// for CPU and memory. Both are Absent if no pod is there to be sampled.
	Logs, Usage Status
	// Metrics is the same for the new pods' own metrics. It is Absent if they declare none.
	Metrics Status
	// Reading says that something which could change the outcome has yet to be read.
	Reading bool
	// NewLogs is the same as Logs for the new pods alone.
	NewLogs Status
	// DeployedBeside is when a deploy took effect that changed only other parts of its release, or zero.
	DeployedBeside time.Time
	// UndoneBeside says that this deploy has been taken back.
	UndoneBeside bool
	// ReliedOn says that a wait uses it as a canary check, and so must be told if there is nothing to go by.
	ReliedOn bool
	// Broken has the names of the revisions that were last seen with a strong failure.
	Broken map[string]bool
	// Needs are the samples that it goes on from.
	Needs []Need
}

// Undecided reports whether the new pods show failures, and it is too early for that to prove anything.
func (c *Comparison) Undecided() bool {
	return c != nil && c.Failure != nil && c.Failure.Doubt == compare.TooEarly
}

// Harm says how many of all requests go wrong as in the failure, or nothing if none does.
func (c *Comparison) Harm() string {
	if c == nil || !c.Failure.Strong() {
		return ""
	}
	outcome := c.Failure.Outcome()
	if outcome.ShareOf(c.New.Requests) == 0 {
		return ""
	}
	harm := text.Percent(outcome.ShareOf(c.New.Requests)) + " of requests " + outcome.Do
	if outcome.Signal == compare.ServerErrors {
		harm += " (5xx)"
	}
	return harm
}

// NewLogsUnread reports whether the request for the new pods' logs has failed.
func (c *Comparison) NewLogsUnread() bool { return c != nil && c.NewLogs == Failed }

// ShownBroken reports whether the logs of an old revision's pods showed it to be broken while it was the new one.
func (c *Comparison) ShownBroken(revision *Revision) bool { return c != nil && c.Broken[revision.Name] }

// A Side names a revision of a rollout. Recordings hold these.
type Side struct {
	Rollout  types.UID `json:"rollout"`
	Revision string    `json:"revision"`
}

// sampledContainers bounds what is sampled of a pod.
const sampledContainers = 3

// SampledPods returns the few pods that stand for a revision: the oldest that serve. A pod that is shutting down
// stands in for an old revision, since its log still tells of the time before.
func (r *Rollout) SampledPods(revision *Revision, most int) []*Pod {
	var serving, leaving []*Pod
	for _, pod := range revision.Pods {
		switch {
		case len(pod.SampledContainers()) == 0:
		case Serving(pod):
			serving = append(serving, pod)
		case pod.Terminating() && revision != r.New:
			leaving = append(leaving, pod)
		}
	}
	oldestFirst := func(a, b *Pod) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name)) }
	slices.SortFunc(serving, oldestFirst)
	slices.SortFunc(leaving, oldestFirst)
	pods := slices.Concat(serving, leaving)
	return pods[:min(len(pods), most)]
}

// SampledContainers returns the containers whose logs stand for a pod: those that run, the sidecars last.
func (p *Pod) SampledContainers() (containers []*Container) {
	for _, role := range []Role{App, Sidecar} {
		for i := range p.Containers {
			c := &p.Containers[i]
			if c.Role == role && c.State.Running != nil && len(containers) < sampledContainers {
				containers = append(containers, c)
			}
		}
	}
	return containers
}

// DeletionAsked returns when the pod was told to stop, or zero.
func (p *Pod) DeletionAsked() time.Time {
	if !p.Terminating() {
		return time.Time{}
	}
	asked := p.Full.DeletionTimestamp.Time
	if grace := p.Full.DeletionGracePeriodSeconds; grace != nil {
		asked = asked.Add(-time.Duration(*grace) * time.Second)
	}
	return asked
}

// NeedSideLog asks for the logs of all the pods of a revision, as they come and go.
func NeedSideLog(r *Rollout, revision *Revision) Need {
	return Need{Query: Query{Source: SideLog, Ref: r.Ref, Side: Side{r.UID(), revision.Name}}}
}

// A SideLine is a line of the merged log of a side. Recordings hold these.
type SideLine struct {
	Time      time.Time `json:"time"`
	Pod       string    `json:"pod"`
	Container string    `json:"container"`
	Text      mask.Line `json:"text"`
	// Failure says that the line is an error or a 5xx, or a part of one.
	Failure bool `json:"failure,omitempty"`
}
