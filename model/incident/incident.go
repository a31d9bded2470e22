// Package incident tells of a failure from its release to its recovery, for a report.
package incident

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/memory"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/timeline"
)

// life is how long after its end an incident is still what a report is about.
const life = 24 * time.Hour

// An Incident is the last time that a rollout failed or had to be taken back.
type Incident struct {
	Verdict *model.Verdict
	// Faults are in the order in which they came. There are none if rolltop was not watching, or saw nothing wrong.
	Faults []model.Fault
	// Release is the change that brought in the template which failed or was taken back.
	Release history.Entry
	// Changes are those since the revision numbered Baseline, the likeliest culprit first. Other releases may lie between.
	Changes  []model.Difference
	Baseline int64
	// Unrelated says that the release is not likely to be to blame.
	Unrelated bool
	// Began is when the first fault began, or else the release. Ended is zero while it lasts.
	Began timeline.When
	Ended time.Time
	// Watched is the part of it that rolltop saw, or nil.
	Watched *model.Episode
	// Story is the release, the changes to config shortly before the trouble, and every change since, oldest first.
	Story []history.Entry
}

// Failed is false of a release that was taken back with no sign that it was at fault.
func (i *Incident) Failed() bool { return len(i.Faults) > 0 || i.Release.Fate == history.Failed }

// Of returns nil if a rollout has had none of late.
func Of(v *model.Verdict, answers model.Answers, now time.Time) *Incident {
	changes := history.Templates(v)
	incident, latest := fromMemory(v, changes, now), changes[len(changes)-1]
	if latest.Kind == timeline.Undo && !incident.accountsFor(latest) {
		incident = fromUndo(v, changes)
	}
	if incident == nil || !incident.Ended.IsZero() && now.Sub(incident.Ended) > life {
		return nil
	}
	if len(incident.Changes) == 0 || incident.Baseline == 0 {
		incident.Changes, incident.Baseline = incident.Release.Differences(), incident.Release.Number-1
	}
	incident.Story = story(incident, answers)
	return incident
}

// accountsFor reports whether an undo is part of the incident, and not the end of a later one.
func (i *Incident) accountsFor(undo history.Entry) bool {
	if i == nil {
		return false
	}
	cameAfterItsEnd := !i.Ended.IsZero() && undo.NotBefore().After(i.Ended)
	return !cameAfterItsEnd || undo.Previous != nil && undo.Previous.Number == i.Release.Number
}

// OfRelease returns the parts of the last incident among workloads that are deployed together, those that failed
// first.
func OfRelease(members []*model.Verdict, answers model.Answers, now time.Time) (incidents []*Incident) {
	var lastBegan time.Time
	for _, v := range members {
		if incident := Of(v, answers, now); incident != nil {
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

func fromMemory(v *model.Verdict, changes []history.Entry, now time.Time) *Incident {
	m := v.Memory
	if v.State.Failing() { // the verdict may be provisional, and so not on record yet
		final := *v
		final.Provisional = false
		m = memory.WithEpisode(&final, now)
	}
	if m.Incident == nil {
		return nil
	}
	faults := slices.DeleteFunc(slices.Clone(m.Faults), func(f model.Fault) bool {
		return f.Seen.Before(m.Incident.Seen)
	})
	first := faults[0]
	incident := &Incident{
		Verdict: v, Faults: faults, Release: releaseBehind(first, changes),
		Baseline: first.BaselineNumber, Began: timeline.At(first.Since), Ended: m.Incident.Ended, Watched: m.Incident,
	}
	if first.Baseline != nil {
		incident.Changes = first.Clues.LikeliestFirst(podspec.Diff(first.Baseline, first.Template, podspec.Masked))
	}
	hadWorked := first.State == model.Degraded && first.Since.Sub(incident.Release.Time) > timeline.Shortly
	incident.Unrelated = first.External || hadWorked
	return incident
}

// releaseBehind returns the change that was under way when a fault was seen.
func releaseBehind(fault model.Fault, changes []history.Entry) history.Entry {
	for _, e := range slices.Backward(changes) {
		isUnnumbered := fault.Number == 0 && !e.NotBefore().After(fault.Seen)
		if isUnnumbered || fault.Number > 0 && e.Number == fault.Number {
			return e
		}
	}
	release := pruned(changes[0].Verdict, fault.Number, fault.Since)
	release.Fate, release.Fault = history.Failed, fault.Causes[0].Brief
	return release
}

// pruned stands for a release whose revision the cluster no longer has.
func pruned(v *model.Verdict, number int64, notAfter time.Time) history.Entry {
	change := timeline.Change{Kind: timeline.Release, When: timeline.When{Time: notAfter}, Number: number}
	return history.Entry{Change: change, Target: v.Ref, Verdict: v, Fate: history.Undone}
}

// fromUndo has only the cluster's traces to go by.
func fromUndo(v *model.Verdict, changes []history.Entry) *Incident {
	undo := changes[len(changes)-1]
	incident := &Incident{Verdict: v, Release: releaseUndone(changes)}
	incident.Began = incident.Release.When
	incident.Changes = podspec.Diff(undo.Template, incident.Release.Template, podspec.Masked)
	for _, e := range changes {
		if e.Revision == undo.Revision && e.Number < incident.Release.Number {
			incident.Baseline = e.Number
		}
	}
	if v.State == model.Complete {
		incident.Ended = model.Latest(v.Since, undo.Time)
	}
	if episode := v.Episode; episode != nil && (episode.Ended.IsZero() || !episode.Ended.Before(undo.NotBefore())) {
		incident.Watched = episode
	}
	return incident
}

// releaseUndone returns the change that the last one took back, or the first of several that failed in a row.
func releaseUndone(changes []history.Entry) history.Entry {
	undo, i := changes[len(changes)-1], len(changes)-2
	if i < 0 || undo.FollowsGap() {
		release := pruned(undo.Verdict, max(0, undo.Number-1), undo.Time)
		if note := undo.Note; note != nil && !note.Shipped.IsZero() {
			release.When, release.Manager = timeline.At(note.Shipped), note.ShippedBy
		}
		if fault, failed := history.FaultNoted(undo.Note); failed {
			release.Fate, release.Fault = history.Failed, fault
		}
		return release
	}
	for i > 0 && changes[i-1].Fate == history.Failed && changes[i-1].Revision != undo.Revision {
		i--
	}
	return changes[i]
}

func story(incident *Incident, answers model.Answers) (entries []history.Entry) {
	all := history.Of(history.Input{Verdicts: []*model.Verdict{incident.Verdict}, Answers: answers}, new(history.Memo)).Entries
	release := incident.Release
	for _, e := range slices.Backward(history.OfWorkload(all, incident.Verdict)) {
		from := release.NotBefore()
		if e.Kind == timeline.Config || incident.Unrelated {
			from = incident.Began.NotBefore().Add(-timeline.Shortly)
		}
		belongs := !e.Time.Before(from)
		if e.Number > 0 {
			belongs = e.Number > incident.Baseline && (belongs || !incident.Unrelated)
		}
		if belongs {
			entries = append(entries, e)
		}
	}
	return entries
}
