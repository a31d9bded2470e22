// Package gatetest has a cluster for tests of waiting. It is meant for the fake clock of testing/synctest.
package gatetest

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// A Feed shows its scenes in turn, with a snapshot each second as a live session gives. With none, it never answers.
type Feed struct {
	Context string
	Scope   store.Scope
	Scenes  []Scene
	// Focused is the last focus that was asked for, and Relists counts the calls of Relist.
	Focused  store.Focus
	Relists  int
	listedAt atomic.Pointer[time.Time]
}

// A Scene is how the cluster is from some time after it is first watched.
type Scene struct {
	From     time.Duration
	Verdicts []*model.Verdict
	Releases []*model.Release
	// Unwatched says that the watches miss it, so that it shows only once the cluster has been listed again.
	Unwatched bool
	// Link is live unless it is set.
	Link store.Link
}

// Down is a link that has been lost.
var Down = store.Link{State: store.Stale, Problem: "connection refused.\nCheck the network"}

// Showing is a scene of some verdicts.
func Showing(from time.Duration, verdicts ...*model.Verdict) Scene {
	return Scene{From: from, Verdicts: verdicts}
}

// Initial implements gate.Feed.
func (f *Feed) Initial() *store.Snapshot { return &store.Snapshot{Context: f.Context, Scope: f.Scope} }

// At returns the snapshot at some time after the start, or nil before the first scene.
func (f *Feed) At(elapsed time.Duration) (s *store.Snapshot) {
	for _, scene := range f.Scenes {
		listedAt := *cmp.Or(f.listedAt.Load(), new(time.Time))
		if scene.From > elapsed || scene.Unwatched && time.Since(listedAt) > elapsed-scene.From {
			break
		}
		s = f.Initial()
		s.Now, s.Heard, s.Listed, s.ListedAt = time.Now(), time.Now(), true, listedAt
		s.Verdicts, s.Releases, s.Link = scene.Verdicts, scene.Releases, scene.Link
		if s.Link.State == store.Connecting {
			s.Link.State = store.Live
		}
	}
	return s
}

// Watch implements gate.Feed.
func (f *Feed) Watch(ctx context.Context, focus store.Focus) <-chan *store.Snapshot {
	f.Focus(focus)
	snapshots := make(chan *store.Snapshot, 1)
	go func() {
		for began := time.Now(); ctx.Err() == nil; {
			if s := f.At(time.Since(began)); s != nil {
				store.Publish(snapshots, s)
			}
			select {
			case <-time.After(time.Second):
			case <-ctx.Done():
			}
		}
	}()
	return snapshots
}

// Focus implements gate.Feed.
func (f *Feed) Focus(focus store.Focus) { f.Focused = focus }

// Relist implements gate.Feed. The next snapshot has the result.
func (f *Feed) Relist() {
	f.Relists++
	f.listedAt.Store(new(time.Now()))
}

// Missing implements gate.Feed.
func (*Feed) Missing(_ context.Context, _ *store.Snapshot, target model.Ref) error {
	if target.Name == "" {
		return nil
	}
	return fmt.Errorf("%s was not found", target)
}

// MissingRelease implements gate.Feed.
func (*Feed) MissingRelease(_ context.Context, _ *store.Snapshot, name string) error {
	return fmt.Errorf("release/%s was not found", name)
}
