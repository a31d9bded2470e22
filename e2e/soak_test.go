//go:build e2e

package e2e

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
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
	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui"
)

var soak = flag.Duration("soak", 0, "run the soaks, each for this long")

// A tappedFeed lets the test see the snapshots that the interface gets.
type tappedFeed struct {
	*kube.Session
	out    chan *store.Snapshot
	latest atomic.Pointer[store.Snapshot]
}

func (f *tappedFeed) Snapshots() <-chan *store.Snapshot { return f.out }

// The soak runs rolltop inside the test, where its goroutines and heap can be counted.
func inProcess(t *testing.T, s space) (*tappedFeed, *tea.Program) {
	config, err := kube.BindFlags(pflag.NewFlagSet("", pflag.ContinueOnError)).Load()
	if err != nil {
		t.Fatal(err)
	}
	client, err := kube.NewClient(config, "soak", true)
	if err != nil {
		t.Fatal(err)
	}
	slog.SetDefault(slog.New(slog.DiscardHandler))
	klog.SetSlogLogger(slog.Default())
	ctx, scope := t.Context(), store.Scope{Namespace: s.name}
	recorder := recording.NewRecorder(discard{}, "", "")
	feed := &tappedFeed{Session: client.Watch(ctx, kube.Options{Scope: scope, Recorder: recorder, Crashed: func(err error) { t.Error(err) }}), out: make(chan *store.Snapshot, 1)}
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
	program := tea.NewProgram(ui.New(ctx, ui.Options{Feed: feed, Keys: keymap.Default(), Initial: &store.Snapshot{}, Zone: time.UTC, ReadOnly: true}),
		tea.WithContext(ctx), tea.WithInput(nil), tea.WithOutput(io.Discard), tea.WithWindowSize(120, 40), tea.WithoutSignalHandler())
	go program.Run() //nolint:errcheck // it ends with the test's context
	return feed, program
}

type discard struct{}

func (discard) Write(p []byte) (int, error) { return len(p), nil }

func (discard) Close() error { return nil }

func TestSoakOfRolloutsAndLinkFaults(t *testing.T) {
	if needsLab(t); *soak == 0 {
		t.Skip("only with -soak")
	}
	s, random := newSpace(t), rand.New(rand.NewPCG(1, 1))
	t.Cleanup(func() { lab(t, "link", "restore") })
	targets := []string{s.deploys("Deployment", "web", 4), s.deploys("Deployment", "api", 2), s.deploys("DaemonSet", "agent", 1)}
	feed, program := inProcess(t, s)
	round := 0
	churn := func(duration time.Duration) (goroutines int, heap uint64) {
		for end := time.Now().Add(duration); time.Now().Before(end); round++ {
			fault := []string{"restore", "restore", "cut", "freeze"}[random.IntN(4)]
			lab(t, "link", fault)
			s.inside("set", "env", targets[random.IntN(len(targets))], fmt.Sprint("RELEASE=", []string{"good", "bad"}[random.IntN(2)], round))
			for range 10 + random.IntN(40) {
				if key := "jkdtelpyzw\x1b\x1b\r\t"[random.IntN(14)]; key < ' ' {
					program.Send(tea.KeyPressMsg{Code: rune(key)})
				} else {
					program.Send(tea.KeyPressMsg{Code: rune(key), Text: string(key)})
				}
				time.Sleep(200 * time.Millisecond) // the pace of the load, not a wait for anything
			}
			lab(t, "link", "restore")
		}
		for _, target := range targets {
			s.releases(target, fmt.Sprint("calm", round))
			s.rolledOut(target)
		}
		for range 3 {
			program.Send(tea.KeyPressMsg{Code: tea.KeyEscape})
		}
		s.matches(feed)
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		return runtime.NumGoroutine(), memory.HeapAlloc >> 10
	}
	goroutinesBefore, heapBefore := churn(*soak / 3)
	goroutines, heap := churn(*soak * 2 / 3)
	t.Logf("%d rounds; goroutines %d then %d; heap %d KiB then %d KiB", round, goroutinesBefore, goroutines, heapBefore, heap)
	// Histories and kept logs fill up to their bounds, which is well under this.
	if goroutines > goroutinesBefore+4 || heap > heapBefore+1024 {
		t.Error("it grows")
	}
}

// matches waits until rolltop's pods and revisions are the cluster's, version for version.
func (s space) matches(feed *tappedFeed) {
	s.t.Helper()
	eventually(s.t, patience, func() (bool, string) {
		want := strings.Fields(s.kubectl("get", "deployments,daemonsets,replicasets,controllerrevisions,pods", "-o", `jsonpath={range .items[*]}{.metadata.name}@{.metadata.resourceVersion} {end}`))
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
		return snapshot.Link.State == store.Live && slices.Equal(got, want), fmt.Sprintf("%v\ngot  %v\nwant %v", snapshot.Link, got, want)
	})
}

func TestSoakOfARecording(t *testing.T) {
	if needsLab(t); *soak == 0 {
		t.Skip("only with -soak")
	}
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
	u.presses("u").confirms("undo").sees("recovered").quits()
	info, _ := os.Stat(file)
	if t.Logf("%s of 50 pods, with a good release, a bad one and an undo: %d KB", time.Since(began).Round(time.Second), info.Size()/1000); info.Size() > 1e6 {
		t.Error("that is over 1 MB")
	}
}
