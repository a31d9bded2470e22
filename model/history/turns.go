package history

import (
	"maps"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// Turns returns a workload's releases, undos and restarts, oldest first. The last is that of its present template.
func Turns(v *model.Verdict) []Entry {
	turns := order(v)
	entries := make([]Entry, len(turns))
	for i, turn := range turns {
		entries[i] = Entry{Target: v.Ref, Verdict: v, Turn: turn, Note: noteOf(v, turn)}
		entries[i].Kind = kindOf(turn, entries[i].Note, entries[:i])
	}
	date(v, entries)
	for i := range entries {
		attribute(v, entries, i)
		decideFate(v, entries, i)
	}
	return entries
}

// Latest returns the change that gave a workload its present template.
func Latest(v *model.Verdict) Entry {
	entries := Turns(v)
	return entries[len(entries)-1]
}

// notes leaves out those from before the workload was made, which a restore from a backup brings along.
func notes(v *model.Verdict) []model.UndoNote {
	created := v.Object.GetCreationTimestamp().Time
	return slices.DeleteFunc(slices.Clone(v.Undos), func(note model.UndoNote) bool { return note.Time.Before(created) })
}

func noteOf(v *model.Verdict, turn *Turn) *model.UndoNote {
	if turn.Revision == nil {
		return nil
	}
	for _, note := range slices.Backward(notes(v)) {
		isUnnumbered := turn.Number == 0 && turn.First != nil && note.Becomes > turn.Previous.Number
		if note.To == turn.Revision.Name && (note.Becomes == turn.Number || isUnnumbered) {
			return &note
		}
	}
	return nil
}

// kindOf counts a return to an older template as an undo, whichever tool made it. A return to a newer one is a release,
// and so is a return to one that had been undone.
func kindOf(turn *Turn, note *model.UndoNote, earlier []Entry) Kind {
	switch {
	case note != nil && !note.Redo:
		return Undo
	case turn.Previous == nil, wasLastUndone(turn.Revision, earlier):
		return Release
	case note == nil && turn.First != nil && turn.Previous.origin().comesAfter(turn.First):
		return Undo
	case turn.First == nil && isRestart(turn):
		return Restart
	}
	return Release
}

// wasLastUndone reports whether a revision's latest turn among some ended with an undo.
func wasLastUndone(revision *model.Revision, entries []Entry) bool {
	for i, e := range slices.Backward(entries) {
		if revision != nil && e.Turn.Revision == revision {
			return i+1 < len(entries) && entries[i+1].Kind == Undo
		}
	}
	return false
}

func (t *Turn) origin() *Turn {
	if t.First != nil {
		return t.First
	}
	return t
}

func (t *Turn) comesAfter(other *Turn) bool {
	for earlier := t.Previous; earlier != nil; earlier = earlier.Previous {
		if earlier == other {
			return true
		}
	}
	return false
}

func isRestart(turn *Turn) bool {
	before, after := turn.Previous.Template, turn.Template
	if before == nil || after == nil {
		return false
	}
	stamp := after.Annotations[podspec.RestartAnnotation]
	if stamp == "" || stamp == before.Annotations[podspec.RestartAnnotation] {
		return false
	}
	restarted := *before
	restarted.Annotations = map[string]string{}
	maps.Copy(restarted.Annotations, before.Annotations)
	restarted.Annotations[podspec.RestartAnnotation] = stamp
	return podspec.SameTemplate(&restarted, after)
}

func decideFate(v *model.Verdict, entries []Entry, i int) {
	turn := entries[i].Turn
	if i == len(entries)-1 {
		turn.Fate = Current
		return
	}
	fault, failed := faultOf(v, entries, i)
	switch {
	case failed:
		turn.Fate, turn.Fault = Failed, fault
	case entries[i+1].Kind == Undo:
		turn.Fate = Undone
	default:
		turn.Fate = Replaced
	}
}

// faultOf goes by what rolltop saw, by the note of an undo, and by the pods that are left.
func faultOf(v *model.Verdict, entries []Entry, i int) (fault string, failed bool) {
	turn := entries[i].Turn
	for _, seen := range v.Witnessed.Faults {
		isOfThisTurn := seen.Number == turn.Number && seen.Revision == turn.Revision.Name
		if isOfThisTurn && !seen.External && !isFaultOfPredecessor(entries[i], seen) {
			return seen.Causes[0].Brief, true
		}
	}
	for j, later := range entries[i+1:] {
		if later.Turn.Revision == turn.Revision {
			return "", false // all that follows is about that turn
		}
		note := later.Note
		switch noted, failed := faultNoted(note); {
		case note == nil:
		case j == 0 && note.From == turn.Revision.Name && failed:
			return noted, true
		case slices.Contains(note.PassedOver, turn.Revision.Name):
			return "", true
		}
	}
	failing := turn.Revision.Count(func(p *model.Pod) bool { return p.Active() && v.PodState(p) == model.PodFailing })
	neverServed := failing > 0 && turn.Revision.Count(model.Serving) == 0
	return "", neverServed || v.SeenFailing(turn.Revision)
}

// faultNoted returns what an undo recorded of the revision that it left. note may be nil.
func faultNoted(note *model.UndoNote) (fault string, failed bool) {
	if note == nil {
		return "", false
	}
	return text.Excerpt(mask.Text(note.Fault), model.MaxReasonLength), note.Unready || note.Fault != ""
}

// isFaultOfPredecessor is true of trouble that began before a turn, such as a broken pod that an undo has yet to replace.
func isFaultOfPredecessor(e Entry, fault model.Fault) bool {
	return e.Kind == Undo && fault.Since.Before(e.notBefore())
}
