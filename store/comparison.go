package store

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/mask"
)

const (
	// MostCompared is how many rollouts can be compared at once.
	MostCompared = 10
	// sampledRevisions is the new one and the two latest old ones that have pods.
	sampledRevisions = 3
)

// A history is what has been sampled of a rollout.
type history struct {
	compare.History
	rollout types.UID
	// broken is never changed in place, since verdicts hold it.
	broken map[string]bool
}

// baseline returns the latest old revision that has been sampled. It passes over one that was itself broken, or a
// second bad release would look no worse than the first.
func (h *history) baseline(r *model.Rollout) (fallback *model.Revision) {
	for _, old := range r.Old {
		if h.Has(old.Name) && !h.broken[old.Name] {
			return old
		}
		if h.Has(old.Name) {
			fallback = cmp.Or(fallback, old)
		}
	}
	return fallback
}

// noteBroken keeps what was last known of the new revision while it had pods to tell by.
func (h *history) noteBroken(r *model.Rollout, c *model.Comparison) {
	broken := map[string]bool{}
	for _, revision := range r.Revisions() {
		if h.broken[revision.Name] {
			broken[revision.Name] = true
		}
	}
	if c.Failure.Strong() || c.Failure == nil && c.Logs == model.Present {
		broken[r.New.Name] = c.Failure.Strong()
	}
	h.broken, c.Broken = broken, broken
}

func (s *Store) findHistory(rollout types.UID) *history {
	i := slices.IndexFunc(s.histories, func(h *history) bool { return h.rollout == rollout })
	if i < 0 {
		return nil
	}
	return s.histories[i]
}

// useHistory returns a rollout's history, and drops the one that was used longest ago if there are too many.
func (s *Store) useHistory(rollout types.UID) *history {
	used := cmp.Or(s.findHistory(rollout), &history{rollout: rollout})
	others := slices.DeleteFunc(s.histories, func(h *history) bool { return h == used })
	s.histories = append(others[max(0, len(others)+1-MostCompared):], used)
	return used
}

// MaskLog hides credentials in lines that are to be counted or merged before they come to the store.
func (s *Store) MaskLog(namespace string, lines []string) []string {
	return mask.Strings(new(mask.Log).Mask(mask.RawLines(lines...), s.masker.knownIn(namespace)))
}

// addToHistory takes the measurements out of an answer, and returns the rest.
func (s *Store) addToHistory(query model.Query, answer model.Answer) model.Answer {
	h := s.useHistory(query.Side.Rollout)
	source := compare.Source{Revision: query.Side.Revision, PodUID: string(query.UID), Container: query.Container}
	if answer.Sample != nil {
		h.AddSample(source, *answer.Sample)
	}
	for _, reading := range answer.Readings {
		source.Container = reading.Container
		h.AddReading(source, reading)
	}
	answer.Sample, answer.Readings = nil, nil
	s.index.dirty[query.Side.Rollout] = true
	return answer
}

// compares is true of a rollout that is open, asked for alone, or waited on. One that its logs have shown to be
// broken goes on being sampled, or the list would turn it green.
func (s *Store) compares(r *model.Rollout, previous *model.Verdict) bool {
	switch {
	case r.New == nil || !r.PodsSeen():
		return false
	case s.focus.OneLook && r.New.Count(model.Serving) == 0 && r.CountOld(model.Serving) > 0:
		return false // there is nothing yet to set the old pods against
	case r.Is(s.focus.Rollout) || !failingSince(previous).IsZero():
		return true
	case s.replay && s.findHistory(r.UID()) != nil:
		return true
	}
	return s.focus.Everything && len(s.scope.Targets) == 1 || slices.Contains(s.latest, r.UID())
}

// chooseLatest picks the rollouts that a wait compares, and marks those that join or leave them to be judged again.
// Of many, the ones that began last are the release that is waited for.
func (s *Store) chooseLatest() {
	var latest []types.UID
	if s.focus.Waiting {
		lastFirst := func(a, b *model.Verdict) int { return cmp.Or(b.Began().Compare(a.Began()), a.Compare(b.Ref)) }
		for _, v := range slices.SortedFunc(slices.Values(s.order), lastFirst)[:min(len(s.order), MostCompared)] {
			latest = append(latest, v.UID())
		}
	}
	for _, uid := range slices.Concat(latest, s.latest) {
		if slices.Contains(latest, uid) != slices.Contains(s.latest, uid) {
			s.index.dirty[uid] = true
		}
	}
	s.latest = latest
}

func failingSince(v *model.Verdict) time.Time {
	if v == nil || v.Comparison == nil || !v.Comparison.Failure.Strong() {
		return time.Time{}
	}
	return v.Comparison.Failure.Since
}

// compare returns nil for a rollout that is not compared.
func (s *Store) compare(r *model.Rollout, previous *model.Verdict, now time.Time) *model.Comparison {
	if !s.compares(r, previous) {
		return nil
	}
	var observed []compare.Revision
	var needs []model.Need
	for _, revision := range r.Revisions() {
		pods := r.SampledPods(revision)
		if len(pods) > 0 && len(observed) < sampledRevisions {
			observed = append(observed, observe(revision, pods))
			needs = append(needs, sampleNeeds(r, revision, pods)...)
		}
	}
	h := s.useHistory(r.UID())
	h.Observe(observed)
	watched := s.focus.Waiting || r.Is(s.focus.Rollout)
	if !watched && len(observed) == 1 && h.baseline(r) == nil {
		needs = slices.DeleteFunc(needs, func(need model.Need) bool { return need.Source == model.PodUsage })
		for i := range needs {
			needs[i].Version = model.Glance
		}
	}

	comparison := &model.Comparison{
		Logs: s.statusOf(needs, model.LogSample), Metrics: s.statusOf(needs, model.PodUsage), Needs: needs,
		ReliedOn: s.focus.Waiting,
	}
	in := compare.Input{New: r.New.Name, Now: now}
	if old := h.baseline(r); old != nil {
		comparison.OldRevision, in.Old = old, old.Name
	}
	if previous != nil && previous.New != nil && previous.New.Name == r.New.Name && in.Old != "" {
		in.FailingSince = failingSince(previous)
	}
	comparison.Comparison = h.Compare(in)
	h.noteBroken(r, comparison)
	return comparison
}

func observe(revision *model.Revision, sampled []*model.Pod) compare.Revision {
	observed := compare.Revision{Name: revision.Name, Pods: int(revision.Count((*model.Pod).Active))}
	for _, pod := range revision.Pods {
		observed.Restarts += int(pod.Restarts())
	}
	for _, pod := range sampled {
		p := compare.Pod{
			UID: string(pod.UID), Name: pod.Name, Left: pod.DeletionAsked(), MemoryLimits: map[string]int64{},
		}
		if pod.Ready {
			p.Started = pod.ReadyChanged
		}
		for _, c := range pod.SampledContainers() {
			p.Started = model.Latest(p.Started, c.State.Running.StartedAt.Time)
			p.MemoryLimits[c.Name] = c.Limit.Memory
		}
		observed.Sampled = append(observed.Sampled, p)
	}
	return observed
}

func sampleNeeds(r *model.Rollout, revision *model.Revision, pods []*model.Pod) (needs []model.Need) {
	for _, pod := range pods {
		query := model.Query{
			Source: model.PodUsage, Ref: model.Ref{Kind: model.PodKind, Namespace: r.Namespace, Name: pod.Name},
			UID: pod.UID, Side: model.Side{Rollout: r.UID(), Revision: revision.Name},
		}
		needs = append(needs, model.Need{Query: query})
		for _, c := range pod.SampledContainers() {
			query.Source, query.Container = model.LogSample, c.Name
			needs = append(needs, model.Need{Query: query, Started: c.State.Running.StartedAt.UTC()})
		}
	}
	return needs
}

// statusOf sums up what came of the needs of one source.
func (s *Store) statusOf(needs []model.Need, source model.Source) model.Status {
	var statuses []model.Status
	for _, need := range needs {
		if need.Source == source {
			statuses = append(statuses, s.Answer(need.Query).Status)
		}
	}
	mostTellingFirst := []model.Status{
		model.Pending, model.Present, model.LeftOut, model.Forbidden, model.NotRecorded, model.Failed,
	}
	for _, status := range mostTellingFirst {
		if slices.Contains(statuses, status) {
			return status
		}
	}
	return model.Absent
}
