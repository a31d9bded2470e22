package release

import (
	"slices"

	"github.com/rolltop/rolltop/model"
)

// A memory has the release that each verdict was last in. Releases are judged again every second, while nearly all
// verdicts stay the very same ones, and reading their objects again would be most of the work.
type memory map[*model.Verdict]*model.Release

func newMemory(previous []*model.Release) memory {
	members := 0
	for _, r := range previous {
		members += len(r.Members)
	}
	m := make(memory, members)
	for _, r := range previous {
		for _, v := range r.Members {
			m[v] = r
		}
	}
	return m
}

func (m memory) ownerOf(v *model.Verdict) model.Owner {
	if last := m[v]; last != nil {
		return last.Owner
	}
	return v.Owner()
}

func (m memory) helmOf(first *model.Verdict) model.Owner {
	if last := m[first]; last != nil && last.Members[0] == first {
		return last.Helm
	}
	return helmOf(first.Rollout)
}

func (m memory) changed(r *model.Release) []*model.Verdict {
	if len(r.Members) > 0 {
		last := m[r.Members[0]]
		if last != nil && slices.Equal(last.Members, r.Members) && slices.Equal(last.History, r.History) {
			return last.Changed
		}
	}
	return changed(r)
}
