//go:build e2e

package e2e

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/kube/live"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
)

var soakAlarms = flag.String("soak-alarms", "", "record the calm soak's first alarm of each kind in this folder")

// An alarmCount samples every workload of a namespace each second, in two ways: as an open screen has it, and as a
// fresh status call finds it. A sample is one verdict of one workload.
type alarmCount struct {
	space
	client *kube.Client

	mu      sync.Mutex
	chore   chore
	samples int
	// A failing sample is excused if a node really is down, and it says that the release is not to blame.
	wrong, excused map[string]int
}

// countAlarms counts until the test ends, and fails it if any sample was wrong.
func countAlarms(t *testing.T, s space) *alarmCount {
	a := &alarmCount{space: s, client: quietClient(t), wrong: map[string]int{}, excused: map[string]int{}}
	var sampling sync.WaitGroup
	sampling.Go(func() { a.keepWatching(t.Context()) })
	sampling.Go(func() { a.keepAsking(t.Context()) })
	t.Cleanup(func() {
		sampling.Wait()
		a.report()
	})
	return a
}

func (a *alarmCount) during(c chore) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.chore = c
}

func (a *alarmCount) watch(ctx context.Context) <-chan *store.Snapshot {
	return live.Start(ctx, a.client, live.Options{
		Scope: store.Scope{Namespace: a.name}, Focus: store.Focus{Everything: true},
		Crashed: func(err error) { a.t.Error(err) },
	}).Snapshots()
}

func (a *alarmCount) keepWatching(ctx context.Context) {
	snapshots, seconds, latest := a.watch(ctx), time.Tick(time.Second), &store.Snapshot{}
	for {
		select {
		case latest = <-snapshots:
		case <-seconds:
			a.count("watched", latest)
		case <-ctx.Done():
			return
		}
	}
}

func (a *alarmCount) keepAsking(ctx context.Context) {
	for seconds := time.Tick(time.Second); ctx.Err() == nil; <-seconds {
		a.askOnce(ctx)
	}
}

// askOnce takes no sample while the API server is away.
func (a *alarmCount) askOnce(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for snapshots := a.watch(ctx); ; {
		select {
		case snapshot := <-snapshots:
			if snapshot.Final() {
				a.count("asked", snapshot)
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

func (a *alarmCount) count(how string, snapshot *store.Snapshot) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.samples += len(snapshot.Verdicts)
	for _, v := range snapshot.Verdicts {
		if !v.State.Failing() {
			continue
		}
		next, command := wording.Next(v, snapshot.Now, wording.Hints{Command: "rolltop"})
		tally := a.wrong
		if a.chore.takesANodeDown && v.Blame.IsExternal() && !strings.HasPrefix(command, "rolltop undo") {
			tally = a.excused
		}
		kind := fmt.Sprintf("%s, %s: %s is %s, %s", a.chore.name, how, v.Name, v.State, v.Causes[0].ID)
		tally[kind]++
		if tally[kind] == 1 {
			a.t.Logf("%s\n%s\n%s", kind, v.Causes[0].Summary, next)
			a.record(v)
		}
	}
}

func (a *alarmCount) record(v *model.Verdict) {
	if *soakAlarms == "" {
		return
	}
	name := fmt.Sprintf("%s-%s-%s.rolltop", time.Now().Format("150405"), v.Name, v.Causes[0].ID)
	a.rolltop("status", v.String(), "--record", filepath.Join(*soakAlarms, name))
}

func (a *alarmCount) report() {
	wrong, wrongKinds := sumUp(a.wrong)
	excused, excusedKinds := sumUp(a.excused)
	a.t.Logf("%d of %d samples are false alarms%s", wrong, a.samples, wrongKinds)
	a.t.Logf("%d more tell of a node that is down, and do not blame the release%s", excused, excusedKinds)
	if wrong > 0 || a.samples == 0 {
		a.t.Error("a calm cluster must be seen, and look calm")
	}
}

func sumUp(tally map[string]int) (sum int, lines string) {
	for _, kind := range slices.Sorted(maps.Keys(tally)) {
		sum += tally[kind]
		lines += fmt.Sprintf("\n%5d  %s", tally[kind], kind)
	}
	return sum, lines
}
