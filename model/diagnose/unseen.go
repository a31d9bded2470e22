package diagnose

import (
	"fmt"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
)

var (
	causeDeadlineExceeded = declare(Cause{
		ID: "deadline-exceeded", Stage: Seeing,
		Meaning: "The controller has given up, and no pod that rolltop can see says why.",
	})
	causePodsUnseen = declare(Cause{
		ID: "pods-unseen", Stage: Seeing, Effect: Obscures,
		Meaning: "You may not list its pods, and the controller does not report it complete.",
	})
	causeForeignController = declare(Cause{
		ID: "foreign-controller", Stage: Seeing, Effect: Obscures,
		Meaning: "A controller that rolltop does not know runs this ReplicaSet.",
		Fix:     "Use that controller's own tool.",
	})
)

var podsLookWell = causeDeadlineExceeded.Variant(idleGrace, "after anything last moved, if its pods can be seen")

// deadlineExceeded passes on the controller's word where rolltop sees nothing that still has a chance.
func deadlineExceeded(f *facts) *finding {
	if !f.Overdue || f.done() {
		return nil
	}
	x := causeDeadlineExceeded.found(f.Deadline, "past its progress deadline",
		"It has passed its progress deadline with "+f.Updated())
	if !f.PodsSeen() {
		return x
	}
	if hasChance := f.newPods() > f.New.Count(f.available); hasChance {
		return nil
	}
	// The condition lingers for a moment after things move again.
	x.Allow(podsLookWell)
	x.since, x.quiet = model.Latest(f.Deadline, f.lastActivity()), true
	return x
}

// statusSaysEnough reports whether the controller's status settles the state, with no need to see the pods.
func (f *facts) statusSaysEnough() bool {
	return f.ReportedDone() || f.Paused || f.Overdue || f.Canary.AwaitsPerson()
}

// podsUnseen finds a rollout that cannot be judged, since its pods or its ReplicaSets cannot be read.
func podsUnseen(f *facts) *finding {
	if f.PodsSeen() || f.statusSaysEnough() {
		return nil
	}
	unseen, status := "pods", f.Visibility.Pods
	if status.Seen() {
		unseen, status = kinds.Of(kinds.RevisionsOf(f.Rollout)).Resource, f.Visibility.Revisions
	}
	x := causePodsUnseen.found(f.Began(), "its "+unseen+" could not be read", fmt.Sprintf(
		"Cannot tell whether it is moving: its %s could not be read. The controller reports %s", unseen, f.Updated()))
	if status == model.Forbidden {
		x.brief = "you may not list its " + unseen
		x.summary = fmt.Sprintf("Cannot tell whether it is moving or why not: you may not list %s here (forbidden). "+
			"The controller reports %s", unseen, f.Updated())
		x.fix = fmt.Sprintf("Ask for list and watch on %s in namespace %s.", unseen, f.Namespace)
	}
	x.suggest(f.Kubectl("auth", "can-i", "list", unseen))
	return x
}

func foreignController(f *facts) *finding {
	owner := model.ControllerOf(f.Object)
	if !f.ServesAsRevision || owner.UID == "" {
		return nil
	}
	x := causeForeignController.found(f.Began(), "run by "+owner.Kind+" "+owner.Name, fmt.Sprintf(
		"This %s is run by %s %s (%s), a controller that rolltop does not know, so it cannot tell whether that rollout is done",
		f.Kind, owner.Kind, owner.Name, owner.APIVersion))
	if known := kinds.OfOwner(owner); known.HasRollouts() {
		return f.unseenWhole(x, known.Resource+"."+known.Version.Group)
	}
	return x
}

// unseenWhole rewords the finding of a foreign controller, for one that rolltop does know.
func (f *facts) unseenWhole(x *finding, resource string) *finding {
	owner := model.ControllerOf(f.Object)
	x.summary = fmt.Sprintf("This %s is run by %s %s, which is unseen, so rolltop cannot tell whether that rollout is done",
		f.Kind, owner.Kind, owner.Name)
	x.fix = fmt.Sprintf("Ask for list and watch on %s in namespace %s.", resource, f.Namespace)
	x.suggest(f.Kubectl("auth", "can-i", "list", resource))
	return x
}

// unseenParts notes what of the rollout could not be read.
func unseenParts(d *diagnosis) (notes []string) {
	note := func(part string, status model.Status) {
		if status == model.Forbidden {
			notes = append(notes, "Its "+part+" are unseen: you may not list them.")
		}
	}
	if isTheCause := d.state == model.Unknown && !d.statusSaysEnough(); !isTheCause {
		note("pods", d.Visibility.Pods)
	}
	note("revisions", d.Visibility.Revisions)
	note("events", d.Visibility.Events)
	if d.Visibility.Events == model.Failed {
		notes = append(notes, "Its events could not be read.")
	}
	return notes
}

// unseenNeighbours notes the kinds without which a rollout is called complete.
func unseenNeighbours(d *diagnosis) []string {
	if d.state != model.Complete {
		return nil
	}
	var unseen []string
	for _, kind := range []struct {
		name   string
		status model.Status
	}{
		{"Services", d.Neighbours.Status.Services}, {"Ingresses", d.Neighbours.Status.Routes}, {"Jobs", d.Neighbours.Status.Jobs},
	} {
		if kind.status == model.Forbidden || kind.status == model.Failed {
			unseen = append(unseen, kind.name)
		}
	}
	if len(unseen) == 0 {
		return nil
	}
	return []string{text.List(unseen, 3) + " could not be read, so they were not checked."}
}
