package store

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/release"
)

func (s *Store) addReleases(snapshot *Snapshot) {
	snapshot.Releases = s.releases
	if len(s.scope.Releases) > 0 && s.Answer(helm.Need(s.scope.Namespace).Query).Status == model.Pending {
		snapshot.Listed = false // it may be one that has no workload
	}
	isAbsent := func(name string) bool { return snapshot.FindRelease(name) == nil }
	isPending := func(need model.Need) bool { return s.Answer(need.Query).Status == model.Pending }
	if slices.ContainsFunc(s.scope.Releases, isAbsent) && slices.ContainsFunc(s.releaseNeeds, isPending) {
		snapshot.Listed = false
	}
}

func (s *Store) judgeReleases(verdicts []*model.Verdict, now time.Time) ([]*model.Release, []model.Need) {
	scope := s.scope
	selected := scope.Selector != "" || len(scope.Targets) > 1
	switch {
	case selected && len(verdicts) > 0:
		return []*model.Release{release.OfSelection(scope.Selector, scope.Namespace, verdicts)}, nil
	case !s.judgesWholeReleases():
		return nil, nil
	}
	return release.All(release.Input{
		Verdicts: verdicts, Now: now, Answers: s, Jobs: s.index.JobsIn, Namespace: scope.Namespace, Asked: scope.Releases,
		Listed: len(scope.Releases) > 0 && s.isListed(),
	})
}

func (s *Store) isListed() bool {
	var listing Snapshot
	s.noteListing(&listing)
	return listing.Listed
}

// judgesWholeReleases is false of a scope that may hold a part of a release, which must not pass for all of it.
func (s *Store) judgesWholeReleases() bool {
	return s.scope.Selector == "" && len(s.scope.Targets) == 0 && s.scope.Kind == ""
}

// wantReleases adds what the tools' own records tell. With no Helm release in sight, no Secret is asked about.
func (s *Store) wantReleases(wants map[model.Query]model.Need) {
	if len(s.scope.Releases) > 0 {
		need := helm.Need(s.scope.Namespace)
		wants[need.Query] = need
	}
	for _, need := range s.releaseNeeds {
		wants[need.Query] = need
	}
}

func (s *Store) inAskedRelease(r *model.Rollout) bool {
	return len(s.scope.Releases) == 0 || release.Holds(s.scope.Releases, r)
}

// FindRelease returns the release that release/NAME means, or nil.
func (s *Snapshot) FindRelease(name string) *model.Release {
	for _, r := range s.Releases {
		if r.IsNamed(name) {
			return r
		}
	}
	return nil
}

// ReleaseOf returns the release that a rollout is a member of, or nil.
func (s *Snapshot) ReleaseOf(v *model.Verdict) *model.Release {
	for _, r := range s.Releases {
		if slices.ContainsFunc(r.Members, func(member *model.Verdict) bool { return member.UID() == v.UID() }) {
			return r
		}
	}
	return nil
}
