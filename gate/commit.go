package gate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/problem"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
	"github.com/rolltop/rolltop/store"
)

// handOver is how long a HelmRelease gets to show that it has work to do, once its Kustomization has a commit.
const handOver = 5 * time.Second

// An awaitedCommit follows Argo CD or Flux until it takes up one commit. With no commit, it waits for nothing.
type awaitedCommit struct {
	model.Commit
	began time.Time
	// phases has the last phase that was about it, for each release that has taken it up.
	phases map[model.Owner]model.DeliveryPhase
	// atParent has when a release's Kustomization was first seen to have finished with it.
	atParent map[model.Owner]time.Time
	// isDue says that some release has yet to take it up.
	isDue bool
}

func newAwaitedCommit(commit model.Commit) awaitedCommit {
	return awaitedCommit{Commit: commit, phases: map[model.Owner]model.DeliveryPhase{}, atParent: map[model.Owner]time.Time{}}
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
		if !r.Provisional && (!r.Delivery.Seen() || r.Delivery.NamesNoCommit() || r.ToolState == model.Held) {
			decides = true // it will not come, or will never be known to have
			continue
		}
		switch isTakenUp, err := c.see(r, s.Now, t.options.FailAfter); {
		case err != nil:
			t.replaced = err
			return failed, true
		case !isTakenUp:
			t.tell(topic{model.Ref{Name: r.Target()}, "commit"}, s.Now, r.Target()+": "+c.stillAwaited(r))
			result, decides = unsettled, true
		}
	}
	c.isDue = decides
	return result, decides
}

// see reports whether a release can be judged as the commit's. Its error says why it never will be.
func (c *awaitedCommit) see(r *model.Release, now time.Time, failAfter time.Duration) (isTakenUp bool, err error) {
	d, before := r.Delivery, c.phases[r.Owner]
	if d.Parent != nil && d.Parent.IsAbout(c.Commit) && !d.Parent.Phase.IsUnderWay() {
		c.atParent[r.Owner] = cmp.Or(c.atParent[r.Owner], now)
		switch lasted := now.Sub(c.atParent[r.Owner]); {
		case d.Parent.Phase.HasFailed() && !d.Phase.HasFailed() && lasted >= failAfter:
			return false, fmt.Errorf("the Kustomization that deploys %s has failed at commit %s: %s", r.Owner, c.Short(), d.Parent.Message)
		case d.Phase == model.Delivered && (lasted < handOver || d.Parent.Phase.HasFailed()):
			return false, nil
		}
	}
	place := slices.IndexFunc(d.Past, func(past model.PastDelivery) bool { return c.Is(past.Commit) })
	wentThrough := place >= 0 && !d.Past[place].Failed
	switch {
	case r.Provisional || d.IsAbout(c.Commit) && d.IsDue():
		return before != "", nil
	case d.IsAbout(c.Commit):
		c.phases[r.Owner] = d.Phase
		return true, nil
	case len(d.Commits) == 0: // a failure that names no commit, as when Argo CD cannot render the manifests
		return before != "" || d.Phase.HasFailed() && c.began.Sub(d.Since) < timeline.OneCommand, nil
	case before == model.Delivered || wentThrough && (before != "" || c.isLastDeployed(d)):
		return true, nil
	case before != "" || place >= 0:
		return false, c.replacement(r)
	}
	return false, nil
}

// isLastDeployed is true where the commits that came later have changed nothing in the release.
func (c *awaitedCommit) isLastDeployed(d model.Delivery) bool {
	return d.Phase == model.Delivered && len(d.Past) > 0 && c.Is(d.Past[0].Commit) && !d.Past[0].Failed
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
	if d := r.Delivery; d.IsAbout(c.Commit) {
		return text.Join("; ", words, d.Message)
	} else if d.Commit() != "" {
		words += "; it is at " + d.Commit().Short()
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
		case c.Commit == "" || r.Provisional:
		case r.Delivery.NamesNoCommit():
			return problem.New("%s names no commit: its source is not Git, or its Kustomization cannot be read", r.Owner).
				Next("Wait for the manifests with -f, or for the change with run")
		case r.Delivery.Seen():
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
func (t *tracker) noted(s *store.Snapshot) *store.Snapshot {
	c := &t.commit
	if !c.isDue {
		return s
	}
	noted := *s
	noted.Releases = slices.Clone(s.Releases)
	for i, r := range s.Releases {
		if r.Delivery.Seen() && !r.Delivery.IsAbout(c.Commit) && !r.Delivery.NamesNoCommit() && t.replaced == nil {
			annotated := *r
			annotated.Notes = append(slices.Clip(r.Notes), fmt.Sprintf("%s has not been seen to deploy commit %s. "+
				"If %s came after that, it has taken its place.", r.Tool.Maker(), c.Short(), otherCommit(r.Delivery)))
			noted.Releases[i] = &annotated
		}
	}
	return &noted
}
