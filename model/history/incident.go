package history

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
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
	// Changes are that release's, the likeliest culprit first. Unrelated says that it is not likely to be to blame.
	Changes   []model.Difference
	Unrelated bool
	// Began is when the first fault began, or else the release. Ended is zero while it lasts.
	Began When
	Ended time.Time
	// Watched is the part of it that rolltop saw, or nil.
	Watched *model.Spell
	// Story is the release, the changes to config shortly before the trouble, and every change since, oldest first.
	Story []Entry
}

// IncidentOf returns nil if a rollout has had none of late.
func IncidentOf(v *model.Verdict, answers model.Answers, now time.Time) *Incident {
	turns := Turns(v)
	incident := witnessedIncident(v, turns, now)
	latest := turns[len(turns)-1]
	isOverSince := incident != nil && !incident.Ended.IsZero() && latest.notBefore().After(incident.Ended)
	undoesItsRelease := incident != nil && latest.Turn.Previous == incident.Release.Turn
	switch {
	case latest.Kind == Undo && (incident == nil || isOverSince && !undoesItsRelease):
		incident = incidentFromUndo(v, turns)
	case incident == nil:
		return nil
	}
	if !incident.Ended.IsZero() && now.Sub(incident.Ended) > incidentLife {
		return nil
	}
	if len(incident.Changes) == 0 {
		incident.Changes = incident.Release.Turn.Changes()
	}
	incident.Story = story(incident, answers)
	return incident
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
		Began: at(first.Since), Ended: w.Incident.Ended, Watched: w.Incident,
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
	// Its revision has been pruned since.
	turn := &Turn{Number: fault.Number, Fate: Failed, Fault: fault.Causes[0].Brief}
	latest := turns[len(turns)-1]
	return Entry{Kind: Release, Target: latest.Target, When: When{Time: fault.Seen}, Verdict: latest.Verdict, Turn: turn}
}

// incidentFromUndo has only the cluster's traces to go by.
func incidentFromUndo(v *model.Verdict, turns []Entry) *Incident {
	release, undo := turns[len(turns)-2], turns[len(turns)-1]
	incident := &Incident{Verdict: v, Release: release, Began: release.When}
	if v.State == model.Complete {
		incident.Ended = model.Latest(v.Since, undo.Time)
	}
	if spell := v.Witnessed.Spell; spell != nil && (spell.Ended.IsZero() || !spell.Ended.Before(undo.notBefore())) {
		incident.Watched = spell
	}
	return incident
}

func story(incident *Incident, answers model.Answers) (entries []Entry) {
	all := Of(Input{Verdicts: []*model.Verdict{incident.Verdict}, Answers: answers}, new(Memo)).Entries
	release := incident.Release
	for _, e := range slices.Backward(all) {
		from := release.notBefore()
		if e.Kind == Config || incident.Unrelated {
			from = incident.Began.notBefore().Add(-shortly)
		}
		isEarlierTurn := e.Turn != nil && e.Turn.Number > 0 && e.Turn.Number < release.Turn.Number
		if !isEarlierTurn && !e.Time.Before(from) {
			entries = append(entries, e)
		}
	}
	return entries
}
