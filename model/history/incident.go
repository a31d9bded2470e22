package history

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

const (
	// incidentLife is how long after its end an incident is still what a report is about.
	incidentLife = 24 * time.Hour
	// shortly is how long before some trouble a change can be taken to bear on it.
	shortly = 30 * time.Minute
)

// An Incident is the last time that a rollout failed or had to be taken back.
type Incident struct {
	Verdict *model.Verdict
	// Faults are in the order in which they came. There are none if rolltop was not watching, or saw nothing wrong.
	Faults []model.Fault
	// Release is the change that brought in the template which failed or was taken back.
	Release Entry
	// Changes are those since the turn numbered Baseline, the likeliest culprit first. Other releases may lie between.
	Changes  []model.Difference
	Baseline int64
	// Unrelated says that the release is not likely to be to blame.
	Unrelated bool
	// Began is when the first fault began, or else the release. Ended is zero while it lasts.
	Began When
	Ended time.Time
	// Watched is the part of it that rolltop saw, or nil.
	Watched *model.Spell
	// Story is the release, the changes to config shortly before the trouble, and every change since, oldest first.
	Story []Entry
}

// Failed is false of a release that was taken back with no sign that it was at fault.
func (i *Incident) Failed() bool { return len(i.Faults) > 0 || i.Release.Turn.Fate == Failed }

// IncidentOf returns nil if a rollout has had none of late.
func IncidentOf(v *model.Verdict, answers model.Answers, now time.Time) *Incident {
	turns := Turns(v)
	incident, latest := witnessedIncident(v, turns, now), turns[len(turns)-1]
	if latest.Kind == Undo && !incident.accountsFor(latest) {
		incident = incidentFromUndo(v, turns)
	}
	if incident == nil || !incident.Ended.IsZero() && now.Sub(incident.Ended) > incidentLife {
		return nil
	}
	if turn := incident.Release.Turn; len(incident.Changes) == 0 || incident.Baseline == 0 {
		incident.Changes, incident.Baseline = turn.Changes(), turn.Number-1
	}
	incident.Story = story(incident, answers)
	return incident
}

// accountsFor reports whether an undo is part of the incident, and not the end of a later one.
func (i *Incident) accountsFor(undo Entry) bool {
	if i == nil {
		return false
	}
	cameAfterItsEnd := !i.Ended.IsZero() && undo.notBefore().After(i.Ended)
	return !cameAfterItsEnd || undo.Turn.Previous == i.Release.Turn
}

// IncidentsOf returns the parts of the last incident among workloads that are deployed together, those that failed
// first.
func IncidentsOf(members []*model.Verdict, answers model.Answers, now time.Time) (incidents []*Incident) {
	var lastBegan time.Time
	for _, v := range members {
		if incident := IncidentOf(v, answers, now); incident != nil {
			incidents, lastBegan = append(incidents, incident), model.Latest(lastBegan, incident.Began.Time)
		}
	}
	var failed, others []*Incident
	slices.SortStableFunc(incidents, func(a, b *Incident) int { return a.Began.Time.Compare(b.Began.Time) })
	for _, incident := range incidents {
		switch wasOverBefore := !incident.Ended.IsZero() && incident.Ended.Before(lastBegan); {
		case wasOverBefore:
		case incident.Failed():
			failed = append(failed, incident)
		default:
			others = append(others, incident)
		}
	}
	return append(failed, others...)
}

func witnessedIncident(v *model.Verdict, turns []Entry, now time.Time) *Incident {
	w := v.Witnessed
	if v.State.Failing() { // the verdict may be provisional, and so not on record yet
		final := *v
		final.Provisional = false
		w = Witness(nil, &final, now)
	}
	if w.Incident == nil {
		return nil
	}
	faults := slices.DeleteFunc(slices.Clone(w.Faults), func(f model.Fault) bool {
		return f.Seen.Before(w.Incident.Seen)
	})
	first := faults[0]
	incident := &Incident{
		Verdict: v, Faults: faults, Release: releaseBehind(first, turns), Changes: first.Changes,
		Baseline: first.Baseline, Began: at(first.Since), Ended: w.Incident.Ended, Watched: w.Incident,
	}
	hadWorked := first.State == model.Degraded && first.Since.Sub(incident.Release.Time) > shortly
	incident.Unrelated = first.External || hadWorked
	return incident
}

// releaseBehind returns the turn that was under way when a fault was seen.
func releaseBehind(fault model.Fault, turns []Entry) Entry {
	for _, e := range slices.Backward(turns) {
		isUnnumbered := fault.Number == 0 && !e.notBefore().After(fault.Seen)
		if isUnnumbered || fault.Number > 0 && e.Turn.Number == fault.Number {
			return e
		}
	}
	turn := &Turn{Number: fault.Number, Fate: Failed, Fault: fault.Causes[0].Brief}
	return pruned(turns[0].Verdict, turn, When{Time: fault.Since})
}

// pruned stands for a release whose revision the cluster no longer has.
func pruned(v *model.Verdict, turn *Turn, when When) Entry {
	return Entry{Kind: Release, Target: v.Ref, When: when, Verdict: v, Turn: turn}
}

// incidentFromUndo has only the cluster's traces to go by.
func incidentFromUndo(v *model.Verdict, turns []Entry) *Incident {
	undo := turns[len(turns)-1]
	incident := &Incident{Verdict: v, Release: releaseUndone(turns)}
	incident.Began = incident.Release.When
	incident.Changes = podspec.Diff(undo.Turn.Template, incident.Release.Turn.Template, podspec.Masked)
	for _, e := range turns {
		if e.Turn.Revision == undo.Turn.Revision && e.Turn.Number < incident.Release.Turn.Number {
			incident.Baseline = e.Turn.Number
		}
	}
	if v.State == model.Complete {
		incident.Ended = model.Latest(v.Since, undo.Time)
	}
	if spell := v.Witnessed.Spell; spell != nil && (spell.Ended.IsZero() || !spell.Ended.Before(undo.notBefore())) {
		incident.Watched = spell
	}
	return incident
}

// releaseUndone returns the turn that the last one took back, or the first of several that failed in a row.
func releaseUndone(turns []Entry) Entry {
	undo, i := turns[len(turns)-1], len(turns)-2
	if i < 0 || undo.Turn.FollowsGap() {
		release := pruned(undo.Verdict, &Turn{Number: max(0, undo.Turn.Number-1), Fate: Undone}, When{Time: undo.Time})
		if note := undo.Note; note != nil && !note.Shipped.IsZero() {
			release.When, release.Manager = at(note.Shipped), note.ShippedBy
		}
		if fault, failed := faultNoted(undo.Note); failed {
			release.Turn.Fate, release.Turn.Fault = Failed, fault
		}
		return release
	}
	for i > 0 && turns[i-1].Turn.Fate == Failed && turns[i-1].Turn.Revision != undo.Turn.Revision {
		i--
	}
	return turns[i]
}

func story(incident *Incident, answers model.Answers) (entries []Entry) {
	all := Of(Input{Verdicts: []*model.Verdict{incident.Verdict}, Answers: answers}, new(Memo)).Entries
	release := incident.Release
	for _, e := range slices.Backward(all) {
		from := release.notBefore()
		if e.Kind == Config || incident.Unrelated {
			from = incident.Began.notBefore().Add(-shortly)
		}
		belongs := !e.Time.Before(from)
		if e.Turn != nil && e.Turn.Number > 0 {
			belongs = e.Turn.Number > incident.Baseline && (belongs || !incident.Unrelated)
		}
		if belongs {
			entries = append(entries, e)
		}
	}
	return entries
}
