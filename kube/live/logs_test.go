package live

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// The most lines that may be asked for at once.
const (
	linesInASample      = 300
	linesInAFirstSample = 3000

	linesInARound = 720
)

// A steadyLog serves, as a kubelet does, the logs of pods that have written a numbered line at every step.
// Each fourth line is an error.
type steadyLog struct {
	began time.Time
	step  time.Duration
	// skew is how far the node's clock is ahead.
	skew            time.Duration
	requests, lines atomic.Int64
}

func (l *steadyLog) serve(w http.ResponseWriter, r *http.Request) bool {
	if path.Base(r.URL.Path) != "log" {
		return false
	}
	l.requests.Add(1)
	count, _ := strconv.Atoi(r.FormValue("tailLines"))
	since, _ := time.Parse(time.RFC3339, r.FormValue("sinceTime"))
	written := int(time.Since(l.began) / l.step)
	var out strings.Builder
	for n := max(0, written-count); n < written; n++ {
		at, level := l.began.Add(l.skew+time.Duration(n)*l.step), "INFO"
		if n%4 == 0 {
			level = "ERROR"
		}
		if !at.Before(since) {
			l.lines.Add(1)
			fmt.Fprintf(&out, "%s %s with %s line %d\n", at.Format(time.RFC3339Nano), level, loggedSecret, n)
		}
	}
	fmt.Fprint(w, out.String())
	return true
}

// loggedSecret has no shape that gives it away. Only the pod's env does.
const loggedSecret = "correcthorse"

var webSet = model.Ref{Kind: model.ReplicaSet, Namespace: "shop", Name: "web"}

func runningPod(name string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: named(name)}
	pod.UID, pod.Labels = types.UID(name), map[string]string{"app": "web"}
	pod.OwnerReferences = []metav1.OwnerReference{{Kind: "ReplicaSet", Name: "web", UID: "web", Controller: new(true)}}
	pod.Spec.Containers = []corev1.Container{{Name: "app", Env: []corev1.EnvVar{{Name: "DB_PASSWORD",
		Value: loggedSecret}}}}
	running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(time.Now().Add(-time.Hour))}}
	pod.Status = corev1.PodStatus{
		Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady,
			Status: corev1.ConditionTrue}},
		ContainerStatuses: []corev1.ContainerStatus{{Name: "app", Ready: true, State: running}},
	}
	return pod
}

func (l *steadyLog) start(server *standIn, pods int) {
	l.began = time.Now().Add(-time.Hour)
	server.setFault(l.serve)
	set := &appsv1.ReplicaSet{ObjectMeta: named("web")}
	set.UID, set.Spec.Selector = "web", deploymentNamed("web").Spec.Selector
	set.Spec.Template.Spec = runningPod("").Spec
	server.put(set)
	for i := range pods {
		server.put(runningPod(fmt.Sprint("web-", i)))
	}
}

func TestRatesAreRightAtAnySpeedAndCostTheSame(t *testing.T) {
	for _, log := range []*steadyLog{
		{step: time.Second}, {step: 200 * time.Microsecond}, {step: time.Second, skew: time.Minute},
	} {
		withStandIn(t, func(t *testing.T, server *standIn) {
			log.start(server, 9)
			v := view(t, server.client(), Options{Scope: inShop, Focus: store.Focus{Rollout: webSet}})
			c := v.after(time.Minute).Verdicts[0].Comparison
			want := float64(time.Minute/log.step) / 4
			if got := c.New.Errors.Value; got < 0.9*want || got > 1.1*want || c.New.Partial != (want > 1000) {
				t.Errorf("a line every %s: %+v", log.step, c.New)
			}
			const pods, rounds = 9, 13
			if requests, lines := log.requests.Load(), log.lines.Load(); requests > pods*(rounds+1) ||
				lines > pods*(rounds*linesInASample+linesInAFirstSample) {
				t.Errorf("a line every %s: %d requests for %d lines", log.step, requests, lines)
			}
			if said := fmt.Sprint(c.Patterns); !strings.Contains(said, "with [masked") || strings.Contains(said,
				loggedSecret) {
				t.Errorf("patterns: %s", said)
			}
		})
	}
}

func TestLogsAreSampledOnlyForWhoAsks(t *testing.T) {
	alone := store.Scope{Targets: []model.Ref{webSet}}
	withStandIn(t, func(t *testing.T, server *standIn) {
		log := &steadyLog{step: time.Second}
		log.start(server, 2)
		view(t, server.client(), Options{Scope: alone, Focus: store.Focus{Everything: true}}).after(time.Second)
		if lines := log.lines.Load(); lines != 2*linesInASample {
			t.Errorf("one status of two pods reads %d lines", lines)
		}
	})
	for name, c := range map[string]struct {
		Options
		sampled bool
	}{
		"a list with no deploy of late": {Options{Scope: inShop}, false},
		"status of them all":            {Options{Scope: inShop, Focus: store.Focus{Everything: true}}, false},
		"no logs":                       {Options{Scope: alone, Focus: store.Focus{Everything: true}, NoLogs: true}, false},
		"status of one":                 {Options{Scope: alone, Focus: store.Focus{Everything: true}}, true},
		"waiting on them all":           {Options{Scope: inShop, Focus: store.Focus{Everything: true, Waiting: true}}, true},
	} {
		withStandIn(t, func(t *testing.T, server *standIn) {
			log := &steadyLog{step: time.Second}
			log.start(server, 2)
			view(t, server.client(), c.Options).after(10 * time.Second)
			if requests := log.requests.Load(); (requests > 0) != c.sampled {
				t.Errorf("%s: %d requests for logs", name, requests)
			}
		})
	}
}

func TestASideLogHasEachLineOnceInOrderAsPodsComeAndGo(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		log := &steadyLog{step: 300 * time.Millisecond}
		log.start(server, 2)
		v, need := viewSideLog(t, server)
		v.after(10 * time.Second)
		server.remove(runningPod("web-0"))
		server.put(runningPod("web-2"))
		answer := v.answersAfter(10*time.Second, need, model.Present)

		last := map[string]int{}
		for _, line := range answer.SideLines {
			words := line.Text.String()
			n, _ := strconv.Atoi(words[strings.LastIndex(words, " ")+1:])
			if last[line.Pod] != 0 && n != last[line.Pod]+1 || line.Failure != (n%4 == 0) ||
				strings.Contains(words, loggedSecret) {
				t.Fatalf("after line %d comes %+v", last[line.Pod], line)
			}
			last[line.Pod] = n
		}
		inOrder := slices.IsSortedFunc(answer.SideLines, func(a,
			b model.SideLine) int {
			return a.Time.Compare(b.Time)
		})
		if !inOrder || answer.Skipped || last["web-0"] == 0 || last["web-0"] >= last["web-1"] ||
			last["web-1"] != last["web-2"] {
			t.Errorf("in order: %v, skipped: %v, last lines: %v", inOrder, answer.Skipped, last)
		}
	})
}

func TestAFloodedSideLogSaysThatItSkips(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		log := &steadyLog{step: 200 * time.Microsecond}
		log.start(server, 30)
		v, need := viewSideLog(t, server)
		answer := v.answersAfter(9500*time.Millisecond, need, model.Present)
		pods := map[string]bool{}
		for _, line := range answer.SideLines {
			pods[line.Pod] = true
		}
		if !answer.Skipped || len(pods) != 30 || len(answer.SideLines) > model.MaxLogLines ||
			log.lines.Load() > 10*linesInARound {
			t.Errorf("skipped: %v, %d pods, %d lines kept of %d", answer.Skipped, len(pods), len(answer.SideLines),
				log.lines.Load())
		}
	})
}

func viewSideLog(t *testing.T, server *standIn) (*viewer, model.Need) {
	v := viewShop(t, server)
	rollout := v.after(time.Second).Verdicts[0].Rollout
	need := model.NeedSideLog(rollout, rollout.New)
	v.session.Focus(store.Focus{Needs: []model.Need{need}})
	return v, need
}
