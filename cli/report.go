package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
)

const (
	// detailPatience is how long a verdict waits for what only adds to it, such as a log on a slow node.
	detailPatience = 6 * time.Second
	// busyPatience is how long a server that is overloaded or starting gets.
	busyPatience = 10 * time.Second
	listPatience = 2 * time.Minute
)

var errSlowCluster = errors.New("the cluster has not answered in 2 minutes.\nName a single workload, or try again")

func awaitsEvents(v model.Visibility) bool { return v.Events == model.Pending }

func anyRollout(s *store.Snapshot, meets func(model.Visibility) bool) bool {
	return slices.ContainsFunc(s.Verdicts, func(v *model.Verdict) bool { return meets(v.Visibility) })
}

// firstReport waits for the first picture in which every verdict is final.
func (a *app) firstReport(r *run, withEvents bool) report.Report {
	snapshot := &store.Snapshot{}
	var podsRead time.Time
	for {
		select {
		case snapshot = <-r.Snapshots():
		case <-r.ctx.Done():
			return a.unreachable(snapshot, context.Cause(r.ctx))
		}
		link, waited := snapshot.Link, time.Since(r.began)
		reading := anyRollout(snapshot, model.Visibility.Reading)
		eventsDue := withEvents && anyRollout(snapshot, awaitsEvents)
		switch {
		case link.State == store.Stale && (!link.Passing || waited > busyPatience):
			return a.unreachable(snapshot, errors.New(link.Problem))
		case link.State != store.Live || !snapshot.Listed || reading:
			if waited > listPatience {
				return a.unreachable(snapshot, errSlowCluster)
			}
			continue
		}
		podsRead = model.Earliest(podsRead, time.Now())
		if snapshot.Final() && !eventsDue || time.Since(podsRead) > detailPatience {
			return a.withMissing(r.ctx, a.report(snapshot))
		}
	}
}

func (a *app) report(snapshot *store.Snapshot) report.Report {
	result := report.Report{Snapshot: snapshot, Verdicts: snapshot.Verdicts, Context: snapshot.CommandContext()}
	if snapshot.Playback == nil {
		result.Hints = wording.Hints{Command: a.name, Flags: a.connection.Repeat()}
	}
	return result
}

func (a *app) unreachable(snapshot *store.Snapshot, err error) report.Report {
	result := report.Report{Snapshot: snapshot}
	for _, target := range snapshot.Scope.Targets {
		result.Failures = append(result.Failures, report.Failure{Target: target, ID: diagnose.Unreachable.ID, Err: err})
	}
	if len(result.Failures) == 0 {
		result.Failures = []report.Failure{{ID: diagnose.Unreachable.ID, Err: err}}
	}
	return result
}

func (a *app) withMissing(ctx context.Context, result report.Report) report.Report {
	s := result.Snapshot
	for _, target := range s.Scope.Targets {
		if s.Find(target) == nil {
			result.Failures = append(result.Failures, missing(s, target, a.client.Missing(ctx, s, target)))
		}
	}
	for _, name := range s.Scope.Releases {
		if s.FindRelease(name) == nil {
			result.Failures = append(result.Failures, a.missingRelease(ctx, s, name))
		}
	}
	nothingNamed := len(s.Scope.Targets) == 0 && len(s.Scope.Releases) == 0
	if nothingNamed && len(s.Verdicts) == 0 {
		target := model.Ref{Namespace: s.Scope.Namespace, Kind: s.Scope.Kind}
		err := cmp.Or(a.client.Missing(ctx, s, target), whyEmpty(s.Scope))
		result.Failures = append(result.Failures, missing(s, target, err))
	}
	return result
}

func whyEmpty(scope store.Scope) error {
	switch {
	case scope.Selector != "":
		return fmt.Errorf("no rollout in %s matches %s.\n"+
			"The selector is tried on the workloads' own labels, not their pods'",
			cmp.Or(scope.Namespace, "any namespace"), scope.Selector)
	case scope.Namespace == "":
		return errors.New("there are no rollouts in any namespace.\nCheck that this is the context that you meant")
	}
	return fmt.Errorf("there are no rollouts in %s.\nChoose another namespace with -n, or all with -A", scope.Namespace)
}

func missing(s *store.Snapshot, target model.Ref, err error) report.Failure {
	// A kind that most clusters lack does not make up for all the others being unseen.
	seen := func(kind model.Kind) bool {
		return !slices.Contains(s.Unseen, kind) && (!kinds.Of(kind).Optional || kind == target.Kind)
	}
	if slices.ContainsFunc(kinds.Matching(target.Kind), seen) {
		return report.Failure{Target: target, ID: diagnose.NotFound.ID, Err: err}
	}
	return report.Failure{Target: target, ID: diagnose.Forbidden.ID, Err: err}
}
