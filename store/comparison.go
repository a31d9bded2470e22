package store

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/store/samples"
)

// Bounds on what is sampled. docs/reference/checks.md gives them in words.
const (
	// alwaysCompared is how many rollouts that were asked for are compared however long ago they began.
	alwaysCompared = 10
	// A list shares podsInAList among rolloutsInAList at most. A wait shares podsInAWait.
	rolloutsInAList, podsInAList, podsInAWait = 20, 64, 160
	// With more than hurriedUpTo rollouts, a list reads them less often.
	hurriedUpTo = 8
	// A list chooses only so often, since that goes through all of its rollouts.
	chooseEvery = 2 * time.Second
)

// compared says which rollouts are sampled, besides one that is open.
type compared struct {
	rollouts []types.UID
	// deploys has the recent ones of each member's release.
	deploys map[types.UID][]compare.Deploy
	chosen  time.Time
}

// compares is true of one that has been shown to be broken for as long as it is, or the list would turn it green.
func (s *Store) compares(r *model.Rollout, previous *model.Verdict) bool {
	switch {
	case r.New == nil || !r.PodsSeen():
		return false
	case s.focus.OnlyOnce && r.New.Count(model.Serving) == 0 && r.CountOld(model.Serving) > 0:
		return false // there is nothing yet to set the old pods against
	case r.Is(s.focus.Rollout) || previous != nil && previous.Comparison != nil && previous.Comparison.Failure.Strong():
		return true
	case s.replay && s.samples.Has(r.UID()):
		return true
	}
	return s.focus.Everything && len(s.scope.Targets) == 1 || slices.Contains(s.compared.rollouts, r.UID())
}

// chooseCompared picks the rollouts that were deployed last. It marks those for which anything has changed, and
// reports whether there are any.
func (s *Store) chooseCompared(now time.Time) (isNews bool) {
	isList := !s.focus.Everything && !s.focus.Waiting
	if isList && !s.replay && (now.Sub(s.compared.chosen).Abs() < chooseEvery || !s.arePodsRead() || !s.isListed()) {
		return false
	}
	before := s.compared
	s.compared = compared{deploys: s.recentDeploys(now), chosen: now}
	if !s.replay { // it has the samples of those that were chosen then
		s.compared.rollouts = s.deployedLast(now)
	}
	for _, uid := range slices.Concat(before.rollouts, s.compared.rollouts, slices.Collect(maps.Keys(s.timeDependent))) {
		hasMoved := slices.Contains(before.rollouts, uid) != slices.Contains(s.compared.rollouts, uid)
		if hasMoved || !lists.First(before.deploys[uid]).Began.Equal(lists.First(s.compared.deploys[uid]).Began) {
			s.index.Mark(uid)
			isNews = true
		}
	}
	return isNews
}

// arePodsRead keeps a long list's samples from queueing ahead of its pods.
func (s *Store) arePodsRead() bool {
	return !slices.ContainsFunc(s.order, func(v *model.Verdict) bool { return v.Visibility.Reading() })
}

func (s *Store) recentDeploys(now time.Time) map[types.UID][]compare.Deploy {
	byMember := map[types.UID][]compare.Deploy{}
	for _, r := range s.releases {
		if deploys := samples.RecentDeploys(r, now); len(deploys) > 0 {
			for _, v := range r.Members {
				byMember[v.UID()] = deploys
			}
		}
	}
	return byMember
}

// deployedLast has those that roll out or have changed of late, and then the other members of their releases.
func (s *Store) deployedLast(now time.Time) (chosen []types.UID) {
	type candidate struct {
		*model.Verdict
		began    time.Time
		isRecent bool
	}
	isAskedFor := s.focus.Waiting || len(s.scope.Targets)+len(s.scope.Releases) > 0
	var all []candidate
	for _, v := range s.order {
		c := candidate{Verdict: v, began: v.Began()}
		_, isOfRecentDeploy := s.compared.deploys[v.UID()]
		c.isRecent = now.Sub(c.began) < samples.Recent || isOfRecentDeploy || v.State == model.Progressing && len(v.Old) > 0
		if (c.isRecent || isAskedFor) && (v.Wanted > 0 || s.focus.Everything) {
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b candidate) int { return cmp.Or(b.began.Compare(a.began), a.Compare(b.Ref)) })
	most := rolloutsInAList
	if s.focus.Waiting {
		most = samples.MostRollouts
	}
	for _, c := range all {
		if len(chosen) < most && (c.isRecent || len(chosen) < alwaysCompared) {
			chosen = append(chosen, c.UID())
		}
	}
	return chosen
}

// compare returns nil for a rollout that is not compared.
func (s *Store) compare(r *model.Rollout, previous *model.Verdict, now time.Time) *model.Comparison {
	if !s.compares(r, previous) {
		return nil
	}
	in := samples.Input{
		Rollout: r, Previous: previous, Answers: s, Now: now, Deploys: s.compared.deploys[r.UID()], Waiting: s.focus.Waiting,
		Pods: samples.MostPods, WithUsage: s.focus.Waiting || r.Is(s.focus.Rollout) || s.replay || s.focus.Everything && r.CountOld(model.Serving) > 0,
		Neighbour: func(uid types.UID, ask func(model.Need) model.Answer) *model.Rollout { return s.neighbour(r, uid, ask) },
	}
	sharing, pods := max(1, len(s.compared.rollouts)), podsInAList
	if s.focus.Waiting {
		pods = podsInAWait
	}
	if !r.Is(s.focus.Rollout) {
		in.Pods = min(max(pods/sharing, samples.FewestPods), samples.MostPods)
		in.Unhurried = !s.focus.Waiting && sharing > hurriedUpTo
	}
	return s.samples.Compare(in)
}

// neighbour builds another workload with its pods. Where the scope's watches leave those out, it asks for them.
func (s *Store) neighbour(r *model.Rollout, uid types.UID, ask func(model.Need) model.Answer) *model.Rollout {
	object := s.index.Object(uid)
	if object == nil {
		return nil
	}
	other := kinds.Build(object, s.index)
	if other == nil || len(r.Neighbours.WorkloadNeeds) == 0 {
		return other
	}
	var parts kinds.Parts
	for _, kind := range []model.Kind{model.PodKind, kinds.Of(other.Kind).Revisions} {
		if kind != "" {
			query := model.Query{Source: model.ObjectWatch, Ref: r.Beside(kind, ""), Labels: other.Selector}
			parts = append(parts, ask(model.Need{Query: query}).Objects...)
		}
	}
	return kinds.Build(object, parts)
}

// markReading marks the verdicts whose comparison waits for an answer.
func (s *Store) markReading() {
	for uid := range s.timeDependent {
		if c := s.verdicts[uid].Comparison; c != nil && c.Reading {
			s.index.Mark(uid)
		}
	}
}
