// Package samples keeps what has been read of the logs, the metrics and the usage of pods, and compares old pods with new from it.
package samples

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/lists"
)

// MostRollouts is how many rollouts are compared at once. As many again have their samples kept, for their callers.
const MostRollouts = 40

// Kept has the samples of the rollouts that were compared last. The zero value is empty.
type Kept struct {
	// rollouts ends with the one that was used last.
	rollouts []*sampled
	// firstAnswers counts the queries that have been answered.
	firstAnswers int
	// surveys are by namespace.
	surveys map[string]survey
}

// Has reports whether any samples of a rollout are kept.
func (k *Kept) Has(rollout types.UID) bool { return k.find(rollout) != nil }

// NoteFirstAnswer says that a query has been answered for the first time, which no comparison may lag behind.
func (k *Kept) NoteFirstAnswer() { k.firstAnswers++ }

// Add takes the measurements out of an answer, and returns the rest.
func (k *Kept) Add(query model.Query, answer model.Answer) model.Answer {
	h := k.use(query.Side.Rollout)
	source := compare.Source{Revision: query.Side.Revision, PodUID: string(query.UID), Container: query.Container}
	switch {
	case answer.Sample == nil:
	case query.Source == model.EarlierLog:
		h.AddEarlier(source, *answer.Sample)
	default:
		h.AddSample(source, *answer.Sample)
	}
	for _, scrape := range answer.Scrapes {
		h.AddScrape(source, query.Endpoint.Port, scrape)
	}
	for _, reading := range answer.Readings {
		source.Container = reading.Container
		h.AddReading(source, reading)
	}
	answer.Sample, answer.Scrapes, answer.Readings = nil, nil, nil
	return answer
}

func (k *Kept) find(rollout types.UID) *sampled {
	i := slices.IndexFunc(k.rollouts, func(h *sampled) bool { return h.rollout == rollout })
	if i < 0 {
		return nil
	}
	return k.rollouts[i]
}

// use returns a rollout's samples, and drops those that were used longest ago if there are too many.
func (k *Kept) use(rollout types.UID) *sampled {
	used := cmp.Or(k.find(rollout), &sampled{rollout: rollout})
	others := slices.DeleteFunc(k.rollouts, func(h *sampled) bool { return h == used })
	k.rollouts = append(others[max(0, len(others)+1-2*MostRollouts):], used)
	return used
}

// sampled is what has been read of one rollout.
type sampled struct {
	compare.History
	rollout types.UID
	// broken has the revisions whose logs showed them to be so. It is never changed in place, since verdicts hold it.
	broken map[string]bool
	// newest is the number of the new revision, and wasBroken says whether that was broken before it became so again.
	newest    int64
	wasBroken bool
	// failingSince is when the new revision began to fail through no fault of its own, or zero. oldFailedSince is what
	// that was for the revision before.
	failingSince, oldFailedSince time.Time
	last                         result
}

// baselines returns the old revision to show, and the revision to judge against. Either may be nil. A broken one is
// never judged against, or a second bad release would look no worse than the first. After an undo, the revision that
// was undone is shown, and the restored one is judged against its own pods of before.
func (h *sampled) baselines(r *model.Rollout) (shown, sound *model.Revision) {
	if h.newest != r.New.Number {
		h.newest, h.wasBroken, h.oldFailedSince = r.New.Number, h.broken[r.New.Name], h.failingSince
	}
	seen := lists.Filter(r.Old, func(old *model.Revision) bool { return h.Has(old.Name) })
	if len(seen) == 0 {
		return nil, nil
	}
	isUndo := r.New.Reused && !h.wasBroken && seen[0] == r.Old[0] && (h.broken[seen[0].Name] || r.WentBackFrom(seen[0]))
	sound = lists.First(lists.Filter(seen, func(old *model.Revision) bool { return !h.broken[old.Name] && (!isUndo || old != seen[0]) }))
	switch {
	case isUndo && h.HasGonePods(r.New.Name):
		return seen[0], r.New
	case isUndo:
		return seen[0], sound
	}
	return cmp.Or(sound, seen[0]), sound
}

// noteBroken keeps what was last known of the new revision while it had pods to tell by.
func (h *sampled) noteBroken(r *model.Rollout, c *model.Comparison) {
	broken := map[string]bool{}
	for _, revision := range r.Revisions() {
		if h.broken[revision.Name] {
			broken[revision.Name] = true
		}
	}
	if isRevisionsFault(c.Failure) || c.Failure == nil && c.NewLogs == model.Present {
		broken[r.New.Name] = isRevisionsFault(c.Failure)
	}
	h.broken, c.Broken = broken, broken
}

func isRevisionsFault(f *compare.Failure) bool {
	return f.Strong() && f.Blame == compare.WithDeploy && !f.Untouched
}

// noteFailing leaves out a failure whose time before was not seen, since that may well be the usual.
func (h *sampled) noteFailing(f *compare.Failure) {
	switch {
	case !f.Strong() || !f.HasBaseline || isRevisionsFault(f):
		h.failingSince = time.Time{}
	case f.Blame == compare.Shared:
		h.failingSince = model.Earliest(h.oldFailedSince, f.Since)
	default:
		h.failingSince = f.Since
	}
}
