package history

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/timeline"
)

// A Memo spares one log the work that the one before did for the verdicts that have not changed since.
// The zero value is empty.
type Memo struct{ known map[*model.Verdict]*traces }

// traces are what one workload adds to a log.
type traces struct {
	entries []Entry
	uses    []podspec.ConfigUse
}

// keepOnly works out the traces of verdicts that are new, and forgets those of any that are not among them.
func (m *Memo) keepOnly(verdicts []*model.Verdict) {
	known := make(map[*model.Verdict]*traces, len(verdicts))
	for _, v := range verdicts {
		known[v] = m.known[v]
		if known[v] == nil {
			known[v] = tracesOf(v)
		}
	}
	m.known = known
}

func tracesOf(v *model.Verdict) *traces {
	if v.Visibility.Revisions == model.Pending {
		return &traces{}
	}
	entries := Templates(v)
	for _, c := range slices.Concat(timeline.Scalings(v.Rollout), timeline.Pauses(v.Rollout)) {
		entries = append(entries, entryOf(v, c))
	}
	for i, e := range entries {
		entries[i].When = e.Shifted(v.ClockShift)
	}
	return &traces{entries: entries, uses: usesOf(v)}
}
