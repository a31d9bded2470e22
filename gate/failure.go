package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/problem"
	"github.com/rolltop/rolltop/store"
)

// A Failure says why something could not be seen.
type Failure struct {
	// Target has no name if the failure is not about one workload.
	Target model.Ref
	ID     model.CauseID
	Err    error
}

// Unreachable is the last word on a cluster that gave no whole answer: no verdicts, and a failure for each target.
func Unreachable(last *store.Snapshot, err error) Cluster {
	empty := *last
	empty.Verdicts, empty.Releases = nil, nil
	c := Cluster{Snapshot: &empty, State: model.Unknown}
	for _, target := range last.Scope.Targets {
		c.Failures = append(c.Failures, Failure{Target: target, ID: diagnose.Unreachable.ID, Err: err})
	}
	if len(c.Failures) == 0 {
		c.Failures = []Failure{{ID: diagnose.Unreachable.ID, Err: err}}
	}
	return c
}

// An absence is something that was asked for and that a snapshot lacks: a workload, a release, or any rollout at all.
type absence struct {
	target  model.Ref
	release string
}

func absences(s *store.Snapshot) (absent []absence) {
	scope := s.Scope
	for _, target := range scope.Targets {
		if s.Find(target) == nil {
			absent = append(absent, absence{target: target})
		}
	}
	for _, name := range scope.Releases {
		if s.FindRelease(name) == nil {
			absent = append(absent, absence{target: model.Ref{Namespace: scope.Namespace}, release: name})
		}
	}
	if len(scope.Targets)+len(scope.Releases)+len(s.Verdicts) == 0 {
		absent = append(absent, absence{target: model.Ref{Namespace: scope.Namespace, Kind: scope.Kind}})
	}
	return absent
}

func (a absence) mayBeCreated(s *store.Snapshot) bool {
	return causeOfAbsence(s, a.target) == diagnose.NotFound.ID
}

// brief is for the log of a wait. The whole reason costs requests, so it is found only at the end.
func (a absence) brief() string {
	switch {
	case a.release != "":
		return "release/" + a.release + " cannot be found"
	case a.target.Name != "":
		return a.target.String() + " cannot be found"
	}
	return "no rollout can be found"
}

func (a absence) explain(ctx context.Context, feed Feed, s *store.Snapshot) Failure {
	failure := Failure{Target: a.target, ID: causeOfAbsence(s, a.target)}
	if a.release != "" {
		failure.Err = feed.MissingRelease(ctx, s, a.release)
	} else if failure.Err = feed.Missing(ctx, s, a.target); failure.Err == nil {
		failure.Err = whyEmpty(s.Scope)
	}
	return failure
}

func causeOfAbsence(s *store.Snapshot, target model.Ref) model.CauseID {
	// A kind that most clusters lack does not make up for all the others being unseen.
	seen := func(kind model.Kind) bool {
		return !slices.Contains(s.Unseen, kind) && (!kinds.Of(kind).Optional || kind == target.Kind)
	}
	if slices.ContainsFunc(kinds.Matching(target.Kind), seen) {
		return diagnose.NotFound.ID
	}
	return diagnose.Forbidden.ID
}

func whyEmpty(scope store.Scope) error {
	switch {
	case scope.Selector != "":
		return problem.New("no rollout in %s matches %s", cmp.Or(scope.Namespace, "any namespace"), scope.Selector).
			Next("The selector is tried on the workloads' own labels, not their pods'")
	case scope.Namespace == "":
		return problem.New("there are no rollouts in any namespace").Next("Check that this is the context that you meant")
	}
	return problem.New("there are no rollouts in %s", scope.Namespace).
		Next("Choose another namespace with -n, or all with -A")
}

// vanished is the failure of a rollout that went during a wait.
func vanished(s *store.Snapshot, ref model.Ref) Failure {
	err := problem.New("%s went before it had finished", ref).
		Next("It was deleted, or is no longer among those that you selected")
	if slices.Contains(s.Unseen, ref.Kind) {
		err = problem.New("%s can no longer be seen", ref).Next("Check that you may still list its kind")
	}
	return Failure{Target: ref, ID: causeOfAbsence(s, ref), Err: err}
}
