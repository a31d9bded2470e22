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
	failures := 0
	for pause := pingAfter; ; {
		select {
		case <-ctx.Done():
			return
		case <-s.pingNow:
			if failures > 0 {
				continue
			}
		case <-time.After(pause):
			if quiet := s.client.transport.silence(); failures == 0 && quiet < pingAfter {
				pause = pingAfter - quiet
				continue
			}
		}
		err := s.client.Ping(ctx)
		if apierrors.IsUnauthorized(err) && failures == 0 {
			err = s.client.Ping(ctx) // a credential plugin renews only after a refusal
		}
		s.setProblem(err)
		if err == nil {
			failures, pause = 0, pingAfter
			continue
		}
		failures++
		pause = redialWait
		if isCredentialTrouble(err) || apierrors.IsTooManyRequests(err) {
			pause = backOff(failures+1, err)
		} else {
			s.client.dialer.CloseAll()
		}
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
	if s.problem = err; err != nil {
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
		if j.behind.IsZero() || query.Source != model.IndexWatch && query.Source != model.ObjectWatch {
			continue
		}
		catchingUp = catchingUp || s.link.State == store.Stale || j.everAnswered && time.Since(j.behind) > relistLimit
		problem = cmp.Or(problem, j.trouble)
	}
	if problem == nil && s.client.transport.everHeard() && s.client.transport.silence() > pingAfter+silenceLimit {
		problem = errSilent
	}

	link := store.Link{State: store.Live}
	switch {
	case problem != nil:
		link = store.Link{State: store.Stale, Since: s.current, Problem: s.client.explain(problem).Error(), Passing: isServerReply(problem) && !isCredentialTrouble(problem)}
	case catchingUp:
		link = store.Link{State: store.Stale, Since: s.current, Problem: "catching up with the cluster", Passing: true}
	case !s.client.transport.everHeard():
		return
	default:
		s.current = s.client.transport.now().Add(-s.client.transport.silence())
	}
	if link != s.link {
		s.link = link
		s.apply(store.Change{Link: &link})
	}
}
