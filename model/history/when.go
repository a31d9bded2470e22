package history

import (
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// controllerDelay is how long after a write its controller is taken to have made the revision.
const controllerDelay = 2 * time.Second

// date gives each turn its time. A revision keeps only that of its first turn, so a later one may get only bounds.
func date(v *model.Verdict, entries []Entry) {
	notBefore := v.Object.GetCreationTimestamp().Time
	for i := range entries {
		entries[i].When = whenOf(v, entries, i, notBefore)
		notBefore = entries[i].notBefore()
	}
	notAfter := entries[len(entries)-1].Time
	for i, e := range slices.Backward(entries) {
		if !e.Exact {
			entries[i].Time = model.Earliest(e.Time, notAfter)
		}
		if e.Turn.Number > 0 { // the place of one with no number is not certain
			notAfter = entries[i].Time
		}
	}
}

func whenOf(v *model.Verdict, entries []Entry, i int, notBefore time.Time) When {
	e, isLatest := entries[i], i == len(entries)-1
	if write := witnessedWrite(v, e.Turn); write != nil {
		return at(write.Time)
	}
	switch {
	case e.Note != nil:
		return at(model.Latest(e.Note.Time, notBefore))
	case e.Turn.Revision != nil && e.Turn.First == nil && !mayHaveComeBack(v, entries, i):
		return at(e.Turn.Revision.Created())
	}
	if e.Turn.Revision != nil {
		notBefore = model.Latest(notBefore, e.Turn.Revision.Created())
	}
	notAfter := latestPossible(v, entries, i, notBefore)
	if !isLatest {
		return When{Time: notAfter, Earliest: notBefore}
	}
	// A manager's time is that of its last write to any field, so it is believed only between the bounds.
	written := v.Author().Time
	isNumbered := e.Turn.Number > 0
	if isNumbered && !written.Before(notBefore) && !written.After(notAfter) {
		return at(written)
	}
	return When{Time: notAfter, Earliest: notBefore}
}

// mayHaveComeBack is true of a ControllerRevision that could have had one of the earlier numbers that nothing accounts for.
func mayHaveComeBack(v *model.Verdict, entries []Entry, i int) bool {
	turn := entries[i].Turn
	return !v.RevisionsOwnPods && !v.EditedInPlace && turn.Number > int64(i)+1 && wasRenumbered(turn.Revision)
}

// latestPossible goes by what the controller wrote in answer to a turn.
func latestPossible(v *model.Verdict, entries []Entry, i int, notBefore time.Time) time.Time {
	turn := entries[i].Turn
	if turn.Number == 0 {
		return model.Latest(model.LastEdit(v.Object).Time, notBefore)
	}
	bounds := []time.Time{model.LastEdit(turn.Revision.Object).Time}
	if previous := turn.Previous; !turn.FollowsGap() && previous.Number == previous.Revision.Number {
		bounds = append(bounds, emptied(previous.Revision))
	}
	if i == len(entries)-1 {
		bounds = append(bounds, v.Completed)
	}
	// A bound that is too early is a trace that was lost, as where managedFields are stripped.
	bounds = slices.DeleteFunc(bounds, func(t time.Time) bool {
		return t.Before(notBefore) || t.Equal(turn.Revision.Created())
	})
	if len(bounds) == 0 {
		return model.Latest(v.Since, model.LastEdit(v.Object).Time, notBefore)
	}
	return slices.MinFunc(bounds, time.Time.Compare)
}

// emptied is when a ReplicaSet lost its last pod to the next revision. It is zero if that cannot be told, as when the
// whole workload was scaled to nothing.
func emptied(revision *model.Revision) time.Time {
	written := model.LastEdit(revision.Object).Time
	if revision.Scale == nil || revision.Scale.Wanted > 0 || !written.After(revision.Created()) {
		return time.Time{}
	}
	for name, value := range revision.Object.GetAnnotations() {
		if strings.HasSuffix(name, "/desired-replicas") && value != "0" {
			return written
		}
	}
	return time.Time{}
}

func witnessedWrite(v *model.Verdict, turn *Turn) *model.SeenWrite {
	for i, write := range v.Witnessed.Writes {
		if turn.Revision != nil && write.Revision == turn.Revision.Name && write.Number == turn.Number {
			return &v.Witnessed.Writes[i]
		}
	}
	return nil
}

// attribute names the tool behind a turn. A workload keeps only each manager's last write, and only while that
// manager still owns a field.
func attribute(v *model.Verdict, entries []Entry, i int) {
	e, isLatest := &entries[i], i == len(entries)-1
	switch write := witnessedWrite(v, e.Turn); {
	case e.Note != nil:
		e.Manager = model.FieldManager
	case write != nil && write.Manager != "":
		e.Manager = write.Manager
	case isLatest:
		e.Manager = lastAuthor(v, entries)
	case entries[i+1].Note != nil && entries[i+1].Note.ShippedBy != "":
		e.Manager = entries[i+1].Note.ShippedBy
	case e.Exact:
		from := e.Time.Add(-controllerDelay)
		if i > 0 {
			from = model.Latest(from, entries[i-1].Time.Add(time.Second))
		}
		e.Manager = soleWriter(v, from, model.Earliest(e.Time, entries[i+1].notBefore().Add(-time.Second)))
	}
}

// lastAuthor is the one manager that wrote to the template just as this turn came, or else the one that has written to
// it since the turn before.
func lastAuthor(v *model.Verdict, entries []Entry) string {
	e := entries[len(entries)-1]
	var afterPrevious, from time.Time
	if len(entries) > 1 {
		afterPrevious = entries[len(entries)-2].notBefore().Add(time.Second)
		from = model.Earliest(afterPrevious, e.Time) // both turns may have come in one second
	}
	justBefore := e.Time.Add(-controllerDelay)
	if e.Exact {
		if manager := soleWriter(v, model.Latest(afterPrevious, justBefore), e.Time); manager != "" {
			return manager
		}
	}
	if podspec.MayLeaveNoWriter(e.Turn.Changes()) {
		return ""
	}
	manager := soleWriter(v, from, model.LastEdit(v.Object).Time)
	if manager == "" && e.Exact && e.Kind != Undo { // an undo would be put down to the release that it undid
		return soleWriter(v, justBefore, e.Time)
	}
	return manager
}

// soleWriter returns the manager of the template whose last write lies in a stretch of time, if there is just one.
func soleWriter(v *model.Verdict, from, to time.Time) (manager string) {
	for _, entry := range v.Object.GetManagedFields() {
		if entry.Time == nil || entry.Time.Time.Before(from) || entry.Time.After(to) || !model.OwnsTemplate(entry) {
			continue
		}
		if manager != "" && manager != entry.Manager {
			return ""
		}
		manager = entry.Manager
	}
	return manager
}
