package ui

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// A trail leads from a rollout to the workload that its cause points at, and back.
type trail struct {
	// behind are the rollouts that led here, whose screens are below this one.
	behind []model.Ref
	// sought is the workload that the scope has been changed for, until it has been read.
	sought model.Ref
	// scopeBefore is the user's own scope, if it was changed here or further along.
	scopeBefore *store.Scope
}

// goToDependency opens it over this rollout. If it is not being watched, it is asked for first.
func (s *rolloutScreen) goToDependency(f frame) reply {
	dependency, ok := s.verdict.Dependency()
	if !ok {
		return reply{notice: newNotice(model.Caution, "no cause of this rollout points at another workload")}
	}
	if v := f.Find(dependency); v != nil {
		return s.openDependency(v)
	}
	cluster, live := f.options.Feed.(Cluster)
	if !live {
		return reply{notice: newNotice(model.Caution, "the recording does not have "+dependency.String())}
	}
	s.sought = dependency
	if s.scopeBefore == nil {
		s.scopeBefore = &f.Scope
	}
	targets := slices.Concat(s.behind, []model.Ref{s.verdict.Ref, dependency})
	cluster.SetScope(store.Scope{Namespace: commonNamespace(targets), Targets: targets})
	return reply{notice: newNotice(model.Caution, "reading "+dependency.String()+"…")}
}

func commonNamespace(targets []model.Ref) string {
	if slices.ContainsFunc(targets, func(target model.Ref) bool { return target.Namespace != targets[0].Namespace }) {
		return ""
	}
	return targets[0].Namespace
}

// awaitDependency opens the workload that was sought, once a snapshot of the new scope has it.
func (s *rolloutScreen) awaitDependency(f frame) reply {
	sought := s.sought
	if !f.Listed || !slices.Contains(f.Scope.Targets, sought) {
		return reply{}
	}
	s.sought = model.Ref{}
	if v := f.Find(sought); v != nil {
		return s.openDependency(v)
	}
	return reply{notice: newNotice(model.Fails, sought.String()+" does not exist, or you may not read it")}
}

func (s *rolloutScreen) openDependency(v *model.Verdict) reply {
	next := newRolloutScreen(v)
	next.behind = append(slices.Clone(s.behind), s.verdict.Ref)
	return reply{open: next}
}
