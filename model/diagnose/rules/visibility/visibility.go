// Package visibility finds that rolltop cannot see enough to judge a rollout.
package visibility

import (
	"fmt"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/kinds"
)

var (
	causeDeadlineExceeded = diagnose.Declare(diagnose.Cause{
		ID: "deadline-exceeded", Stage: diagnose.Seeing,
		Meaning: "The controller has given up, and no pod that rolltop can see says why.",
	})
	causePodsUnseen = diagnose.Declare(diagnose.Cause{
		ID: "pods-unseen", Stage: diagnose.Seeing, Effect: diagnose.Obscures,
		Meaning: "You may not list its pods, and the controller does not report it complete.",
	})
	causeForeignController = diagnose.Declare(diagnose.Cause{
		ID: "foreign-controller", Stage: diagnose.Seeing, Effect: diagnose.Obscures,
		Meaning: "A controller that rolltop does not know runs this ReplicaSet.",
		Fix:     "Use that controller's own tool.",
	})
)

var podsLookWell = causeDeadlineExceeded.Variant(diagnose.IdleGrace,
	"after anything last moved, if its pods can be seen")

// DeadlineExceeded passes on the controller's word where rolltop sees nothing that still has a chance.
func DeadlineExceeded(pass *diagnose.Pass) *diagnose.Finding {
	if !pass.Overdue || pass.Done() {
		return nil
	}
	x := causeDeadlineExceeded.Found(pass.Deadline, "past its progress deadline",
		"It has passed its progress deadline with "+pass.Updated())
	if !pass.PodsSeen() {
		return x
	}
	if hasChance := pass.NewPods() > pass.New.Count(pass.Available); hasChance {
		return nil
	}
	// The condition lingers for a moment after things move again.
	x.Allow(podsLookWell)
	x.Since, x.Quiet = model.Latest(pass.Deadline, pass.LastActivity()), true
	return x
}

// statusSaysEnough reports whether the controller's status settles the state, with no need to see the pods.
func statusSaysEnough(pass *diagnose.Pass) bool {
	return pass.ReportedDone() || pass.Paused || pass.Overdue || pass.Canary.AwaitsPerson()
}

// PodsUnseen finds a rollout that cannot be judged, since its pods or its ReplicaSets cannot be read.
func PodsUnseen(pass *diagnose.Pass) *diagnose.Finding {
	if pass.PodsSeen() || statusSaysEnough(pass) {
		return nil
	}
	unseen, status := "pods", pass.Visibility.Pods
	if status.Seen() {
		unseen, status = kinds.Of(kinds.RevisionsOf(pass.Rollout)).Resource, pass.Visibility.Revisions
	}
	x := causePodsUnseen.Found(pass.Began(), "its "+unseen+" could not be read", fmt.Sprintf(
		"Cannot tell whether it is moving: its %s could not be read. The controller reports %s", unseen,
		pass.Updated()))
	if status == model.Forbidden {
		x.Brief = "you may not list its " + unseen
		x.Summary = fmt.Sprintf("Cannot tell whether it is moving or why not: you may not list %s here (forbidden). "+
			"The controller reports %s", unseen, pass.Updated())
		x.Fix = fmt.Sprintf("Ask for list and watch on %s in namespace %s.", unseen, pass.Namespace)
	}
	x.Suggest(pass.Kubectl("auth", "can-i", "list", unseen))
	return x
}

// ForeignController finds a ReplicaSet that is run by a controller which rolltop does not know, or may not see.
func ForeignController(pass *diagnose.Pass) *diagnose.Finding {
	owner := model.ControllerOf(pass.Object)
	// An owner also scales a release that it has given up to zero, so there zero does not mean that all is as wanted.
	isGivenUp := pass.Kind == model.ReplicationController && pass.Wanted == 0 && pass.Object.GetAnnotations()["openshift.io/deployment.phase"] == "Failed"
	if !pass.ServesAsRevision && !isGivenUp || owner.UID == "" {
		return nil
	}
	x := causeForeignController.Found(pass.Began(), "run by "+owner.Kind+" "+owner.Name, fmt.Sprintf(
		"This %s is run by %s %s (%s), a controller that rolltop does not know, so it cannot tell whether that rollout is done",
		pass.Kind, owner.Kind, owner.Name, owner.APIVersion))
	if known := kinds.OfOwner(owner); known.HasRollouts() {
		return unseenParent(pass, x, known.Resource+"."+known.Version.Group)
	}
	return x
}

// unseenParent rewords the finding of a foreign controller, for one that rolltop does know.
func unseenParent(pass *diagnose.Pass, x *diagnose.Finding, resource string) *diagnose.Finding {
	owner := model.ControllerOf(pass.Object)
	x.Summary = fmt.Sprintf(
		"This %s is run by %s %s, which is unseen, so rolltop cannot tell whether that rollout is done",
		pass.Kind, owner.Kind, owner.Name)
	x.Fix = fmt.Sprintf("Ask for list and watch on %s in namespace %s.", resource, pass.Namespace)
	x.Suggest(pass.Kubectl("auth", "can-i", "list", resource))
	return x
}

// NoteUnseenParts notes what of the rollout could not be read.
func NoteUnseenParts(d *diagnose.Diagnosis) (notes []string) {
	note := func(part string, status model.Status) {
		if status == model.Forbidden {
			notes = append(notes, "Its "+part+" are unseen: you may not list them.")
		}
	}
	if isTheCause := d.State == model.Unknown && !statusSaysEnough(d.Pass); !isTheCause {
		note("pods", d.Visibility.Pods)
	}
	note("revisions", d.Visibility.Revisions)
	note("events", d.Visibility.Events)
	if d.Visibility.Events == model.Failed {
		notes = append(notes, "Its events could not be read.")
	}
	return notes
}
