package memory

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
)

const (
	keptFaults = 20
	// relapse is how soon a revision that seemed to have recovered must fail again for that to be the same incident.
	relapse = 10 * time.Minute
)

// WithEpisode returns a verdict's memory with the episode that it begins, continues or ends, and with its fault.
// A provisional failure is not recorded.
func WithEpisode(v *model.Verdict, now time.Time) model.Memory {
	m, episode := v.Memory, nextEpisode(v, now)
	isIncident := m.Incident == m.Episode && m.Episode.Lasts()
	if v.State.Failing() && !v.Provisional {
		if !isIncident && isRelapse(v, now) {
			episode = reopened(*m.Incident, *episode)
		}
		m.Faults, isIncident = withFault(v, episode.Seen, now), true
	}
	m.Episode = episode
	if isIncident {
		m.Incident = episode
	}
	return m
}

func nextEpisode(v *model.Verdict, now time.Time) *model.Episode {
	present := model.Availability{Time: now, Available: v.Available, Wanted: v.Wanted}
	switch {
	case v.State == model.Complete && (!v.Episode.Lasts() || v.Provisional):
		return v.Episode
	case !v.Episode.Lasts():
		return &model.Episode{Seen: now, Lowest: present}
	}
	episode := *v.Episode
	if present.Below(episode.Lowest) {
		episode.Lowest = present
	}
	if v.State == model.Complete {
		episode.Ended = recovery(v, now)
	}
	return &episode
}

// recovery prefers the cluster's time, since rolltop may have been cut off or looking elsewhere when it came.
func recovery(v *model.Verdict, now time.Time) time.Time {
	lastTrouble := v.Episode.Seen
	for _, fault := range v.Faults {
		lastTrouble = model.Latest(lastTrouble, fault.Seen)
	}
	if v.Since.After(lastTrouble) {
		return v.Since
	}
	return now
}

func isRelapse(v *model.Verdict, now time.Time) bool {
	return v.Incident != nil && now.Sub(v.Incident.Ended) < relapse && v.New != nil &&
		v.Faults[len(v.Faults)-1].Revision == v.New.Name
}

func reopened(incident, episode model.Episode) *model.Episode {
	incident.Ended = time.Time{}
	if episode.Lowest.Below(incident.Lowest) {
		incident.Lowest = episode.Lowest
	}
	return &incident
}

// withFault keeps one account for each revision and cause of an incident: the fullest, and of those the latest.
func withFault(v *model.Verdict, incidentSeen, now time.Time) []model.Fault {
	if v.Causes[0].Recalled {
		return v.Faults
	}
	fault := faultIn(v, now)
	i := slices.IndexFunc(v.Faults, func(known model.Fault) bool {
		isSame := known.Number == fault.Number && known.Causes[0].ID == fault.Causes[0].ID
		return isSame && !known.Seen.Before(incidentSeen)
	})
	if i < 0 {
		return model.AppendBounded(v.Faults, fault, keptFaults)
	}
	faults := slices.Clone(v.Faults)
	fault.Since = model.Earliest(fault.Since, faults[i].Since)
	if fault.Baseline == nil {
		fault.Baseline, fault.BaselineNumber = faults[i].Baseline, faults[i].BaselineNumber
	}
	if fullness(fault) >= fullness(faults[i]) {
		faults[i] = fault
	}
	return faults
}

func faultIn(v *model.Verdict, now time.Time) model.Fault {
	fault := model.Fault{
		State: v.State, Since: v.Since, Seen: now, Causes: v.Causes, Template: v.Template, Detailed: v.Detailed,
	}
	if v.Blame != nil {
		fault.External, fault.OfTheDeploy, fault.Clues = v.Blame.External, v.Blame.OfTheDeploy, v.Blame.Clues
	}
	if failure := v.ErrorsBeforeAbort(); failure != nil { // the abort only answered them
		fault.Since = model.Earliest(fault.Since, failure.Since)
	}
	if c := v.Comparison; c != nil && c.Failure.Strong() {
		fault.Comparison = &c.Comparison
	}
	if v.New != nil {
		fault.Number, fault.Revision = v.New.Number, v.New.Name
	}
	// An undo gives its target the next number, and that can be seen before the workload's own change is.
	if target := v.Undo.Target; target != nil && (fault.Number == 0 || target.Number < fault.Number) {
		fault.Baseline, fault.BaselineNumber = target.Template, target.Number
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
