// Package live keeps a store in step with a cluster, reads what its verdicts need, and publishes its snapshots.
package live

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/util/flowcontrol"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/store/withheld"
)

const (
	// Changes are shown at once until snapshotBurst snapshots have been made in a row, which is enough for all the
	// first answers of a status. After that they are gathered, so that keys are still served promptly.
	snapshotBurst      = 50
	snapshotsPerSecond = 25
	// shortestPause lets changes that arrive together go into one snapshot.
	shortestPause = 2 * time.Millisecond
)

// A Recorder is told everything that enters the store.
type Recorder interface {
	// Record takes the server's time, which is zero until the server has been heard.
	Record(now time.Time, change store.MaskedChange)
	// Trouble says why recording has stopped, if it has.
	Trouble() error
}

// Options set up a session.
type Options struct {
	Scope  store.Scope
	Focus  store.Focus
	NoLogs bool
	// NoLogText has logs judged as ever, and keeps their text out of every snapshot.
	NoLogText bool
	// NoScrape leaves the pods' own metrics unread.
	NoScrape bool
	// Recorder and Journal may be nil.
	Recorder Recorder
	Journal  func(model.ActionRecord) error
	// Crashed is told of a panic, which would otherwise end the process with the terminal still taken.
	Crashed func(error)
}

// A Session watches a cluster and publishes snapshots of it.
type Session struct {
	client    *kube.Client
	options   Options
	began     time.Time
	snapshots chan *store.Snapshot
	changed   chan struct{}
	pingNow   chan struct{}
	// These are handed over without the lock, so that a key press never waits for a rebuild.
	nextFocus  atomic.Pointer[store.Focus]
	nextScope  atomic.Pointer[store.Scope]
	nextRelist atomic.Pointer[time.Time]

	// acting is held by each action until it is on record.
	acting sync.RWMutex

	mu      sync.Mutex
	store   *store.Store
	jobs    map[model.Query]*job
	secrets map[model.Ref]*secretRead
	problem error
	link    store.Link
	// current is the last time at which the picture was known to be right.
	current time.Time
	// relistAsked is when Relist was last called, and listedAt is that once the lists are in.
	relistAsked, listedAt time.Time
	// unlogged is why the last action could not be written to the journal.
	unlogged error
}

// Start begins a session that lasts as long as ctx.
func Start(ctx context.Context, client *kube.Client, options Options) *Session {
	s := &Session{
		client:    client,
		options:   options,
		began:     time.Now(),
		store:     store.New(client.Context()),
		jobs:      map[model.Query]*job{},
		secrets:   map[model.Ref]*secretRead{},
		snapshots: make(chan *store.Snapshot, 1),
		changed:   make(chan struct{}, 1),
		pingNow:   make(chan struct{}, 1),
	}
	s.SetScope(options.Scope)
	s.Focus(options.Focus)
	signal(s.pingNow)
	go store.CatchPanic(options.Crashed, func() { s.publish(ctx) })
	go store.CatchPanic(options.Crashed, func() { s.monitor(ctx) })
	return s
}

// Snapshots yields the newest picture. One that nobody took in time is replaced.
func (s *Session) Snapshots() <-chan *store.Snapshot { return s.snapshots }

// Focus says what the user is looking at.
func (s *Session) Focus(focus store.Focus) {
	s.nextFocus.Store(&focus)
	s.wake()
}

// SetScope watches something else.
func (s *Session) SetScope(scope store.Scope) {
	s.nextScope.Store(&scope)
	s.wake()
}

// Relist has the workloads, their pods and their neighbours listed again.
func (s *Session) Relist() {
	s.nextRelist.Store(new(time.Now()))
	s.wake()
}

func (s *Session) wake() { signal(s.changed) }

// signal never waits: one that is already in the channel stands for this one too.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// publish turns changes and the passing of time into snapshots.
func (s *Session) publish(ctx context.Context) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	limiter := flowcontrol.NewTokenBucketRateLimiter(snapshotsPerSecond, snapshotBurst)
	for {
		limiter.Accept()
		ticked := false
		select {
		case <-ctx.Done():
			return
		case <-s.changed:
		case <-ticker.C:
			ticked = true
		}
		began := time.Now()
		store.Publish(s.snapshots, s.step(ctx, ticked))
		kube.Sleep(ctx, max(shortestPause, time.Since(began))) // the lists need the same lock, so they get half the time
	}
}

func (s *Session) step(ctx context.Context, ticked bool) *store.Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if scope := s.nextScope.Swap(nil); scope != nil {
		for query, j := range s.jobs {
			j.stop()
			delete(s.jobs, query)
		}
		clear(s.secrets)
		s.apply(store.Change{Scope: scope})
	}
	if focus := s.nextFocus.Swap(nil); focus != nil {
		s.store.Focus(*focus)
	}
	if asked := s.nextRelist.Swap(nil); asked != nil {
		s.relistAsked = *asked
		s.relist()
	}
	if s.listedAt != s.relistAsked && !s.isRelisting() {
		s.listedAt = s.relistAsked
	}
	if ticked {
		s.store.Tick()
		s.apply(store.Change{}) // so that a replay's clock runs through quiet spells too
	}
	s.updateLink()
	if s.problem == nil {
		defer s.reconcile(ctx) // with the needs of the verdicts that are made below
	}
	snapshot := s.store.Snapshot(s.client.Now())
	snapshot.Heard, snapshot.ListedAt, snapshot.Warning = s.current, s.listedAt, s.warning()
	if s.options.NoLogText {
		withheld.Remove(snapshot)
	}
	return snapshot
}

func (s *Session) warning() string {
	if recorder := s.options.Recorder; recorder != nil && recorder.Trouble() != nil {
		return recorder.Trouble().Error()
	}
	if s.unlogged != nil {
		return s.unlogged.Error()
	}
	return ""
}

func (s *Session) apply(change store.Change) {
	masked := s.store.Apply(change)
	if s.options.Recorder != nil {
		var now time.Time
		if s.client.EverHeard() {
			now = s.client.Now()
		}
		s.options.Recorder.Record(now, masked)
	}
}

// Finish is called once the context has ended. It waits until an action that was cut off is on record, and notes
// the time in the recording. Its error is for an action that could not be logged.
func (s *Session) Finish() error {
	s.acting.Lock()
	defer s.acting.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.apply(store.Change{})
	return s.unlogged
}
