package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/release"
	"github.com/rolltop/rolltop/store"
)

// A Command deploys, as an exec.Cmd does.
type Command interface {
	Start() error
	Wait() error
}

// Run looks at the clusters, runs a command, and then waits for what has changed since that look. The command is not
// run if a cluster cannot be seen. Timeout counts from its end.
func Run(ctx context.Context, feeds []Feed, command Command, options Options) Result {
	clusters := watchEach(feeds, options)
	for _, c := range clusters {
		c.deploy = newDeploy()
	}
	w := startWaiter(ctx, clusters, options)
	defer w.stop()
	if !w.until(func() bool { return all(clusters, func(c *watchedCluster) bool { return c.answered }) }, nil) ||
		!all(clusters, func(c *watchedCluster) bool { return c.tracker != nil }) {
		return w.result()
	}
	if err := command.Start(); err != nil {
		return Result{Err: fmt.Errorf("the command could not be run: %w", err), code: ExitFailing}
	}
	ended, failure := make(chan time.Time), error(nil)
	go func() {
		failure = command.Wait()
		close(ended)
	}()
	if w.until(func() bool { return false }, ended); ctx.Err() != nil {
		return w.result()
	}
	for _, c := range clusters {
		c.deploy.ended, c.deploy.failure = time.Now(), failure
		c.feed.Relist() // or its last writes could still be on their way
	}
	return w.finish()
}

// NotRun is the result where a command was held back, since its deploy could not have been watched.
func NotRun(why error) Result { return Result{Err: why, code: ExitUnknown} }

// A deploy is what a command does to one cluster.
type deploy struct {
	before *store.Snapshot
	// ended is zero while the command runs. isOver says that the cluster has been read afresh since.
	ended   time.Time
	isOver  bool
	failure error
	// changed are the rollouts that have had another template, or are new.
	changed map[model.Ref]bool
	// failed has the last failing verdict of each of those. A tool that rolls back by itself removes the evidence.
	failed map[model.Ref]*model.Verdict
	hooks  hooks
}

func newDeploy() *deploy {
	return &deploy{changed: map[model.Ref]bool{}, failed: map[model.Ref]*model.Verdict{}}
}

func (d *deploy) differs(v *model.Verdict) bool {
	before := d.before.Find(v.Ref)
	return before == nil || !podspec.SameTemplate(before.Template, v.Template)
}

// stepDeploy is the step of a wait that has run a command.
func (c *watchedCluster) stepDeploy(whole *store.Snapshot) outcome {
	d, t := c.deploy, c.tracker
	for _, v := range whole.Verdicts {
		if d.differs(v) {
			d.changed[v.Ref] = true
		}
		if d.changed[v.Ref] && v.State.Failing() && !v.Provisional {
			d.failed[v.Ref] = v
		}
	}
	if needs, isNews := d.hooks.follow(whole, t.narrator); isNews {
		focus := c.options.focus()
		focus.Needs = needs
		c.feed.Focus(focus)
	}
	c.whole, c.snapshot = whole, d.withoutEarlierTrouble(whole)
	result := t.step(c.snapshot)
	for ref, f := range t.rollouts {
		f.isAwaited = d.changed[ref]
	}
	switch {
	case d.ended.IsZero():
		return unsettled
	case whole.Link.State != store.Live:
		return result
	case whole.ListedAt.Before(d.ended) || d.awaitsTool(whole, t.narrator):
		return unsettled
	case !d.isOver: // the next step is the first to count, as it has the deploy as the command left it
		d.isOver, t.deployGoesOn = true, false
		c.tellWhatCounts()
		if d.failure != nil {
			t.options.Settle, t.options.FailAfter, t.options.Match = 0, 0, false
		}
		return c.stepDeploy(whole)
	}
	return result
}

// awaitsTool is true while nothing has changed, where a tool deploys from Git some time after the command.
func (d *deploy) awaitsTool(s *store.Snapshot, n *narrator) bool {
	hasNewlyFailed := func(r *model.Release) bool { return r.Delivery.Phase.HasFailed() && hasMoved(r, d.releaseBefore(r)) }
	i := slices.IndexFunc(s.Verdicts, func(v *model.Verdict) bool {
		r := s.ReleaseOf(v)
		return v.Owner().DeploysFromGit() && (r == nil || r.Delivery.Phase != model.Suspended && !hasMoved(r, d.releaseBefore(r)))
	})
	if len(d.changed) > 0 || d.failure != nil || i < 0 || d.isOver || slices.ContainsFunc(s.Releases, hasNewlyFailed) {
		return false
	}
	n.tell(topic{aspect: "tool"}, s.Now, fmt.Sprintf("waiting for %s to deploy", s.Verdicts[i].Owner()))
	return true
}

// releaseBefore returns nil for a release that is new.
func (d *deploy) releaseBefore(r *model.Release) *model.Release {
	return lists.First(lists.Filter(d.before.Releases, func(before *model.Release) bool { return before.Owner == r.Owner }))
}

// isEarlierTrouble is true of a rollout that was not complete before, still is not, and that the command has left alone.
// If that has changed nothing, it may have asked for that very rollout again.
func (d *deploy) isEarlierTrouble(v *model.Verdict) bool {
	before := d.before.Find(v.Ref)
	return before != nil && before.State != model.Complete && v.State != model.Complete && !d.changed[v.Ref] &&
		(len(d.changed) > 0 || !d.isOver || d.failure != nil)
}

func (d *deploy) withoutEarlierTrouble(s *store.Snapshot) *store.Snapshot {
	part := *s
	part.Verdicts, part.Releases = slices.DeleteFunc(slices.Clone(s.Verdicts), d.isEarlierTrouble), nil
	part.Scope.Targets = slices.DeleteFunc(slices.Clone(s.Scope.Targets), func(target model.Ref) bool {
		return s.Find(target) != nil && part.Find(target) == nil
	})
	for _, r := range s.Releases {
		before := d.releaseBefore(r)
		isAsBefore := !hasMoved(r, before) && before.ToolState == r.ToolState && before.Revision().Number == r.Revision().Number
		if r.ToolState == model.Complete || !isAsBefore || len(d.changed) == 0 && d.isOver && d.failure == nil {
			part.Releases = append(part.Releases, release.Without(r, d.isEarlierTrouble))
		} else {
			part.Scope.Releases = slices.DeleteFunc(slices.Clone(part.Scope.Releases), r.IsNamed)
		}
	}
	return &part
}

func (c *watchedCluster) tellWhatCounts() {
	isSyncing := func(r *model.Release) bool { return r.Delivery.Seen() && r.ToolState != model.Complete }
	if len(c.deploy.changed) == 0 && c.deploy.failure == nil && !slices.ContainsFunc(c.whole.Releases, isSyncing) && c.options.Manifests.allHeld(c.whole) {
		c.say(c.whole.Now, "the command changed no pod template, so all is judged as it is")
	}
	for _, v := range c.whole.Verdicts {
		if c.deploy.isEarlierTrouble(v) && v.State.Failing() {
			c.say(c.whole.Now, fmt.Sprintf("%s was %s before, and is left out: this deploy has not changed it", v.Ref, v.State))
		}
	}
}

// refusal says why the deploy has failed, if the cluster as it is now need not show that. Otherwise it returns nil.
func (d *deploy) refusal(s *store.Snapshot) error {
	var reasons []error
	if d.failure != nil {
		reasons = append(reasons, fmt.Errorf("the command failed: %w", d.failure))
	}
	for _, ref := range slices.SortedFunc(maps.Keys(d.changed), model.Ref.Compare) {
		v, failed := s.Find(ref), d.failed[ref]
		switch isBack := v == nil || !d.differs(v); {
		case isBack && failed != nil:
			reasons = append(reasons, fmt.Errorf("%s was %s, and has been rolled back: %s", ref, failed.State, failed.Causes[0].Account()))
		case isBack && v != nil && len(reasons) == 0:
			reasons = append(reasons, fmt.Errorf("the deploy was rolled back: %s is as it was before", ref))
		}
	}
	return errors.Join(reasons[:min(len(reasons), 4)]...)
}
