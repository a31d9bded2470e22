// Package controllers finds that Kubernetes' own controllers do not act, or cannot.
package controllers

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

var (
	causeManagerDown = diagnose.Declare(diagnose.Cause{
		ID: "controller-manager-down", Stage: diagnose.Controlling, External: true,
		Properties: diagnose.Properties{NoControllerActs: true},
		Meaning:    "Work is waiting, and the controller-manager's Lease has lapsed.",
		Fix:        "Have kube-controller-manager restarted; nothing moves until then.",
	})
	// CauseSilent is found of a canary's controller too.
	CauseSilent = diagnose.Declare(diagnose.Cause{
		ID: "controller-silent", Stage: diagnose.Controlling, Grace: diagnose.ControllerGrace, External: true,
		Properties: diagnose.Properties{NoControllerActs: true},
		Meaning:    "A controller has not seen the latest spec. If the Lease is fresh, that controller is off or far behind.",
		Fix:        "Check kube-controller-manager's --controllers flag and its log.",
	})
	// CauseIdle is found of a canary's controller too.
	CauseIdle = diagnose.Declare(diagnose.Cause{
		ID: "controller-idle", Stage: diagnose.Controlling, Grace: diagnose.IdleGrace, External: true,
		Properties: diagnose.Properties{NoControllerActs: true},
		Meaning:    "Nothing is in the way, and nothing happens. Or another pod has the name that a StatefulSet's pod needs.",
		Fix:        "If it lasts longer, check kube-controller-manager's log.",
	})
	// CauseFails is found of a canary's controller too.
	CauseFails = diagnose.Declare(diagnose.Cause{
		ID: "controller-fails", Stage: diagnose.Controlling, Grace: diagnose.ControllerGrace,
		Meaning: "The controller warns of an error, which is quoted, and nothing moves.",
	})
)

var mayBeBehind = CauseSilent.UnprovenFor(5*time.Minute, "for a workload that the controller has worked on before")

// isComplaint matches a warning that the workload's controller has given since anything last moved.
func isComplaint(pass *diagnose.Pass, e *model.Event) bool {
	return e.Warning && e.Last.Sub(pass.LastActivity()) > diagnose.WorthAsking &&
		pass.Age(e.Last) < upstream.LongestControllerBackOff+diagnose.IdleGrace
}

// mentionBystanders names a ReplicationController with the same labels, which people would otherwise suspect.
func mentionBystanders(pass *diagnose.Pass, out *diagnose.Text) {
	controllers, _ := diagnose.Lookup[*corev1.ReplicationController](pass, pass.Beside(model.ReplicationController, ""))
	for _, rc := range controllers {
		if labels.SelectorFromSet(rc.Spec.Selector).Matches(labels.Set(pass.Template.Labels)) {
			out.Add("ReplicationController %s has the same labels, but its pods are its own and it is not the cause.",
				rc.Name)
		}
	}
}

// SpecUnobserved finds a change that the controller of the workload, or of one of its revisions, has not looked at.
func SpecUnobserved(pass *diagnose.Pass) *diagnose.Finding {
	if AwaitsRefusedRevision(pass) {
		return nil
	}
	const ifAlive = "The controller-manager is alive (its Lease is fresh), so that one controller is likely switched off or far behind."
	if !pass.Observed && !pass.OwnController {
		return checkManager(pass, notLookedAt(pass, pass.Ref, pass.Object, model.Counts{}), ifAlive)
	}
	for _, revision := range pass.Revisions() {
		if revision.Scale != nil && !revision.Scale.Observed {
			return checkManager(pass, notLookedAt(pass, revision.Ref, revision.Object, revision.Scale.Reported),
				ifAlive)
		}
	}
	return nil
}

// AwaitsRefusedRevision is true of a workload whose ReplicaSet is refused. Its controller then never marks the spec as
// observed, although it is at work.
func AwaitsRefusedRevision(pass *diagnose.Pass) bool {
	return pass.New == nil && pass.Refusal.Message != ""
}

const correctsItself = "The controller-manager is alive. A controller that has missed an event corrects itself after 5 minutes."

// checkManager completes a finding that a controller has left something undone, by the controller-manager's Lease.
func checkManager(pass *diagnose.Pass, x *diagnose.Finding, ifAlive string) *diagnose.Finding {
	x.Quiet = true
	if pass.Age(x.Since) < diagnose.WorthAsking {
		return x
	}
	lease := pass.Lease(upstream.ControllerManager)
	switch {
	case lease.Lapsed:
		x = managerDown(x, lease)
	case !lease.Known:
		x.Add("The controller-manager may be down, or that controller off; its Lease is %s.", lease.WhyUnknown)
		x.Fix = "Ask whoever runs the cluster to check kube-controller-manager."
	default:
		x.Add("%s", ifAlive)
	}
	x.Suggest(lease.Commands...)
	if pass.StableNames && !lease.Lapsed {
		x.Explain = func(out *diagnose.Text) { podNameConflict(pass, out) }
	}
	return x
}

func managerDown(symptom *diagnose.Finding, lease diagnose.Lease) *diagnose.Finding {
	x := causeManagerDown.Found(symptom.Since, "controller-manager down",
		"The controller-manager is down: its Lease was last renewed "+text.Age(lease.Age)+" ago")
	x.Add("%s.", symptom.Summary)
	x.Evidence, x.Explain = symptom.Evidence, symptom.Explain
	return x
}

func controllerFails(pass *diagnose.Pass, e *model.Event) *diagnose.Finding {
	x := CauseFails.Found(model.Latest(e.First, pass.LastActivity()), "its controller fails: "+e.Reason,
		fmt.Sprintf("Its controller tries, and fails: %s: %s", e.Reason, diagnose.Quote(e.Message)))
	if pod := messages.PodNotUpdatable(e.Message); pod != "" {
		x.Summary = fmt.Sprintf(
			"Its controller fails (%s): it wants to give pod %s the volumes of its claim templates, "+
				"and a pod's spec cannot be changed", e.Reason, pod)
		x.External, x.Fix = true, "Delete pod "+pod+", so that it is made anew."
		x.Suggest(pass.Kubectl("delete", "pod", pod))
	}
	x.CiteEvent(e)
	return x
}

func notLookedAt(pass *diagnose.Pass, ref model.Ref, object model.Object, reported model.Counts) *diagnose.Finding {
	// A controller that is one step behind a run of edits is not silent, so each edit is timed by itself.
	observation := model.Observation{
		Cause: CauseSilent.ID, Object: ref, Generation: object.GetGeneration(),
		Figures: [2]model.Counts{reported, pass.Reported},
	}
	changed := model.LastEdit(object).Time
	// Not every write has a time, but the controller's do.
	if ref == pass.Ref && len(pass.Old) > 0 && pass.Old[0].Object != nil {
		changed = model.Latest(changed, model.LastEdit(pass.Old[0].Object).Time)
	}
	x := CauseSilent.Found(pass.ObservedSince(observation, changed), "no controller has acted",
		fmt.Sprintf("The %s controller has not looked at the latest change to %s", ref.Kind.Lower(), ref.Name))
	if pass.RevisionsOwnPods && len(pass.Revisions()) == 0 && pass.Visibility.Revisions.Seen() {
		x.Summary = "The " + pass.Kind.Lower() +
			" controller has never looked at it: there is no ReplicaSet and no status"
		x.Explain = func(out *diagnose.Text) { mentionBystanders(pass, out) }
	} else if hasWorked := pass.Reported.Pods > 0 || len(pass.Old) > 0; hasWorked {
		x.Allow(mayBeBehind)
	}
	x.Cite(ref.String(), fmt.Sprintf("generation %d is ahead of status.observedGeneration", object.GetGeneration()))
	return x
}

// Idle finds a rollout with nothing in its way that does not go on.
func Idle(pass *diagnose.Pass) *diagnose.Finding {
	if !pass.PodsSeen() || pass.Done() || waitsOnPurpose(pass) || pass.HasObstacle() {
		return nil
	}
	last := pass.LastActivity()
	for _, pod := range pass.AllPods {
		last = model.Latest(last, pod.ReadyChanged.Add(pass.MinReady))
	}
	seen := model.Counts{Pods: int32(len(pass.AllPods))}
	observation := model.Observation{Cause: CauseIdle.ID, Figures: [2]model.Counts{seen, pass.Reported}}
	since := pass.ObservedSince(observation, last)
	if pass.Age(since) >= diagnose.WorthAsking {
		if complaint := pass.NewestEvent(pass.UID(),
			func(e *model.Event) bool { return isComplaint(pass, e) }); complaint != nil {
			return controllerFails(pass, complaint)
		}
	}
	x := CauseIdle.Found(since, "its controller does nothing",
		"Nothing is in the way, yet its controller does not go on: "+pass.Updated())
	return checkManager(pass, x, correctsItself)
}

func waitsOnPurpose(pass *diagnose.Pass) bool {
	return pass.Paused || pass.Pair != nil || pass.Canary != nil || pass.PodsHeldBack() > 0 ||
		pass.Object.GetDeletionTimestamp() != nil
}

// podNameConflict finds a stranger that has the name of a missing pod. No event tells of that.
func podNameConflict(pass *diagnose.Pass, out *diagnose.Text) {
	for i := range min(pass.Wanted, int32(len(pass.AllPods))+1) {
		name := fmt.Sprint(pass.Name, "-", pass.Strategy.FirstOrdinal+i)
		if slices.ContainsFunc(pass.AllPods, func(p *model.Pod) bool { return p.Name == name }) {
			continue
		}
		found, _ := diagnose.Lookup[*corev1.Pod](pass, pass.Beside(model.PodKind, name))
		if len(found) > 0 && model.ControllerOf(found[0]).UID != pass.UID() {
			out.Summary = "It cannot create pod " + name +
				": a pod of that name already exists that does not belong to it"
			out.Fix = fmt.Sprintf("Delete that pod, or give it back the %s's labels.", pass.Kind)
			out.More, out.Commands = nil, []model.Command{pass.Kubectl("get", "pod", name, "--show-labels")}
		}
		return
	}
}
