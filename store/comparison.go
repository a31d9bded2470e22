package store

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/timeline"
	"github.com/rolltop/rolltop/store/samples"
)

// alwaysCompared is how many rollouts a wait compares however long ago they began.
const alwaysCompared = 10

// compares is true of a rollout that is open, asked for alone, or waited on. One that its logs have shown to be
// broken goes on being sampled, or the list would turn it green.
func (s *Store) compares(r *model.Rollout, previous *model.Verdict) bool {
	switch {
	case r.New == nil || !r.PodsSeen():
		return false
	case s.focus.OnlyOnce && r.New.Count(model.Serving) == 0 && r.CountOld(model.Serving) > 0:
		return false // there is nothing yet to set the old pods against
	case r.Is(s.focus.Rollout) || !samples.FailingSince(previous).IsZero():
		return true
	case s.replay && s.samples.Has(r.UID()):
		return true
	}
	return s.focus.Everything && len(s.scope.Targets) == 1 || slices.Contains(s.latest, r.UID())
}

// chooseLatest picks the rollouts that a wait compares, and marks those that join or leave them to be judged again.
// Of many, the ones that began last are the release that is waited for.
func (s *Store) chooseLatest(now time.Time) {
	var latest []types.UID
	if s.focus.Waiting {
		lastFirst := func(a, b *model.Verdict) int { return cmp.Or(b.Began().Compare(a.Began()), a.Compare(b.Ref)) }
		for _, v := range slices.SortedFunc(slices.Values(s.order), lastFirst)[:min(len(s.order), samples.MostRollouts)] {
			if len(latest) < alwaysCompared || now.Sub(v.Began()) < timeline.OneDeploy {
				latest = append(latest, v.UID())
			}
		}
	}
	for _, uid := range slices.Concat(latest, s.latest) {
		if slices.Contains(latest, uid) != slices.Contains(s.latest, uid) {
			s.index.Mark(uid)
		}
	}
	s.latest = latest
}

// compare returns nil for a rollout that is not compared.
func (s *Store) compare(r *model.Rollout, previous *model.Verdict, now time.Time) *model.Comparison {
	if !s.compares(r, previous) {
		return nil
	}
	return s.samples.Compare(samples.Input{
		Rollout: r, Previous: previous, Answers: s, Now: now,
		Watched: s.focus.Waiting || r.Is(s.focus.Rollout), Waiting: s.focus.Waiting,
	})
}
