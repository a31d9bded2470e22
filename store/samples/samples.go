// Package samples keeps what has been read of the logs and the usage of pods, and compares old pods with new from it.
package samples

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
)

// MostRollouts is how many rollouts have their samples kept.
const MostRollouts = 40

// Kept has the samples of the rollouts that were compared last. The zero value is empty.
type Kept struct {
	// rollouts ends with the one that was used last.
	rollouts []*sampled
}

// Has reports whether any samples of a rollout are kept.
func (k *Kept) Has(rollout types.UID) bool { return k.find(rollout) != nil }

// Add takes the measurements out of an answer, and returns the rest.
func (k *Kept) Add(query model.Query, answer model.Answer) model.Answer {
	h := k.use(query.Side.Rollout)
	source := compare.Source{Revision: query.Side.Revision, PodUID: string(query.UID), Container: query.Container}
	if answer.Sample != nil {
		h.AddSample(source, *answer.Sample)
	}
	for _, reading := range answer.Readings {
		source.Container = reading.Container
		h.AddReading(source, reading)
	}
	answer.Sample, answer.Readings = nil, nil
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
	k.rollouts = append(others[max(0, len(others)+1-MostRollouts):], used)
	return used
}

// sampled is what has been read of one rollout.
type sampled struct {
	compare.History
	rollout types.UID
	// broken has the revisions whose logs showed them to be so. It is never changed in place, since verdicts hold it.
	broken map[string]bool
}

// baseline returns the latest old revision that has been sampled. It passes over one that was itself broken, or a
// second bad release would look no worse than the first.
func (h *sampled) baseline(r *model.Rollout) (fallback *model.Revision) {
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
func (h *sampled) noteBroken(r *model.Rollout, c *model.Comparison) {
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
