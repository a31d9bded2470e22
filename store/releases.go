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
}

func (s *Store) judgeReleases(verdicts []*model.Verdict, now time.Time) []*model.Release {
	scope := s.scope
	selected := scope.Selector != "" || len(scope.Targets) > 1
	switch {
	case selected && len(verdicts) > 0:
		return []*model.Release{release.OfSelection(scope.Selector, scope.Namespace, verdicts)}
	case !s.judgesWholeReleases():
		return nil
	}
	return release.All(release.Input{
		Verdicts: verdicts, Now: now, Answers: s, Jobs: s.index.JobsIn, Namespace: scope.Namespace, Asked: scope.Releases,
	})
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
	for _, r := range s.releases {
		for _, need := range r.Needs {
			wants[need.Query] = need
		}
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
