package release

import (
	"slices"

	"github.com/rolltop/rolltop/model"
)

// A memory has the release that each verdict was last in, or nil if it was in none. Releases are judged again every
// second, while nearly all verdicts stay the very same ones, and reading their objects again would be most of the work.
type memory map[*model.Verdict]*model.Release

// A Grouping is verdicts, and the releases that were made of them.
type Grouping struct {
	Verdicts []*model.Verdict
	Releases []*model.Release
}

func newMemory(previous Grouping) memory {
	m := make(memory, len(previous.Verdicts))
	for _, v := range previous.Verdicts {
		m[v] = nil
	}
	for _, r := range previous.Releases {
		for _, v := range r.Members {
			m[v] = r
		}
	}
	return m
}

// releaseOwner returns what deploys the verdict's release, if it is in one.
func (m memory) releaseOwner(v *model.Verdict) (owner model.Owner, inRelease bool) {
	switch last, seen := m[v]; {
	case last != nil:
		return last.Owner, true
	case seen:
		return model.Owner{}, false
	}
	owner = v.Owner()
	return owner, deploysReleases(owner)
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
