package diagnose

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

var (
	causeManagerDown = declare(Cause{
		ID: "controller-manager-down", Stage: Controlling, External: true,
		Properties: Properties{NoControllerActs: true},
		Meaning:    "Work is waiting, and the controller-manager's Lease has lapsed.",
		Fix:        "Have kube-controller-manager restarted; nothing moves until then.",
	})
	causeControllerSilent = declare(Cause{
		ID: "controller-silent", Stage: Controlling, Grace: controllerGrace, External: true,
		Properties: Properties{NoControllerActs: true},
		Meaning:    "A controller has not seen the latest spec. If the Lease is fresh, that controller is off or far behind.",
		Fix:        "Check kube-controller-manager's --controllers flag and its log.",
	})
	causeControllerIdle = declare(Cause{
		ID: "controller-idle", Stage: Controlling, Grace: idleGrace, External: true,
		Properties: Properties{NoControllerActs: true},
		Meaning:    "Nothing is in the way, and nothing happens. Or another pod has the name that a StatefulSet's pod needs.",
		Fix:        "If it lasts longer, check kube-controller-manager's log.",
	})
	causeControllerFails = declare(Cause{
		ID: "controller-fails", Stage: Controlling, Grace: controllerGrace,
		Meaning: "The controller warns of an error, which is quoted, and nothing moves.",
	})
)

// isComplaint matches a warning that the workload's controller has given since anything last moved.
func (f *facts) isComplaint(e *model.Event) bool {
	return e.Warning && e.Last.Sub(f.lastActivity()) > worthAsking && f.age(e.Last) < upstream.LongestControllerBackOff+idleGrace
}

// mentionBystanders names a ReplicationController with the same labels, which people would otherwise suspect.
func (f *facts) mentionBystanders(a *account) {
	controllers, _ := lookup[*corev1.ReplicationController](f, f.ref(model.ReplicationController, ""))
	for _, rc := range controllers {
		if labels.SelectorFromSet(rc.Spec.Selector).Matches(labels.Set(f.Template.Labels)) {
			a.add("ReplicationController %s has the same labels, but its pods are its own and it is not the cause.", rc.Name)
		}
	}
}

// specUnobserved finds a change that the controller of the workload, or of one of its revisions, has not looked at.
func specUnobserved(f *facts) *finding {
	if awaitsRefusedRevision(f) {
		return nil
	}
	const ifAlive = "The controller-manager is alive (its Lease is fresh), so that one controller is likely switched off or far behind."
	if !f.Observed && !f.Promotable {
		return f.checkManager(f.notLookedAt(f.Ref, f.Object, model.Counts{}), ifAlive)
	}
	for _, revision := range f.Revisions() {
		if revision.Scale != nil && !revision.Scale.Observed {
			return f.checkManager(f.notLookedAt(revision.Ref, revision.Object, revision.Scale.Reported), ifAlive)
		}
	}
	return nil
}

// awaitsRefusedRevision is true of a workload whose ReplicaSet is refused. Its controller then never marks the spec as
// observed, although it is at work.
func awaitsRefusedRevision(f *facts) bool { return f.New == nil && f.Refusal.Message != "" }

const correctsItself = "The controller-manager is alive. A controller that has missed an event corrects itself after 5 minutes."

// checkManager completes a finding that a controller has left something undone, by the controller-manager's Lease.
func (f *facts) checkManager(x *finding, ifAlive string) *finding {
	x.quiet = true
	if f.age(x.since) < worthAsking {
		return x
	}
	lease := f.lease(controllerManager)
	switch {
	case lease.lapsed:
		x = managerDown(x, lease)
	case !lease.known:
		x.add("The controller-manager may be down, or that controller off; its Lease is %s.", lease.whyUnknown)
		x.fix = "Ask whoever runs the cluster to check kube-controller-manager."
	default:
		x.add("%s", ifAlive)
	}
	x.suggest(lease.commands...)
	if f.StableNames && !lease.lapsed {
		x.explain = func(a *account) { f.podNameConflict(a) }
	}
	return x
}

func managerDown(symptom *finding, lease leaseState) *finding {
	x := causeManagerDown.found(symptom.since, "controller-manager down",
		"The controller-manager is down: its Lease was last renewed "+text.Age(lease.age)+" ago")
	x.add("%s.", symptom.summary)
	x.evidence, x.explain = symptom.evidence, symptom.explain
	return x
}

func (f *facts) controllerFails(e *model.Event) *finding {
	x := causeControllerFails.found(model.Latest(e.First, f.lastActivity()), "its controller fails: "+e.Reason,
		fmt.Sprintf("Its controller tries, and fails: %s: %s", e.Reason, quote(e.Message)))
	if pod := messages.PodNotUpdatable(e.Message); pod != "" {
		x.summary = fmt.Sprintf("Its controller fails (%s): it wants to give pod %s the volumes of its claim templates, "+
			"and a pod's spec cannot be changed", e.Reason, pod)
		x.external, x.fix = true, "Delete pod "+pod+", so that it is made anew."
		x.suggest(f.Kubectl("delete", "pod", pod))
	}
	x.citeEvent(e)
	return x
}

func (f *facts) notLookedAt(ref model.Ref, object model.Object, reported model.Counts) *finding {
	// A controller that is one step behind a run of edits is not silent, so each edit is timed by itself.
	observation := model.Observation{
		Cause: causeControllerSilent.ID, Object: ref, Generation: object.GetGeneration(),
		Figures: [2]model.Counts{reported, f.Reported},
	}
	changed := model.LastEdit(object).Time
	if ref == f.Ref && len(f.Old) > 0 && f.Old[0].Object != nil { // not every write has a time, but the controller's do
		changed = model.Latest(changed, model.LastEdit(f.Old[0].Object).Time)
	}
	x := causeControllerSilent.found(f.observedSince(observation, changed), "no controller has acted",
		fmt.Sprintf("The %s controller has not looked at the latest change to %s", ref.Kind.Lower(), ref.Name))
	if f.RevisionsOwnPods && len(f.Revisions()) == 0 && f.Visibility.Revisions.Seen() {
		x.summary = "The " + f.Kind.Lower() + " controller has never looked at it: there is no ReplicaSet and no status"
		x.explain = func(a *account) { f.mentionBystanders(a) }
	}
	x.cite(ref.String(), fmt.Sprintf("generation %d is ahead of status.observedGeneration", object.GetGeneration()))
	return x
}

// idle finds a rollout with nothing in its way that does not go on.
func idle(f *facts) *finding {
	if !f.PodsSeen() || f.done() || f.waitsOnPurpose() || f.hasObstacle() {
		return nil
	}
	last := f.lastActivity()
	for _, pod := range f.pods {
		last = model.Latest(last, pod.ReadyChanged.Add(f.MinReady))
	}
	seen := model.Counts{Pods: int32(len(f.pods))}
	observation := model.Observation{Cause: causeControllerIdle.ID, Figures: [2]model.Counts{seen, f.Reported}}
	since := f.observedSince(observation, last)
	if f.age(since) >= worthAsking {
		if complaint := f.newest(f.UID(), func(e *model.Event) bool { return f.isComplaint(e) }); complaint != nil {
			return f.controllerFails(complaint)
		}
	}
	x := causeControllerIdle.found(since, "its controller does nothing",
		"Nothing is in the way, yet its controller does not go on: "+f.Updated())
	return f.checkManager(x, correctsItself)
}

func (f *facts) waitsOnPurpose() bool {
	return f.Paused || f.Pair != nil || f.Canary != nil || f.podsHeldBack() > 0 || f.Object.GetDeletionTimestamp() != nil
}

// podNameConflict finds a stranger that has the name of a missing pod. No event tells of that.
func (f *facts) podNameConflict(a *account) {
	for i := range min(f.Wanted, int32(len(f.pods))+1) {
		name := fmt.Sprint(f.Name, "-", f.Strategy.FirstOrdinal+i)
		if slices.ContainsFunc(f.pods, func(p *model.Pod) bool { return p.Name == name }) {
			continue
		}
		found, _ := lookup[*corev1.Pod](f, f.ref(model.PodKind, name))
		if len(found) > 0 && model.ControllerOf(found[0]).UID != f.UID() {
			a.summary = "It cannot create pod " + name + ": a pod of that name already exists that does not belong to it"
			a.fix = fmt.Sprintf("Delete that pod, or give it back the %s's labels.", f.Kind)
			a.more, a.commands = nil, []model.Command{f.Kubectl("get", "pod", name, "--show-labels")}
		}
		return
	}
}
