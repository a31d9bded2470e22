package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

const (
	controllerManager = "kube-controller-manager"
	// worthAsking is longer than a healthy controller takes, so that healthy rollouts read no Lease.
	worthAsking     = 3 * time.Second
	controllerGrace = 15 * time.Second
	idleGrace       = 45 * time.Second
)

// controllerSilent diagnoses an absence: something that a controller should have done, and has not.
func controllerSilent(f *facts) *finding {
	mismatch := statusMismatch(f)
	if f.New == nil && f.Refusal.Message != "" {
		return nil
	}
	x := unobserved(f)
	if x == nil {
		x = mismatch
	}
	if x == nil {
		x = idle(f)
	}
	if x == nil || f.age(x.since) < worthAsking {
		return x
	}
	if x.id == "controller-idle" {
		if e := f.newest(f.UID(), f.isComplaint); e != nil {
			return f.controllerFails(e)
		}
	}
	x.external = true
	x.commands = []model.Command{{"get", "lease", controllerManager, "-n", "kube-system", "-o", "yaml"}}
	switch lease := f.lease(controllerManager); {
	case lease.lapsed:
		x.id, x.brief, x.effect = "controller-manager-down", "controller-manager down", blocks
		x.more = slices.Insert(x.more, 0, x.summary+".")
		x.summary = "The controller-manager is down: its Lease was last renewed " + text.Age(lease.age) + " ago"
		x.fix = "Have kube-controller-manager restarted; nothing moves until then."
	case !lease.known:
		x.add("The controller-manager may be down, or that controller off; its Lease is %s.", lease.excuse)
		x.fix = "Ask whoever runs the cluster to check kube-controller-manager."
	case x.id == "controller-silent":
		x.add("The controller-manager is alive (its Lease is fresh), so that one controller is likely switched off or far behind.")
		x.fix = "Check kube-controller-manager's --controllers flag and its log."
	default:
		x.add("The controller-manager is alive. A controller that has missed an event corrects itself after 5 minutes.")
		x.fix = "If it lasts longer, check kube-controller-manager's log."
	}
	if f.StableNames && x.id != "controller-manager-down" {
		x.explain = f.nameSquatter
	}
	if f.Pair != nil {
		x.add("%s.", f.pairProgress())
	}
	return x
}

// isComplaint matches a warning that the workload's controller has given since anything last moved.
func (f *facts) isComplaint(e *model.Event) bool {
	return e.Warning && e.Last.Sub(f.lastActivity()) > worthAsking && f.age(e.Last) < longestBackOff+idleGrace
}

var failedUpdate = regexp.MustCompile(`(?i)update Pod (\S+) in StatefulSet .*pod updates may not change`)

func (f *facts) controllerFails(e *model.Event) *finding {
	x := &finding{
		id: "controller-fails", brief: "its controller fails: " + e.Reason, since: model.Latest(e.First, f.lastActivity()), grace: controllerGrace,
		summary: fmt.Sprintf("Its controller tries, and fails: %s: %s", e.Reason, quote(e.Message)),
	}
	if m := failedUpdate.FindStringSubmatch(e.Message); m != nil {
		x.summary = fmt.Sprintf("Its controller fails (%s): it wants to give pod %s the volumes of its claim templates, and a pod's spec cannot be changed", e.Reason, m[1])
		x.external, x.fix, x.commands = true, "Delete pod "+m[1]+", so that it is made anew.", []model.Command{f.Kubectl("delete", "pod", m[1])}
	}
	x.citeEvent(e)
	return x
}

func unobserved(f *facts) *finding {
	for _, revision := range append([]*model.Revision{{Ref: f.Ref, Object: f.Object, Scale: &model.Scale{Observed: f.Observed}}}, f.Revisions()...) {
		if revision.Scale == nil || revision.Scale.Observed {
			continue
		}
		x := &finding{
			id: "controller-silent", brief: "no controller has acted", grace: controllerGrace, quiet: true,
			since:   f.lasting(fmt.Sprint("unobserved ", revision.Ref, revision.Scale.Reported, f.Reported), model.LastEdit(revision.Object).Time),
			summary: fmt.Sprintf("The %s controller has not looked at the latest change to %s", revision.Kind.Lower(), revision.Name),
		}
		if f.RevisionsOwnPods && len(f.Revisions()) == 0 && f.Visibility.Revisions.Seen() {
			x.summary = "The deployment controller has never looked at it: there is no ReplicaSet and no status"
			x.explain = f.mentionBystanders
		}
		x.cite(revision.String(), fmt.Sprintf("generation %d is ahead of status.observedGeneration", revision.Object.GetGeneration()))
		return x
	}
	return nil
}

// mentionBystanders names a ReplicationController with the same labels, which people would otherwise suspect.
func (f *facts) mentionBystanders(x *finding) {
	controllers, _ := lookup[*corev1.ReplicationController](f, f.ref(model.ReplicationController, ""))
	for _, rc := range controllers {
		if labels.SelectorFromSet(rc.Spec.Selector).Matches(labels.Set(f.Template.Labels)) {
			x.add("ReplicationController %s has the same labels, but its pods are its own and it is not the cause.", rc.Name)
		}
	}
}

// statusMismatch also fills in the verdict's disagreements, whichever finding is told.
func statusMismatch(f *facts) (x *finding) {
	if !f.PodsSeen() {
		return nil
	}
	for _, revision := range f.Revisions() {
		scale, seen, ready := revision.Scale, revision.Count((*model.Pod).Active), revision.Count(model.Serving)
		if scale == nil {
			continue
		}
		sentence := fmt.Sprintf("%s wants %s and its status reports %d, but rolltop sees %d", revision.Name, text.Count(scale.Wanted, "pod"), scale.Reported.Pods, seen)
		if scale.Reported.Pods == seen {
			if scale.Reported.Ready == ready {
				continue
			}
			sentence = fmt.Sprintf("%s reports %d ready, but rolltop sees %d", revision.Name, scale.Reported.Ready, ready)
		}
		since := f.lasting(sentence, f.lastActivity())
		if f.age(since) >= worthAsking {
			f.verdict.Disagreements = append(f.verdict.Disagreements, sentence+".")
		}
		if x == nil {
			x = &finding{
				id: "status-mismatch", brief: "its status disagrees with its pods", since: since, grace: controllerGrace, quiet: true,
				summary: "The status of " + revision.Name + " is out of date",
			}
		}
	}
	return x
}

// idle finds a rollout with nothing in its way that does not go on.
func idle(f *facts) *finding {
	resting := func(p *model.Pod) bool { return f.available(p) || p.Finished() && !p.Terminating() }
	heldBack := f.CountOld(func(p *model.Pod) bool { return p.Active() && f.HeldBack(p) })
	if !f.PodsSeen() || f.done() || f.Paused || f.Pair != nil || heldBack > 0 || f.Collisions >= churnCollisions ||
		f.Object.GetDeletionTimestamp() != nil || slices.ContainsFunc(f.pods, func(p *model.Pod) bool { return !resting(p) }) || f.refusal().Message != "" || f.podsRecreated() != nil {
		return nil
	}
	last := f.lastActivity()
	for _, pod := range f.pods {
		last = model.Latest(last, pod.ReadyChanged.Add(f.MinReady))
	}
	return &finding{
		id: "controller-idle", brief: "its controller does nothing", grace: idleGrace, quiet: true,
		since:   f.lasting(fmt.Sprint("idle ", len(f.pods), f.Reported), last),
		summary: fmt.Sprintf("Nothing is in the way, yet its controller does not go on: %s", f.Updated()),
	}
}
