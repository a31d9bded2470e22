package gate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/problem"
	"github.com/rolltop/rolltop/model/timeline"
	"github.com/rolltop/rolltop/store"
)

// handOver is how long a HelmRelease gets to show that it has work to do, once its Kustomization has a commit.
const handOver = 5 * time.Second

// An awaitedCommit follows Argo CD or Flux until it takes up one commit. With no commit, it waits for nothing.
type awaitedCommit struct {
	model.Commit
	began time.Time
	// takenUp has, for each release that has come to it, the last phase that was about it, and since when.
	takenUp map[model.Owner]model.Delivery
	// isDue says that some release has yet to take it up.
	isDue bool
}

// stepCommit reports whether it has decided the step, which it does until every release has taken the commit up.
func (t *tracker) stepCommit(s *store.Snapshot) (result outcome, decides bool) {
	c := &t.commit
	if c.Commit == "" {
		return settled, false
	}
	c.began, c.isDue = cmp.Or(c.began, s.Now), true
	if len(s.Releases) < len(s.Scope.Releases) {
		t.tell(topic{aspect: "commit"}, s.Now, "waiting for the release's first deploy")
		return unsettled, true
	}
	for _, r := range s.Releases {
		d := r.Delivery
		before, wasTakenUp := c.takenUp[r.Owner]
		switch {
		case r.Provisional:
			result, decides = max(result, unsettled), true
		case !d.Seen() || d.Phase == model.Suspended: // it will not come, or will never be known to have
			decides = true
		case d.Parent != nil && d.Parent.IsAbout(c.Commit) && d.Parent.Phase.HasFailed() && !d.Phase.HasFailed():
			if c.hasLasted(r, s.Now, t.options.FailAfter) {
				t.replaced = fmt.Errorf("the Kustomization that deploys %s has failed at commit %s: %s", r.Owner, c.Short(), d.Parent.Message)
				return failed, true
			}
			result, decides = max(result, unsettled), true
		case d.IsAbout(c.Commit) && d.Parent != nil && !c.hasLasted(r, s.Now, handOver):
			result, decides = max(result, unsettled), true
		case c.mayBeWhatFailed(d):
		case d.IsAbout(c.Commit):
			c.takenUp[r.Owner] = model.Delivery{Phase: d.Phase, Since: before.Since}
		case before.Phase.HasFailed() || !wasTakenUp && c.wasFollowed(d):
			t.replaced = c.replacement(r)
			return failed, true
		case before.Phase == "" && !c.isLastDeployed(d):
			t.tell(topic{model.Ref{Name: r.Target()}, "commit"}, s.Now, r.Target()+": "+c.stillAwaited(r))
			result, decides = max(result, unsettled), true
		}
	}
	c.isDue = decides
	return result, decides
}

// hasLasted reports whether a release's parent has been at the commit for some time.
func (c *awaitedCommit) hasLasted(r *model.Release, now time.Time, patience time.Duration) bool {
	seen := c.takenUp[r.Owner]
	seen.Since = cmp.Or(seen.Since, now)
	c.takenUp[r.Owner] = seen
	return now.Sub(seen.Since) >= patience
}

// mayBeWhatFailed is for a failure that names no commit, as when Argo CD cannot render the manifests.
func (c *awaitedCommit) mayBeWhatFailed(d model.Delivery) bool {
	return d.Phase.HasFailed() && len(d.Commits) == 0 && c.began.Sub(d.Since) < timeline.OneCommand
}

// isLastDeployed is true where the commits that came later have changed nothing in the release.
func (c *awaitedCommit) isLastDeployed(d model.Delivery) bool {
	return d.Phase == model.Delivered && len(d.Commits) > 0 && len(d.Past) > 0 && c.Is(d.Past[0].Commit)
}

// wasFollowed reports whether the tool has deployed the commit, and then another.
func (c *awaitedCommit) wasFollowed(d model.Delivery) bool {
	return slices.IndexFunc(d.Past, func(past model.PastDelivery) bool { return c.Is(past.Commit) }) > 0
}

func (c *awaitedCommit) replacement(r *model.Release) error {
	return fmt.Errorf("%s has taken the place of commit %s in %s", otherCommit(r.Delivery), c.Short(), r.Target())
}

func otherCommit(d model.Delivery) string {
	if d.Commit() == "" {
		return "another commit"
	}
	return "commit " + d.Commit().Short()
}

func (c *awaitedCommit) stillAwaited(r *model.Release) string {
	words := fmt.Sprintf("waiting for %s to deploy commit %s", r.Tool.Maker(), c.Short())
	if r.Delivery.Commit() != "" {
		words += "; it is at " + r.Delivery.Commit().Short()
	}
	return words
}

// blame says, of a wait that has failed, which other commit has come meanwhile. It returns nil if none has.
func (c *awaitedCommit) blame(s *store.Snapshot) error {
	for _, r := range s.Releases {
		if c.Commit != "" && r.Delivery.Commit() != "" && !r.Delivery.IsAbout(c.Commit) && !c.isLastDeployed(r.Delivery) {
			return c.replacement(r)
		}
	}
	return nil
}

// whyUnknowable says why a release can never be seen to have a commit, or returns nil.
func (c *awaitedCommit) whyUnknowable(s *store.Snapshot) error {
	for _, r := range s.Releases {
		switch {
		case c.Commit == "" || r.Provisional || r.Delivery.Seen():
		case !r.DeploysFromGit():
			return problem.New("%s is deployed by Helm alone, which keeps no commit", r.Target()).Next("Leave out --commit")
		case r.Delivery.Read == model.Absent:
			return problem.New("%s is not to be seen in this cluster, so its commit is not known", r.Owner).
				Next("Wait for the manifests with -f, or for the change with run")
		default:
			return problem.New("%s cannot be read, so its commit is not known", r.Owner).
				Next("Ask for the right to list and watch it, or wait for the manifests with -f")
		}
	}
	return nil
}

// noted returns a snapshot in which each release that has not come to the commit says so.
func (c *awaitedCommit) noted(s *store.Snapshot) *store.Snapshot {
	if !c.isDue {
		return s
	}
	noted := *s
	noted.Releases = slices.Clone(s.Releases)
	for i, r := range s.Releases {
		if r.Delivery.Seen() && !r.Delivery.IsAbout(c.Commit) && !c.wasFollowed(r.Delivery) {
			annotated := *r
			annotated.Notes = append(slices.Clip(r.Notes), fmt.Sprintf("%s has not been seen to deploy commit %s. "+
				"If %s came after that, it has taken its place.", r.Tool.Maker(), c.Short(), otherCommit(r.Delivery)))
			noted.Releases[i] = &annotated
		}
	}
	return &noted
}
