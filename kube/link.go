package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

const (
	// pingAfter plus silenceLimit is how soon a link that died silently is noticed.
	pingAfter  = 3 * time.Second
	redialWait = time.Second
	// relistLimit is how long a watch may take to start again before its data counts as old.
	relistLimit  = 1500 * time.Millisecond
	longestWait  = 3 * time.Second
	hopelessWait = 30 * time.Second
)

// Ping asks for something that every user may read.
func (c *Client) Ping(ctx context.Context) error {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	request := c.rest.Get().AbsPath(pingPath).SetHeader("Accept", runtime.ContentTypeJSON).MaxRetries(0)
	result := request.Do(context.WithValue(ctx, hangUpKey{}, hangUp))
	body, _ := result.Raw() // Error has the same failure, with the server's own message
	var server struct{ GitVersion string }
	if json.Unmarshal(body, &server) == nil {
		version, _ := utilversion.ParseGeneric(server.GitVersion) // nil is unknown
		c.serverVersion.Store(version)
	}
	err := result.Error()
	switch {
	case errors.Is(context.Cause(ctx), errSilent):
		return errSilent
	case apierrors.IsForbidden(err) || apierrors.IsNotFound(err): // a proxy's refusal is still an answer
		return nil
	}
	return err
}

// monitor notices a dead link, which client-go hides, and has every watch started afresh once it is back.
func (s *Session) monitor(ctx context.Context) {
	for s.awaitDoubt(ctx) {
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

// awaitDoubt returns true when the server has been quiet for too long or a watch has failed, and false at the end.
func (s *Session) awaitDoubt(ctx context.Context) bool {
	for pause := pingAfter; pause > 0; pause = pingAfter - s.client.transport.silence() {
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
	tokenMayRotate := apierrors.IsUnauthorized(err) && s.client.config.rest.BearerTokenFile != ""
	switch {
	case tokenMayRotate:
		sleep(ctx, redialWait)
	case isCredentialTrouble(err) || apierrors.IsTooManyRequests(err):
		sleep(ctx, backOff(failures+1, err))
	default:
		s.client.dialer.CloseAll()
		sleep(ctx, redialWait)
	}
}

// backOff doubles from half a second, with jitter, and is never shorter than the server asked for. It grows long
// only where waiting is not expected to help.
func backOff(failures int, err error) time.Duration {
	longest := longestWait
	if err == nil || apierrors.IsForbidden(err) || isCredentialTrouble(err) {
		longest = hopelessWait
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
	transport := s.client.transport
	problem, catchingUp := s.problem, false
	for query, j := range s.jobs {
		if !j.behind.IsZero() && s.holdsUpLink(query, j) {
			catchingUp = catchingUp || s.link.State == store.Stale || j.isLate()
			if j.isEssential() {
				problem = cmp.Or(problem, j.trouble)
			}
		}
	}
	if problem == nil && transport.everHeard() && transport.silence() > pingAfter+silenceLimit {
		problem = errSilent
	}
	if problem == nil && s.loginIsLate() {
		problem = errNoLogin
	}

	link := store.Link{State: store.Live}
	switch {
	case problem != nil:
		link = store.Link{
			State: store.Stale, Since: s.current, Problem: s.client.explain(problem).Error(),
			Passing: isServerReply(problem) && !isCredentialTrouble(problem),
		}
	case catchingUp:
		link = store.Link{State: store.Stale, Since: s.current, Problem: "catching up with the cluster", Passing: true}
	case !transport.admitted.Load():
		return
	default:
		s.current = transport.now().Add(-transport.silence())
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
func (j *job) isLate() bool { return j.status != model.Pending && time.Since(j.behind) > relistLimit }
