package store

import (
	"iter"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/memory"
	"github.com/rolltop/rolltop/model/outage"
	"github.com/rolltop/rolltop/model/release"
)

// Snapshot judges the rollouts that have changed, and returns the whole picture.
func (s *Store) Snapshot(now time.Time) *Snapshot {
	// While the link is down the picture stands still: what is not seen to move is not therefore stuck.
	if s.link.State != Stale {
		s.judgeAll(now)
	}
	s.planner().ChooseReadFirst()
	snapshot := &Snapshot{
		Context: s.context, Scope: s.scope, Now: now, Link: s.link,
		Verdicts: slices.Clone(s.order), Answers: maps.Clone(s.answers),
	}
	s.noteListing(snapshot)
	for query, answer := range s.answers {
		if query.Source == model.IndexWatch && answer.Status == model.Polled && !slices.Contains(snapshot.Polled, query.Kind) {
			snapshot.Polled = append(snapshot.Polled, query.Kind)
		}
	}
	slices.Sort(snapshot.Polled)
	s.addReleases(snapshot)
	return snapshot
}

func (s *Store) judgeAll(now time.Time) {
	selector, err := labels.Parse(s.scope.Selector)
	if err != nil {
		selector = labels.Nothing()
	}
	s.markUnlessReading(slices.Values(s.index.TakeChangedNeighbourhoods()))
	s.judgeChanged(selector, now)
	s.releases, s.releaseNeeds = s.judgeReleases(slices.Clone(s.order), now)
	if isNews := s.noteOutages(); s.chooseCompared(now) || isNews {
		s.judgeChanged(selector, now)
		s.releases, s.releaseNeeds = s.judgeReleases(slices.Clone(s.order), now)
	}
	if s.index.HasManyNewEvents() && s.planner().AllAnswered() {
		s.index.DropOldOrphanEvents(s.isEvidence)
	}
}

// noteOutages marks the rollouts that have come to share a failure, or no longer do, and reports whether there are any.
func (s *Store) noteOutages() (isNews bool) {
	before := s.failsAlike
	s.failsAlike = outage.Witnesses(s.order)
	for _, witnesses := range []map[types.UID]model.Ref{before, s.failsAlike} {
		for uid := range witnesses {
			if before[uid] != s.failsAlike[uid] {
				s.index.Mark(uid)
				isNews = true
			}
		}
	}
	return isNews
}

// noteListing says whether every kind has been listed, and which could not be.
func (s *Store) noteListing(snapshot *Snapshot) {
	snapshot.Listed = len(s.deferred) == 0
	for _, watch := range s.planner().Listing() {
		status := s.answers[watch].Status
		snapshot.Listed = snapshot.Listed && status != model.Pending
		// Nobody misses a custom kind that they did not ask for: its pods' ReplicaSets are listed in its place.
		isMissed := !kinds.Of(watch.Kind).Optional || s.asksFor(watch.Kind)
		unseen := isMissed && (status == model.Forbidden || status == model.Failed)
		if unseen && !slices.Contains(snapshot.Unseen, watch.Kind) {
			snapshot.Unseen = append(snapshot.Unseen, watch.Kind)
		}
	}
}

func (s *Store) asksFor(kind model.Kind) bool {
	isOfKind := func(target model.Ref) bool { return target.Kind == kind }
	return s.scope.Kind == kind || slices.ContainsFunc(s.scope.Targets, isOfKind)
}

func (s *Store) mark(objects iter.Seq[types.UID]) {
	for uid := range objects {
		s.index.Mark(uid)
	}
}

// markUnlessReading is for news that cannot matter to a rollout until its pods are in, when it is judged anyway.
func (s *Store) markUnlessReading(objects iter.Seq[types.UID]) {
	for uid := range objects {
		if v := s.verdicts[uid]; v == nil || !v.Visibility.Reading() {
			s.index.Mark(uid)
		}
	}
}

func (s *Store) judgeChanged(selector labels.Selector, now time.Time) {
	changes := reordering{order: s.order}
	for uid := range s.index.TakeMarked() {
		if old, v := s.verdicts[uid], s.judge(uid, selector, now); v != old {
			changes.replace(old, v)
			s.keep(uid, v)
		}
	}
	s.order = changes.finish()
}

func (s *Store) judge(uid types.UID, selector labels.Selector, now time.Time) *model.Verdict {
	object := s.index.Object(uid)
	delete(s.deferred, uid)
	if object == nil {
		s.forget(uid)
		return nil
	}
	previous := s.verdicts[uid]
	if s.isStillReading(previous, object) {
		return previous
	}
	r := kinds.Build(object, s.index)
	if r != nil && previous == nil && s.planner().AwaitsRelatives(object) {
		s.deferred[uid] = true
		return nil
	}
	if r == nil || !s.inScope(r, selector) || !s.inAskedRelease(r) || s.index.IsPart(r) {
		return nil
	}
	r.Visibility = s.planner().Visibility(r)
	r.Memory = s.memories[uid]
	r.Neighbours = s.planner().Neighbours(r)
	r.Events, r.RemovalEvents = s.index.EventsAbout(r), s.index.RemovalEventsOf(r)
	kinds.ReadEvents(r)
	wasFailing := previous != nil && previous.State.Failing()
	// A recording may hold a log that only a detailed verdict quotes, and a report at its end could not go back for it.
	detailed := s.focus.Everything || s.focus.Names(r) || s.replay && wasFailing
	if _, sole := s.planner().SoleTarget(r.Namespace); r.Is(s.focus.Rollout) || detailed && (sole || wasFailing) {
		r.Overlaps = s.index.Overlapping(r)
	}
	v := memory.Advance(diagnose.Input{
		Rollout: r, Now: now, Answers: s, Previous: previous, Detailed: detailed, Named: s.isNamed(r),
		WithRelease: s.judgesWholeReleases() && release.NameOf(r.Kind, r.Object) != "",
		Comparison:  s.compare(r, previous, now), FailsAlike: s.failsAlike[uid],
	})
	if v.State == model.Complete && v.Comparison == nil { // or each verdict would keep an old list of all workloads
		v.Neighbours.Workloads = nil
	}
	s.memories[uid] = v.Memory
	return v
}

// isStillReading spares a row of a long list another preliminary verdict, which only the workload itself could change.
func (s *Store) isStillReading(previous *model.Verdict, workload model.Object) bool {
	if previous == nil || !previous.Visibility.Reading() || previous.Object != workload || s.isNamed(previous.Rollout) {
		return false
	}
	mayBeAPart := len(s.index.UsersOf(previous.Ref)) > 0
	return !mayBeAPart && s.planner().Visibility(previous.Rollout).Reading()
}

// isNamed is false of a rollout that is only one of a list.
func (s *Store) isNamed(r *model.Rollout) bool {
	return s.focus.Names(r) || len(s.scope.Targets) > 0 || len(s.scope.Releases) > 0
}

func (s *Store) inScope(r *model.Rollout, selector labels.Selector) bool {
	isSelected := func(kind model.Kind, object model.Object) bool {
		return selector.Matches(labels.Set(object.GetLabels())) && (s.scope.Kind == "" || s.scope.Kind == kind)
	}
	partIsSelected := func(part model.Part) bool {
		isInUse := part.Revision == nil || part.Revision.Live()
		return isInUse && isSelected(part.Kind, part.Object)
	}
	if !isSelected(r.Kind, r.Object) && !slices.ContainsFunc(r.Parts, partIsSelected) {
		return false
	}
	// A pair that was asked for by its old name is followed after that controller has gone.
	return len(s.scope.Targets) == 0 || slices.ContainsFunc(s.scope.Targets, r.Is) || s.verdicts[r.UID()] != nil
}

// keep takes nil for a rollout that is gone.
func (s *Store) keep(uid types.UID, v *model.Verdict) {
	delete(s.timeDependent, uid)
	if v == nil {
		delete(s.verdicts, uid)
		return
	}
	s.verdicts[uid] = v
	// Notes give ages, and expire.
	isSettled := v.State == model.Complete && len(v.Needs) == 0 && len(v.Notes) == 0
	if !isSettled && !v.Visibility.Reading() {
		s.timeDependent[uid] = true
	}
}
