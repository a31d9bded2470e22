package live

import (
	"cmp"
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

const (
	// pingAfter plus kube.SilenceLimit is how soon a link that died silently is noticed.
	pingAfter  = 3 * time.Second
	redialWait = time.Second
	// relistLimit is how long a watch may take to start again before its data counts as old.
	relistLimit = 1500 * time.Millisecond
	longestWait = 3 * time.Second
	// longestWaitForAPerson is for a failure that only a person is likely to mend, such as a missing right.
	longestWaitForAPerson = 30 * time.Second
)

// monitor notices a dead link, which client-go hides, and has every watch started afresh once it is back.
func (s *Session) monitor(ctx context.Context) {
	for s.awaitPing(ctx) {
		err := s.client.Ping(ctx)
		if apierrors.IsUnauthorized(err) {
			err = s.client.Ping(ctx) // credentials are renewed only after a refusal
		}
		for failures := 1; err != nil && ctx.Err() == nil; failures++ {
			s.setProblem(err)
			s.prepareRetry(ctx, failures, err)
			err = s.client.Ping(ctx)
		}
		if err == nil {
			s.setProblem(nil)
		}
	}
}

// awaitPing returns true when the server has been quiet for too long or a watch has failed, and false when ctx ends.
func (s *Session) awaitPing(ctx context.Context) bool {
	for pause := pingAfter; pause > 0; pause = pingAfter - s.client.Silence() {
		select {
		case <-ctx.Done():
			return false
		case <-s.pingNow:
			return true
		case <-time.After(pause):
		}
	}
	return true
}

func (s *Session) prepareRetry(ctx context.Context, failures int, err error) {
	tokenMayRotate := apierrors.IsUnauthorized(err) && s.client.HasTokenFile()
	switch {
	case tokenMayRotate:
		kube.Sleep(ctx, redialWait)
	case kube.IsCredentialTrouble(err) || apierrors.IsTooManyRequests(err):
		kube.Sleep(ctx, backOff(failures+1, err))
	default:
		s.client.Disconnect()
		kube.Sleep(ctx, redialWait)
	}
}

// backOff doubles from half a second, with jitter, and is never shorter than the server asked for. It grows long
// only where waiting is not expected to help.
func backOff(failures int, err error) time.Duration {
	longest := longestWait
	if err == nil || apierrors.IsForbidden(err) || kube.IsCredentialTrouble(err) {
		longest = longestWaitForAPerson
	}
	asked, _ := apierrors.SuggestsClientDelay(err)
	doubled := min(250*time.Millisecond<<min(failures, 7), longest)
	return max(wait.Jitter(doubled, 0.2), time.Duration(asked)*time.Second)
}

func (s *Session) setProblem(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && s.problem == nil {
		return
	}
	s.problem = err
	if err != nil {
		for _, j := range s.jobs {
			j.stop()
		}
	}
	s.wake()
}

// updateLink calls the picture live only when every watch that it rests on is current.
func (s *Session) updateLink() {
	problem, catchingUp := s.problem, false
	for query, j := range s.jobs {
		if !j.behind.IsZero() && s.holdsUpLink(query, j) {
			catchingUp = catchingUp || s.link.State == store.Stale || j.isLate()
			if j.isEssential() {
				problem = cmp.Or(problem, j.trouble)
			}
		}
	}
	if problem == nil && s.client.EverHeard() && s.client.Silence() > pingAfter+kube.SilenceLimit {
		problem = kube.ErrSilent
	}
	if problem == nil && s.client.LoginIsLate(s.began) {
		problem = kube.ErrNoLogin
	}

	link := store.Link{State: store.Live}
	switch {
	case problem != nil:
		link = store.Link{
			State: store.Stale, Since: s.current, Problem: s.client.Explain(problem).Error(),
			Passing:  kube.IsServerReply(problem) && !kube.IsCredentialTrouble(problem),
			Hopeless: kube.IsCredentialTrouble(problem) && !s.client.CanRenew(),
		}
	case catchingUp:
		link = store.Link{State: store.Stale, Since: s.current, Problem: "catching up with the cluster", Passing: true}
	case !s.client.Admitted():
		return
	default:
		s.current = s.client.Now().Add(-s.client.Silence())
	}
	if link != s.link {
		s.link = link
		s.apply(store.Change{Link: &link})
	}
}

// holdsUpLink reports whether the picture is old while a job is behind. A watch that a verdict can do without never
// makes it old. After an outage it gets a moment, so that the first verdicts do not rest on what it saw before.
func (s *Session) holdsUpLink(query model.Query, j *job) bool {
	isWatch := query.Source == model.IndexWatch || query.Source == model.ObjectWatch
	resuming := s.link.State == store.Stale && j.status.Seen() && (j.stopped || !j.isLate())
	return j.isEssential() || isWatch && resuming
}

// isLate reports whether a watch that has answered before is slow to start again.
func (j *job) isLate() bool {
	return j.status != model.Pending && !j.relists && time.Since(j.behind) > relistLimit
}
