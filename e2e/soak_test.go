//go:build e2e

package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/kube/live"
	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui"
	"github.com/rolltop/rolltop/ui/screen"
)

var (
	soak         = flag.Duration("soak", 0, "run the soaks, each for this long; events expire after an hour")
	soakRest     = flag.Duration("soak-rest", 0, "rest this long between the soak's rounds, to spare the machine")
	soakProfiles = flag.String("soak-profiles", "", "write the soak's profiles of heap and goroutines to this folder")
)

// A tappedFeed lets the test see the snapshots that the interface gets.
type tappedFeed struct {
	*live.Session
	out    chan *store.Snapshot
	latest atomic.Pointer[store.Snapshot]
}

func (f *tappedFeed) Snapshots() <-chan *store.Snapshot { return f.out }

// quietClient is for watching in the test's own process. It logs nothing.
func quietClient(t *testing.T) *kube.Client {
	config, err := kube.BindFlags(pflag.NewFlagSet("", pflag.ContinueOnError)).Load()
	if err != nil {
		t.Fatal(err)
	}
	client, err := kube.NewClient(config, "soak", false)
	if err != nil {
		t.Fatal(err)
	}
	slog.SetDefault(slog.New(slog.DiscardHandler))
	klog.SetSlogLogger(slog.Default())
	return client
}

func watchInProcess(t *testing.T, s space) *live.Session {
	return live.Start(t.Context(), quietClient(t), live.Options{
		Scope:    store.Scope{Namespace: s.name},
		Recorder: recording.NewRecorder(discard{}, "", ""),
		Crashed:  func(err error) { t.Error(err) },
	})
}

// The soak runs rolltop inside the test, where its goroutines and heap can be counted.
func inProcess(t *testing.T, s space) (*tappedFeed, *tea.Program) {
	ctx := t.Context()
	feed := &tappedFeed{Session: watchInProcess(t, s), out: make(chan *store.Snapshot, 1)}
	go func() {
		for {
			select {
			case snapshot := <-feed.Session.Snapshots():
				feed.latest.Store(snapshot)
				store.Publish(feed.out, snapshot)
			case <-ctx.Done():
				return
			}
		}
	}()
	root := ui.New(ctx, screen.Options{
		Feed: feed, Keys: keymap.Default(), Initial: &store.Snapshot{}, Zone: time.UTC, ReadOnly: true,
	})
	program := tea.NewProgram(root, tea.WithContext(ctx), tea.WithInput(nil), tea.WithOutput(io.Discard),
		tea.WithWindowSize(120, 40), tea.WithoutSignalHandler())
	go program.Run() //nolint:errcheck // it ends with the test's context
	return feed, program
}

type discard struct{}

func (discard) Write(p []byte) (int, error) { return len(p), nil }

func (discard) Close() error { return nil }

func needsSoak(t *testing.T) {
	needsLab(t)
	if *soak == 0 {
		t.Skip("only with -soak")
	}
}

func pressRandomKeys(program *tea.Program, random *rand.Rand) {
	const keys = "jkdtelpyhwoLE\x1b\x1b\r\t"
	for range 10 + random.IntN(40) {
		press := tea.KeyPressMsg{Code: rune(keys[random.IntN(len(keys))])}
		if press.Code >= ' ' {
			press.Text = string(press.Code)
		}
		program.Send(press)
		time.Sleep(200 * time.Millisecond) // the pace of the load, not a wait for anything
	}
}

type footprint struct {
	goroutines int
	heapKiB    uint64
}

func measureFootprint(t *testing.T, stage int) footprint {
	time.Sleep(20 * time.Second) // so that the reads of pods that have just gone can end
	runtime.GC()
	runtime.GC() // the second empties the pools
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	if *soakProfiles != "" {
		for _, profile := range []string{"heap", "goroutine"} {
			file, err := os.Create(filepath.Join(*soakProfiles, fmt.Sprintf("%s-%d.pprof", profile, stage)))
			if err != nil {
				t.Fatal(err)
			}
			if err := errors.Join(pprof.Lookup(profile).WriteTo(file, 0), file.Close()); err != nil {
				t.Fatal(err)
			}
		}
	}
	return footprint{runtime.NumGoroutine(), memory.HeapAlloc >> 10}
}

// takesRequests has a pod log five requests a second, and count them in its metrics.
const takesRequests = `httpd -p 8080 -h /tmp; while sleep 0.2; do n=$((n+1)); echo "10.0.0.1 - - [-] \"GET /item/$n HTTP/1.1\" 200 9";` +
	` printf "# TYPE http_requests_total counter\nhttp_requests_total{code=\"200\"} $n\n" >/tmp/metrics; done & :`

func TestSoakOfRolloutsAndLinkFaults(t *testing.T) {
	needsSoak(t)
	const stages = 8
	if *soakProfiles != "" {
		runtime.MemProfileRate = 4 << 10
	}
	s, random := newSpace(t), rand.New(rand.NewPCG(1, 1))
	t.Cleanup(func() { lab(t, "link", "restore") })
	targets := []string{
		s.deploys("Deployment", "web", 4), s.deploys("Deployment", "api", 2), s.deploys("DaemonSet", "agent", 1),
	}
	s.apply(strings.NewReplacer("httpd -p 8080", takesRequests, "metadata: {labels: {app: front}}",
		`metadata: {labels: {app: front}, annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}}`).Replace(manifest("Deployment", "front", 2)))
	targets = append(targets, "deployment/front")
	upgrade := func(release, hook string) {
		s.ships(deployers["helm3"], chartValues{Workloads: map[string]part{"cart": {Release: release}, "pay": {}}, Hook: hook, Config: release + "-config"},
			"--history-max=5")
	}
	upgrade("first", "")
	feed, program := inProcess(t, s)
	began, round := time.Now(), 0
	var footprints []footprint
	for stage := 1; stage <= stages; stage++ {
		for ; time.Since(began) < *soak*time.Duration(stage)/stages; round++ {
			release := fmt.Sprint([]string{"good", "bad"}[random.IntN(2)], round)
			if round%3 == 0 {
				upgrade(release, []string{"echo migrated", "echo ERROR no such table; exit 1"}[random.IntN(2)])
			}
			lab(t, "link", []string{"restore", "restore", "cut", "freeze"}[random.IntN(4)])
			s.inside("set", "env", targets[random.IntN(len(targets))], "RELEASE="+release)
			pressRandomKeys(program, random)
			lab(t, "link", "restore")
			time.Sleep(*soakRest)
		}
		upgrade(fmt.Sprint("calm", round), "")
		for _, target := range targets {
			s.releases(target, fmt.Sprint("calm", round))
			s.rolledOut(target)
		}
		for range 3 {
			program.Send(tea.KeyPressMsg{Code: tea.KeyEscape})
		}
		s.matches(feed)
		footprints = append(footprints, measureFootprint(t, stage))
		t.Logf("after %s and %d rounds: %+v", time.Since(began).Round(time.Second), round, footprints[stage-1])
	}
	// Histories and kept logs fill up to their bounds, which is well under this.
	early, last := footprints[stages/3], footprints[stages-1]
	if last.goroutines > early.goroutines+4 || last.heapKiB > early.heapKiB+1024 {
		t.Error("it grows")
	}
}

// matches waits until rolltop's pods and revisions are the cluster's, version for version.
func (s space) matches(feed *tappedFeed) {
	s.t.Helper()
	eventually(s.t, patience, func() (bool, string) {
		want := strings.Fields(s.kubectl("get", "deployments,daemonsets,replicasets,controllerrevisions,pods", "-l", "!job-name",
			"-o", `jsonpath={range .items[*]}{.metadata.name}@{.metadata.resourceVersion} {end}`))
		var got []string
		snapshot := feed.latest.Load()
		for _, v := range snapshot.Verdicts {
			got = append(got, v.Name+"@"+v.Object.GetResourceVersion())
			for _, revision := range v.Revisions() {
				got = append(got, revision.Name+"@"+revision.Object.GetResourceVersion())
			}
			for _, pod := range v.Pods() {
				got = append(got, pod.Name+"@"+pod.Version)
			}
		}
		slices.Sort(got)
		slices.Sort(want)
		current := snapshot.Link.State == store.Live && slices.Equal(got, want)
		return current, fmt.Sprintf("%v\ngot  %v\nwant %v", snapshot.Link, got, want)
	})
}

func TestSoakOfARecording(t *testing.T) {
	needsSoak(t)
	s, file := newSpace(t), filepath.Join(t.TempDir(), "recording")
	web := s.deploys("Deployment", "web", 50)
	u := s.opens(web, "--record", file).sees("COMPLETE")
	began := time.Now()
	s.releases(web, "two")
	u.sees("COMPLETE", "all on revision 2")
	s.releases(web, "bad")
	ctx, cancel := context.WithDeadline(t.Context(), began.Add(*soak-30*time.Second))
	defer cancel()
	u.sees("STUCK").presses("t").sees("bad is broken").presses(escape)
	<-ctx.Done()
	u.presses("u").confirms("undo").sees(servesAgain).quits()
	info, _ := os.Stat(file)
	t.Logf("%s of 50 pods, with a good release, a bad one and an undo: %d KB",
		time.Since(began).Round(time.Second), info.Size()/1000)
	if info.Size() > 1e6 {
		t.Error("that is over 1 MB")
	}
}
