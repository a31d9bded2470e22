package history

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
)

// Bounds for each rollout, so that a long watch does not grow.
const (
	keptWrites = 50
	keptFaults = 20
)

// relapse is how soon a revision that seemed to have recovered must fail again for that to be the same incident.
const relapse = 10 * time.Minute

// Witness returns v.Witnessed with whatever v adds to it. previous is the rollout's verdict before, or nil.
func Witness(previous, v *model.Verdict, now time.Time) model.Witnessed {
	w := v.Witnessed
	if v.Visibility.Reading() {
		return w
	}
	if previous != nil && previous.Object.GetGeneration() != v.Object.GetGeneration() {
		w.Writes = withPauses(withTurn(w.Writes, previous), previous, v, now)
	}
	if len(w.Writes) > 0 {
		w.Writes = withTurn(w.Writes, v)
	}
	if v.State == model.Unknown {
		return w
	}
	w.CanaryErrors = canaryErrors(v)
	spell, isIncident := nextSpell(w, v, now), w.Incident != nil && w.Incident == w.Spell && w.Spell.Ended.IsZero()
	if v.State.Failing() && !v.Provisional {
		if !isIncident && isRelapse(w, v, now) {
			spell = resumed(*w.Incident, *spell)
		}
		w.Faults, isIncident = withFault(w.Faults, v, spell.Seen, now), true
	}
	w.Spell = spell
	if isIncident {
		w.Incident = spell
	}
	return w
}

// canaryErrors follows the logs while a canary has pods to sample, so that errors which have stopped are forgotten.
func canaryErrors(v *model.Verdict) *model.SeenErrors {
	c := v.Comparison
	switch {
	case v.Canary == nil:
		return nil
	case v.Canary.Aborted || c == nil || c.Logs != model.Present || v.New.Count(model.Serving) == 0:
		return v.Witnessed.CanaryErrors
	case c.Failure == nil || c.Failure.Doubt == compare.NoOldSide:
		return nil
	}
	return &model.SeenErrors{Failure: *c.Failure, Number: v.New.Number}
}

// keeping appends without writing to the old slice, which published verdicts hold.
func keeping[T any](items []T, item T, limit int) []T {
	return append(slices.Clone(items[max(0, len(items)+1-limit):]), item)
}

// withTurn notes the time and tool of the present template, before a later write wipes them out.
func withTurn(writes []model.SeenWrite, v *model.Verdict) []model.SeenWrite {
	isNoted := func(w model.SeenWrite) bool { return w.Number == v.New.Number && w.Revision == v.New.Name }
	if v.New == nil || v.New.Number == 0 || v.Visibility.Reading() || slices.ContainsFunc(writes, isNoted) {
		return writes
	}
	latest := Latest(v)
	if !latest.Exact || latest.Turn.Number != v.New.Number {
		return writes
	}
	edit := model.Edit{Manager: latest.Manager, Time: latest.Time}
	return keeping(writes, model.SeenWrite{Edit: edit, Number: v.New.Number, Revision: v.New.Name}, keptWrites)
}

func withPauses(writes []model.SeenWrite, previous, v *model.Verdict, now time.Time) []model.SeenWrite {
	if previous.Paused == v.Paused {
		return writes
	}
	if v.Paused {
		edit := model.Edit{Manager: standingPause(v).Manager, Time: now}
		return keeping(writes, model.SeenWrite{Edit: edit, Action: model.Pause}, keptWrites)
	}
	standing := pauses(previous)
	pause := standing[len(standing)-1]
	isNoted := func(w model.SeenWrite) bool { return w.Action == model.Pause && w.Time.Equal(pause.Time) }
	if pause.Exact && !slices.ContainsFunc(writes, isNoted) {
		edit := model.Edit{Manager: pause.Manager, Time: pause.Time}
		writes = keeping(writes, model.SeenWrite{Edit: edit, Action: model.Pause}, keptWrites)
	}
	// A resume only removes a field, and so leaves no manager behind.
	return keeping(writes, model.SeenWrite{Edit: model.Edit{Time: now}, Action: model.Resume}, keptWrites)
}

// nextSpell begins, goes on with or ends a stretch of not being complete.
func nextSpell(w model.Witnessed, v *model.Verdict, now time.Time) *model.Spell {
	present := model.Availability{Time: now, Available: v.Available, Wanted: v.Wanted}
	lasts := w.Spell != nil && w.Spell.Ended.IsZero()
	switch {
	case v.State == model.Complete && (!lasts || v.Provisional):
		return w.Spell
	case !lasts:
		return &model.Spell{Seen: now, Lowest: present}
	}
	spell := *w.Spell
	if present.Below(spell.Lowest) {
		spell.Lowest = present
	}
	if v.State == model.Complete {
		spell.Ended = recovery(w, v, now)
	}
	return &spell
}

// recovery prefers the cluster's time, since rolltop may have been cut off or looking elsewhere when it came.
func recovery(w model.Witnessed, v *model.Verdict, now time.Time) time.Time {
	lastTrouble := w.Spell.Seen
	for _, fault := range w.Faults {
		lastTrouble = model.Latest(lastTrouble, fault.Seen)
	}
	if v.Since.After(lastTrouble) {
		return v.Since
	}
	return now
}

func isRelapse(w model.Witnessed, v *model.Verdict, now time.Time) bool {
	return w.Incident != nil && now.Sub(w.Incident.Ended) < relapse && v.New != nil &&
		w.Faults[len(w.Faults)-1].Revision == v.New.Name
}

func resumed(incident, spell model.Spell) *model.Spell {
	incident.Ended = time.Time{}
	if spell.Lowest.Below(incident.Lowest) {
		incident.Lowest = spell.Lowest
	}
	return &incident
}

// withFault keeps one account for each revision and cause of an incident: the fullest, and of those the latest.
func withFault(faults []model.Fault, v *model.Verdict, incidentSeen, now time.Time) []model.Fault {
	fault := faultIn(v, now)
	i := slices.IndexFunc(faults, func(known model.Fault) bool {
		isSame := known.Number == fault.Number && known.Causes[0].ID == fault.Causes[0].ID
		return isSame && !known.Seen.Before(incidentSeen)
	})
	if i < 0 {
		return keeping(faults, fault, keptFaults)
	}
	fault.Since = model.Earliest(fault.Since, faults[i].Since)
	faults = slices.Clone(faults)
	if fullness(fault) >= fullness(faults[i]) {
		faults[i] = fault
	}
	return faults
}

func faultIn(v *model.Verdict, now time.Time) model.Fault {
	fault := model.Fault{
		State: v.State, Since: v.Since, Seen: now, Causes: v.Causes,
		Detailed: v.Detailed, Changes: v.Changes, External: v.Blame.IsExternal(),
	}
	if failure := v.Witnessed.ErrorsBeforeAbort(v.Rollout); failure != nil { // the abort only answered them
		fault.Since = model.Earliest(fault.Since, failure.Since)
	}
	if v.Undo.Target != nil {
		fault.Baseline = v.Undo.Target.Number
	}
	if v.New != nil {
		fault.Number, fault.Revision = v.New.Number, v.New.Name
	}
	return fault
}

func fullness(fault model.Fault) int {
	switch {
	case fault.Causes[0].Log != "":
		return 2
	case fault.Detailed:
		return 1
	}
	return 0
}
