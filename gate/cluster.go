package gate

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/problem"
	"github.com/rolltop/rolltop/model/timeline"
	"github.com/rolltop/rolltop/store"
)

const (
	// detailPatience is how long a verdict waits for what only adds to it, such as a log on a slow node.
	detailPatience = 6 * time.Second
	// finalPatience is how long a verdict that would pass may stay provisional. After that it counts as unknown.
	finalPatience = 30 * time.Second
	// busyPatience is how long a server that is overloaded or starting gets.
	busyPatience = 10 * time.Second
	// listPatience is how long the workloads and their pods may take to be listed.
	listPatience = 2 * time.Minute
)

var (
	errSlowCluster = problem.New("the cluster has not answered in 2 minutes").
			Next("Name a single workload, or try again")
	errNoAnswerYet = problem.New("the cluster had not answered in time").Next("Try again with a longer --timeout")
)

// An outcome is how far a wait has come. The greatest of its parts' outcomes is that of the whole.
type outcome int

const (
	settled outcome = iota
	unsettled
	failed
)

// A watchedCluster is what a wait knows of one cluster.
type watchedCluster struct {
	feed    Feed
	options Options
	// hasPeers says that the wait covers other clusters too.
	hasPeers bool
	began    time.Time
	// podsRead is when a snapshot first had every workload and pod.
	podsRead time.Time

	snapshot *store.Snapshot
	// answered says that snapshot is the cluster's own word, or that unreachable says why there is none.
	answered    bool
	unreachable error
	// tracker is nil unless the rollouts are being followed to their end.
	tracker *tracker
	outcome outcome
	// freshAt is when the cluster was last known to have been listed. relistAsked is zero unless that is awaited again.
	freshAt, relistAsked time.Time
	wasRelisted          bool

	// deploy is nil unless the wait runs a command. whole is then the snapshot with the rollouts that are left out too.
	deploy *deploy
	whole  *store.Snapshot
}

func watchEach(feeds []Feed, options Options) (clusters []*watchedCluster) {
	for _, feed := range feeds {
		clusters = append(clusters, &watchedCluster{
			feed: feed, options: options, hasPeers: len(feeds) > 1, began: time.Now(), snapshot: feed.Initial(), outcome: unsettled,
		})
	}
	return clusters
}

func (c *watchedCluster) say(now time.Time, words string) {
	c.options.tell(Progress{Time: now, Context: c.snapshot.Context, Text: words})
}

func (c *watchedCluster) take(s *store.Snapshot) {
	if !c.relistAsked.IsZero() && !s.ListedAt.Before(c.relistAsked) {
		c.freshAt, c.relistAsked = time.Now(), time.Time{}
	}
	switch {
	case !c.answered:
		c.look(s)
	case c.tracker == nil || c.outcome == failed:
	case c.deploy != nil:
		c.outcome = c.stepDeploy(s)
	case c.options.followsAction:
		c.snapshot = withoutDeliveries(s)
		c.outcome = c.tracker.step(c.snapshot)
	default:
		c.snapshot, c.outcome = s, c.tracker.step(s)
	}
}

// refresh reports whether the cluster has been listed lately, and has it listed if it has not. For a cluster among
// several, a list at any time since it settled will do, or the slowest would make the others stale for ever.
func (c *watchedCluster) refresh() bool {
	isFresh := time.Since(model.Latest(c.freshAt, c.snapshot.ListedAt)) < freshFor || c.hasPeers && c.wasRelisted && c.relistAsked.IsZero()
	if c.tracker == nil || c.snapshot.Link.State != store.Live || isFresh {
		return true
	}
	if c.relistAsked.IsZero() {
		c.relistAsked, c.wasRelisted = time.Now(), true
		c.feed.Relist()
	}
	return false
}

// awaitsDeploy reports whether the wait has yet to see the deploy that it is for.
func (c *watchedCluster) awaitsDeploy() bool {
	isDue := func(r *model.Release) bool { return r.Delivery.IsDue() }
	return c.tracker != nil && c.outcome == unsettled &&
		(c.tracker.commit.isDue || slices.ContainsFunc(c.snapshot.Releases, isDue) ||
			c.options.Match && !c.options.Manifests.allHeld(c.snapshot) || c.deploy != nil && !c.deploy.isOver)
}

// look takes the snapshots that come before the first whole one.
func (c *watchedCluster) look(s *store.Snapshot) {
	c.snapshot = s
	waited := time.Since(c.began)
	switch {
	case s.Link.State == store.Stale && (!s.Link.Passing || waited > busyPatience):
		trouble := problem.Parse(s.Link.Problem)
		c.unreachable = trouble
		c.giveUp(trouble.Problem)
		return
	case !hasPods(s) && waited > listPatience:
		c.unreachable = errSlowCluster
		c.giveUp(errSlowCluster.Problem)
		return
	case !hasPods(s):
		return
	}
	c.podsRead = model.Earliest(c.podsRead, time.Now())
	if c.awaitsDetails(s) {
		return
	}
	absent := absences(s)
	isComing := c.options.Match || c.options.Commit != "" || c.deploy != nil
	final := slices.IndexFunc(absent, func(a absence) bool { return !isComing || !a.mayBeCreated(s) })
	switch {
	case c.options.Until != Finished:
		c.answered, c.outcome = true, settled
	case final >= 0:
		c.giveUp(absent[final].brief())
	default:
		c.follow(s)
	}
}

func hasPods(s *store.Snapshot) bool {
	reading := func(v *model.Verdict) bool { return v.Visibility.Reading() }
	return s.Link.State == store.Live && s.Listed && !slices.ContainsFunc(s.Verdicts, reading)
}

func (c *watchedCluster) awaitsDetails(s *store.Snapshot) bool {
	waited := time.Since(c.podsRead)
	if c.options.Until == Judged && mostUrgentIn(s, nil) == model.Complete && len(provisionalPasses(s)) > 0 {
		return waited <= finalPatience
	}
	eventsDue := slices.ContainsFunc(s.Verdicts, func(v *model.Verdict) bool {
		return v.Visibility.Events == model.Pending && (c.options.WithEvents || timeline.MayHaveBeenScaled(v.Rollout))
	})
	return (!s.Final() || eventsDue) && waited <= detailPatience
}

// giveUp stops at once on a cluster that cannot be seen. The wait will not pass, but it still follows the others.
func (c *watchedCluster) giveUp(why string) {
	c.answered, c.outcome = true, settled
	if c.hasPeers && c.options.Until == Finished {
		c.say(time.Now(), "unknown: "+why)
	}
}

func (c *watchedCluster) follow(s *store.Snapshot) {
	c.answered, c.snapshot = true, s
	c.tracker = newTracker(c.options, c.say)
	if c.deploy != nil {
		c.deploy.before, c.tracker.deployGoesOn = s, true
	} else if !c.options.followsAction {
		c.freshAt = time.Now()
	}
	c.take(s)
}
