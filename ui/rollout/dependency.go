package rollout

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui/screen"
)

// A dependencyPath leads from a rollout to the workload that its cause points at, and back.
type dependencyPath struct {
	// cameFrom are the rollouts that led here, whose screens are below this one.
	cameFrom []model.Ref
	// awaited is the workload that the scope has been changed for, until it has been read.
	awaited model.Ref
	// scopeBefore is the user's own scope, if it was changed here or further along.
	scopeBefore *store.Scope
}

// goToDependency opens it over this rollout. If it is not being watched, it is asked for first.
func (s *rolloutScreen) goToDependency(f screen.Frame) screen.Reply {
	dependency, ok := s.verdict.Dependency()
	if !ok {
		return screen.Reply{Notice: screen.NewNotice(model.Caution, "no cause of this rollout points at another workload")}
	}
	if v := f.Find(dependency); v != nil {
		return s.openDependency(v)
	}
	cluster, live := f.Options.Feed.(screen.ScopeSetter)
	if !live {
		return screen.Reply{Notice: screen.NewNotice(model.Caution, "the recording does not have "+dependency.String())}
	}
	s.awaited = dependency
	if s.scopeBefore == nil {
		s.scopeBefore = &f.Scope
	}
	targets := slices.Concat(s.cameFrom, []model.Ref{s.verdict.Ref, dependency})
	cluster.SetScope(store.Scope{Namespace: commonNamespace(targets), Targets: targets})
	return screen.Reply{Notice: screen.NewNotice(model.Caution, "reading "+dependency.String()+"…")}
}

func commonNamespace(targets []model.Ref) string {
	if slices.ContainsFunc(targets, func(target model.Ref) bool { return target.Namespace != targets[0].Namespace }) {
		return ""
	}
	return targets[0].Namespace
}

// awaitDependency opens the workload that was asked for, once a snapshot of the new scope has it.
func (s *rolloutScreen) awaitDependency(f screen.Frame) screen.Reply {
	awaited := s.awaited
	if !f.Listed || !slices.Contains(f.Scope.Targets, awaited) {
		return screen.Reply{}
	}
	s.awaited = model.Ref{}
	if v := f.Find(awaited); v != nil {
		return s.openDependency(v)
	}
	return screen.Reply{Notice: screen.NewNotice(model.Fails, awaited.String()+" does not exist, or you may not read it")}
}

func (s *rolloutScreen) openDependency(v *model.Verdict) screen.Reply {
	next := &rolloutScreen{}
	next.show(v)
	next.cameFrom = append(slices.Clone(s.cameFrom), s.verdict.Ref)
	return screen.Reply{Open: next}
}
