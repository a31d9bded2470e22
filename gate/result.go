package gate

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/problem"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

// An ExitCode is what the process ends with. Scripts rely on these. 2 is for wrong usage, which no wait decides.
type ExitCode int

// The exit codes.
const (
	ExitOK      ExitCode = 0
	ExitFailing ExitCode = 1
	ExitPending ExitCode = 3
	ExitUnknown ExitCode = 4
)

// A Result is how a wait ended.
type Result struct {
	// Clusters are in the order of the feeds.
	Clusters []Cluster
	// Err is set, and Clusters is empty, if the wait was interrupted or another revision is rolling out.
	Err  error
	code ExitCode
}

// A Cluster is the last word on one cluster.
type Cluster struct {
	// Snapshot is the last one. Each rollout that differs from its manifest has a note of that.
	Snapshot *store.Snapshot
	Failures []Failure
	// State is the most urgent in the cluster. What could not be seen is unknown, and an unfinished wait progressing.
	State model.State
	// Followed says that its rollouts were waited for, and Failed that a failure then lasted long enough to count.
	Followed, Failed bool
	// Refusal says why it fails where the verdicts need not, as when the deploy was rolled back. It may be nil.
	Refusal error
	// Untouched are the rollouts that had finished before the wait, and stayed complete.
	Untouched []model.Ref
	// Whole is Snapshot with the rollouts that Run has left out.
	Whole *store.Snapshot
	// Awaited is the deploy that was followed, and nil if none was.
	Awaited *advice.Awaited
}

// ExitCode is the first of failing, unknown, pending and OK that applies to any cluster.
func (r Result) ExitCode() ExitCode { return r.code }

// State is the most urgent of the clusters' states.
func (r Result) State() model.State {
	if r.Err != nil {
		return model.Unknown
	}
	state := model.Complete
	for _, c := range r.Clusters {
		state = moreUrgent(state, c.State)
	}
	return state
}

// Problems says once why each thing could not be seen.
func (c Cluster) Problems() (problems []error) {
	for _, failure := range c.Failures {
		same := func(told error) bool { return told.Error() == failure.Err.Error() }
		if !slices.ContainsFunc(problems, same) {
			problems = append(problems, failure.Err)
		}
	}
	// What may not be listed could be anything.
	if s := c.Snapshot; len(s.Unseen) > 0 && len(s.Scope.Targets) == 0 && len(problems) == 0 {
		return []error{problem.New("some kinds are unseen, as you may not list them: %v", s.Unseen)}
	}
	return problems
}

// Recorded judges clusters as they were at the end of a recording. Each has only its Snapshot and Failures set.
func Recorded(clusters []Cluster, options Options) Result {
	endings := make([]ending, len(clusters))
	for i, c := range clusters {
		endings[i] = judge(c, settled, options)
	}
	return resultOf(endings)
}

// An ending is a cluster's last word, and the state that the exit code goes by.
type ending struct {
	Cluster
	counted model.State
}

func conclude(ctx context.Context, clusters []*watchedCluster) Result {
	for _, c := range clusters {
		if err := otherRevision(c.snapshot, c.options.Revision); err != nil {
			return Result{Err: err, code: ExitFailing}
		}
	}
	endings := make([]ending, len(clusters))
	var explainers sync.WaitGroup
	for i, c := range clusters {
		explainers.Go(func() { endings[i] = judge(c.lastWord(ctx), c.outcome, c.options) })
	}
	explainers.Wait()
	return resultOf(endings)
}

func otherRevision(s *store.Snapshot, revision int64) error {
	for _, v := range s.Verdicts {
		if revision != 0 && v.Observed && v.New != nil && v.New.Number != revision {
			return problem.New("%s is on %s, not revision %d", v.Ref, v.New.Label(), revision).
				Next("Another rollout has replaced that one, or it never began")
		}
	}
	return nil
}

func (c *watchedCluster) lastWord(ctx context.Context) Cluster {
	switch {
	case c.unreachable != nil:
		return Unreachable(c.snapshot, c.unreachable)
	case !c.answered && !hasPods(c.snapshot):
		return Unreachable(c.snapshot, errNoAnswerYet)
	}
	last := Cluster{Snapshot: c.snapshot, Failures: c.failures(ctx)}
	if c.tracker == nil {
		return last
	}
	if err := c.tracker.commit.whyUnknowable(c.snapshot); err != nil {
		last.Failures = append(last.Failures, Failure{Err: err})
	}
	last.Snapshot = c.tracker.noted(c.snapshot)
	last.Followed, last.Awaited, last.Refusal, last.Whole = true, &c.tracker.awaited, c.tracker.replaced, cmp.Or(c.whole, c.snapshot)
	for _, v := range c.snapshot.Verdicts {
		if c.tracker.isUntouched(v) {
			last.Untouched = append(last.Untouched, v.Ref)
		}
	}
	if c.deploy != nil {
		last.Refusal = cmp.Or(last.Refusal, c.deploy.refusal(last.Whole))
	}
	return last
}

func (c *watchedCluster) failures(ctx context.Context) (failures []Failure) {
	s := c.snapshot
	switch {
	case s.Link.Hopeless:
		return []Failure{{ID: diagnose.Unreachable.ID, Err: problem.Parse(s.Link.Problem)}}
	case c.outcome == unsettled && (c.answered || c.options.Match): // what is absent may yet come
		return nil
	case c.deploy != nil && c.deploy.failure != nil: // that is why it is absent
		return nil
	}
	if c.tracker != nil && len(s.Scope.Targets) == 0 { // a target that has gone is among the absences
		for _, ref := range c.tracker.vanished(s) {
			failures = append(failures, vanished(s, ref))
		}
	}
	if len(failures) > 0 {
		return failures
	}
	for _, a := range absences(s) {
		failures = append(failures, a.explain(ctx, c.feed, s))
	}
	return failures
}

// judge gives a cluster its state.
func judge(c Cluster, reached outcome, options Options) ending {
	s := c.Snapshot
	counted := mostUrgentIn(s, options.Aborted)
	mayPass := (counted == model.Complete || counted == model.Held) && reached == settled && options.Until != Seen && len(c.Failures) == 0
	if provisional := provisionalPasses(s); mayPass && counted == model.Complete && len(provisional) > 0 {
		err := problem.New("%s may not be complete: something that could change that is still being read",
			text.List(provisional, 3)).Next("Try again")
		c.Failures = []Failure{{Err: err}}
	} else if err := unread(s, options); mayPass && err != nil {
		c.Failures = []Failure{{Err: err}}
	}
	least := model.Complete // what the way in which the wait ended adds to the verdicts
	switch {
	case (reached == failed || c.Refusal != nil) && !counted.Failing(): // such as a deploy that was rolled back
		least = model.Stuck
	case len(c.Problems()) > 0 || s.Link.State == store.Stale:
		least = model.Unknown
	case reached == unsettled || options.Match && !options.Manifests.allHeld(s):
		least = model.Progressing
	}
	if reached == unsettled && counted.Failing() && c.Refusal == nil { // it has not lasted for FailAfter, and may yet heal
		counted = model.Progressing
	}
	c.State = moreUrgent(mostUrgentIn(s, nil), least)
	c.Failed = reached == failed
	if options.Strict && moreUrgent(counted, least) == model.Complete {
		if c.Refusal = unverified(c); c.Refusal != nil {
			counted = model.Stuck
		}
	}
	c.Snapshot = options.Manifests.noted(s)
	return ending{c, moreUrgent(counted, least)}
}

func resultOf(endings []ending) (result Result) {
	counted := model.Complete
	for _, e := range endings {
		result.Clusters = append(result.Clusters, e.Cluster)
		counted = moreUrgent(counted, e.counted)
	}
	switch {
	case counted.Failing():
		result.code = ExitFailing
	case counted == model.Unknown:
		result.code = ExitUnknown
	case counted != model.Complete:
		result.code = ExitPending
	}
	return result
}

// mostUrgentIn passes over the rollouts that were to be aborted, and are.
func mostUrgentIn(s *store.Snapshot, aborted []model.Ref) model.State {
	state := model.Complete
	for _, v := range s.Verdicts {
		if !isAbortedAsMeant(v, aborted) {
			state = moreUrgent(state, v.State)
		}
	}
	for _, release := range s.Releases {
		state = moreUrgent(state, release.ToolState)
	}
	return state
}

func moreUrgent(a, b model.State) model.State {
	return model.States[min(slices.Index(model.States, a), slices.Index(model.States, b))]
}

// provisionalPasses names what is complete only as far as it has been read.
func provisionalPasses(s *store.Snapshot) (names []string) {
	for _, v := range s.Verdicts {
		if v.State == model.Complete && v.Provisional {
			names = append(names, v.String())
		}
	}
	for _, release := range s.Releases {
		if release.Provisional && len(s.Scope.Releases) > 0 {
			names = append(names, release.Target())
		}
	}
	return names
}
