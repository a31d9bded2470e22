package history

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
)

// Templates returns a workload's releases, undos and restarts with their fates, oldest first.
func Templates(v *model.Verdict) []Entry {
	changes := timeline.Templates(v.Rollout)
	entries := make([]Entry, len(changes))
	for i, c := range changes {
		entries[i] = entryOf(v, c)
		entries[i].Fate, entries[i].Fault = fateOf(v, c, changes[i+1:])
	}
	return entries
}

// Latest returns the change that gave a workload its present template.
func Latest(v *model.Verdict) Entry {
	e := entryOf(v, timeline.Latest(v.Rollout))
	e.Fate = Current
	return e
}

func entryOf(v *model.Verdict, c *timeline.Change) Entry {
	return Entry{Change: *c, Target: v.Ref, Verdict: v}
}

func fateOf(v *model.Verdict, c *timeline.Change, later []*timeline.Change) (fate Fate, fault string) {
	if len(later) == 0 {
		return Current, ""
	}
	if fault, failed := faultOf(v, c, later); failed {
		return Failed, fault
	}
	if later[0].Kind == timeline.Undo {
		return Undone, ""
	}
	return Replaced, ""
}

// faultOf goes by what rolltop saw, by the note of an undo, and by the pods that are left.
func faultOf(v *model.Verdict, c *timeline.Change, later []*timeline.Change) (fault string, failed bool) {
	for _, seen := range v.Faults {
		isOfThisChange := seen.Number == c.Number && seen.Revision == c.Revision.Name
		// An undo is not to blame for a broken pod that it has yet to replace.
		isInherited := c.Kind == timeline.Undo && seen.Since.Before(c.NotBefore())
		if isOfThisChange && !seen.External && !seen.OfTheDeploy && !isInherited {
			return seen.Causes[0].Brief, true
		}
	}
	for i, next := range later {
		if next.Revision == c.Revision {
			return "", false // all that follows is about that time
		}
		switch noted, failed := FaultNoted(next.Note); {
		case next.Note == nil:
		case i == 0 && next.Note.From == c.Revision.Name && failed:
			return noted, true
		case slices.Contains(next.Note.PassedOver, c.Revision.Name):
			return "", true
		}
	}
	neverServed := v.FailingPods(c.Revision) > 0 && c.Revision.Count(model.Serving) == 0
	return "", neverServed || v.SeenFailing(c.Revision)
}

// FaultNoted returns what an undo recorded of the revision that it left. note may be nil.
func FaultNoted(note *model.UndoNote) (fault string, failed bool) {
	if note == nil {
		return "", false
	}
	return text.Excerpt(mask.Text(note.Fault), model.MaxReasonLength), note.Unready || note.Fault != ""
}
