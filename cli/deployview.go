package cli

import (
	"context"
	"slices"
	"sync"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui/screen"
)

// A deployView shows the live screen while run waits. It opens once the command has no more use for the terminal,
// and shares the wait's session, so that both see the same.
type deployView struct {
	feed      *feed
	snapshots chan *store.Snapshot
	write     func(gate.Progress)
	ctx       context.Context
	stop      context.CancelFunc

	mu sync.Mutex
	// closed is nil unless the screen has been opened. held are the lines of the log that wait for the terminal.
	closed chan struct{}
	isOpen bool
	held   []gate.Progress
	// waitsFocus and screensFocus are what each of the two wants read.
	waitsFocus, screensFocus store.Focus
}

func newDeployView(f *feed, write func(gate.Progress)) *deployView {
	view := &deployView{feed: f, write: write, snapshots: make(chan *store.Snapshot, 1)}
	view.ctx, view.stop = context.WithCancel(f.ctx)
	f.view = view
	return view
}

func (v *deployView) progress(news gate.Progress) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.isOpen {
		v.held = append(v.held, news)
	} else {
		v.write(news)
	}
}

// share returns snapshots for the wait, and gives the screen each of them too.
func (v *deployView) share(ctx context.Context, source <-chan *store.Snapshot) <-chan *store.Snapshot {
	forWait := make(chan *store.Snapshot, 1)
	go func() {
		for {
			select {
			case s := <-source:
				store.Publish(forWait, s)
				store.Publish(v.snapshots, s)
			case <-ctx.Done():
				return
			}
		}
	}()
	return forWait
}

func (v *deployView) refocus(whose *store.Focus, focus store.Focus) {
	v.mu.Lock()
	defer v.mu.Unlock()
	*whose = focus
	both := v.waitsFocus
	both.Rollout, both.Several = v.screensFocus.Rollout, v.screensFocus.Several
	both.Needs = slices.Concat(both.Needs, v.screensFocus.Needs)
	v.feed.session.Focus(both)
}

// A viewedFeed is the session as the screen may use it. It cannot be made to watch anything else.
type viewedFeed struct {
	screen.Feed
	screen.BatchFeed
	view *deployView
}

func (f viewedFeed) Snapshots() <-chan *store.Snapshot { return f.view.snapshots }

func (f viewedFeed) Focus(focus store.Focus) { f.view.refocus(&f.view.screensFocus, focus) }

// open returns at once. If the user quits the screen, the wait goes on with its log.
func (v *deployView) open() {
	c := v.feed.cluster
	settings, err := c.global.settings()
	v.mu.Lock()
	defer v.mu.Unlock()
	if err != nil || v.ctx.Err() != nil {
		return // the log will do
	}
	c.applyGuard(settings)
	v.isOpen, v.closed = true, make(chan struct{})
	go func() {
		defer close(v.closed)
		_ = new(fullScreen).show(v.ctx, settings, screen.Options{ // the wait has the last word, whatever became of the screen
			Feed: viewedFeed{v.feed.session, v.feed.session, v}, Initial: v.feed.Initial(), WritesRecording: c.recorder != nil,
			ReadOnly: c.isReadOnly(), Protected: c.guard.Protected,
			Notice: "rolltop run is waiting for this deploy. Quitting shows the log instead.",
		})
		v.mu.Lock()
		defer v.mu.Unlock()
		for _, news := range v.held {
			v.write(news)
		}
		v.isOpen, v.held = false, nil
	}()
}

func (v *deployView) close() {
	v.mu.Lock()
	v.stop()
	closed := v.closed
	v.mu.Unlock()
	if closed != nil {
		<-closed
	}
	v.feed.view = nil
}
