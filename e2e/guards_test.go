//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// idleWorkload has two revisions and no pods, so that it can be changed hundreds of times.
func (s space) idleWorkload() string {
	s.t.Helper()
	const web = "deployment/web"
	s.apply(strings.Replace(manifest("Deployment", "web", 0), "terminationGracePeriodSeconds: 1", "terminationGracePeriodSeconds: 1\n      nodeSelector: {runs: nowhere}", 1))
	s.observed(web)
	s.releases(web, "two")
	s.observed(web)
	return web
}

// races runs an action many times. Each time, once the plan has been shown, another writer gets in ahead of a
// seeded one of rolltop's requests.
func races(t *testing.T, other func(s space, web string, round int, random *rand.Rand), judge func(s space, r result, theirs string)) {
	s, r, random := newSpace(t), newRelay(t), rand.New(rand.NewPCG(1, 2))
	web := s.idleWorkload()
	rounds := 100
	if testing.Short() {
		rounds = 12
	}
	for round := range rounds {
		action := []string{"undo", "restart", "pause"}[random.IntN(3)]
		var shown, raced atomic.Bool
		var theirs atomic.Value
		early := random.IntN(3) == 0
		r.set(func(_ http.ResponseWriter, request *http.Request) bool {
			reading := request.Method == http.MethodGet && strings.HasSuffix(request.URL.Path, "/web")
			if shown.Load() && (persists(request) || early && reading) && !raced.Swap(true) {
				other(s, web, round, random)
				s.observed(web)
				theirs.Store(s.written(web))
			}
			shown.CompareAndSwap(false, request.Method == http.MethodPatch)
			return false
		})
		outcome := s.rolltop(action, web, "--yes", "--kubeconfig", r.kubeconfig)
		if !raced.Load() {
			t.Fatalf("round %d had no race:\n%s%s", round, outcome.stdout, outcome.stderr)
		}
		judge(s, outcome, theirs.Load().(string))
		// So that the next pause or restart is a visible change, however soon it comes, and no pod waits until it counts as failing.
		s.kubectl("patch", web, "-p", `{"spec": {"replicas": 0, "paused": false, "template": {"metadata": {"annotations": null}}}}`)
		s.releases(web, fmt.Sprint("round-", round)) // and so that the next undo is not one that is done already
		s.observed(web)
	}
}

func TestNothingIsWrittenOverAnotherWritersChange(t *testing.T) {
	t.Parallel()
	races(t, func(s space, web string, round int, random *rand.Rand) {
		switch random.IntN(6) {
		case 0:
			s.kubectl("rollout", "pause", web)
		case 1:
			s.kubectl("patch", web, "-p", fmt.Sprintf(`{"spec": {"strategy": {"rollingUpdate": {"maxSurge": %d}}}}`, round+1))
		case 2:
			same := s.kubectl("get", web, "-o", "json")
			s.kubectl("delete", web, "--cascade=orphan")
			execute(s.t, same, nil, "kubectl", "create", "-f", "-").exits(0)
		default:
			s.releases(web, fmt.Sprint("theirs-", round))
		}
	}, func(s space, r result, theirs string) {
		r.exits(1).says("outdated .nothing was written")
		if got := s.written("deployment/web"); got != theirs {
			t.Fatalf("the other writer left:\n%s\nand now it is:\n%s", theirs, got)
		}
	})
}

func TestScalingDoesNotGetInTheWay(t *testing.T) {
	t.Parallel()
	races(t, func(s space, web string, _ int, _ *rand.Rand) {
		s.kubectl("scale", web, "--replicas=1")
	}, func(s space, r result, theirs string) {
		if r.exits(0).says(": applied"); s.written("deployment/web") == theirs {
			t.Fatal("nothing was written")
		}
	})
}

func TestADialogThatIsOvertakenShowsTheNewPlan(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	web := s.idleWorkload()
	u := s.opens(web).sees("COMPLETE").presses("u").sees("revision 2 → revision 1", "dry run")
	s.releases(web, "three")
	u.confirms("undo").sees("nothing was written. This is the new plan", "revision 3 → revision 2", "three → two")
	if got := s.release(web); got != "three" {
		t.Fatalf("the release is %s", got)
	}
	u.confirms("undo").sees(servesAgain).quits()
	if got := s.release(web); got != "two" {
		t.Errorf("the release is %s", got)
	}
}

func TestALostReplyIsLookedUpAndNotRetried(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	web := s.idleWorkload()
	for _, arrives := range []bool{false, true} {
		r.set(func(_ http.ResponseWriter, request *http.Request) bool {
			if !persists(request) {
				return false
			}
			if arrives {
				r.forward.ServeHTTP(httptest.NewRecorder(), request)
			}
			panic(http.ErrAbortHandler)
		})
		outcome := s.rolltop("undo", web, "--yes", "--kubeconfig", r.kubeconfig)
		if arrives {
			outcome.exits(0).says("the reply was lost, but the object shows it")
		} else {
			outcome.exits(1).says("the reply was lost, and the object does not show it")
		}
	}
	if _, writes := r.seen(); len(writes) != 2 || s.release(web) != "one" {
		t.Errorf("after %v the release is %s", writes, s.release(web))
	}
}

func TestAStormOfKeysAndPastesWritesNothing(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	web := s.idleWorkload()
	for _, readOnly := range []bool{false, true} {
		u := s.opens(web, "--kubeconfig", r.kubeconfig, fmt.Sprint("--read-only=", readOnly)).sees("COMPLETE")
		u.presses("u").sees(map[bool]string{false: "API server accepts it", true: "Read-only mode"}[readOnly])
		keys := append(strings.Split("uuurrPPjkgGdtelpwzmxcN?[]", ""), enter, tab, escape, "\x04", "\x0b", "\x1b[A", "\x1b[6~")
		random := rand.New(rand.NewPCG(3, 4))
		for range 3000 {
			switch random.IntN(12) {
			case 0:
				u.pastes("uy\nry\nPy\ny")
			case 1:
				u.presses("yyk") // in one write, as a paste without brackets or a held key over a slow link arrives
			default:
				u.presses(keys[random.IntN(len(keys))])
			}
		}
		u.presses(escape).presses(escape).presses(escape).presses(escape).presses("/done").sees("/done")
		u.presses("\x03").waitsForExit()
	}
	if _, writes := r.seen(); len(writes) > 0 {
		t.Errorf("it wrote: %v", writes)
	}
}
