package recording

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

const (
	frame    = 100 * time.Millisecond
	maxSpeed = 64
)

// A Player shows recordings as a live session would. It has no way to reach a cluster.
type Player struct {
	snapshots chan *store.Snapshot
	commands  chan func()
	demo      bool
	cut       atomic.Bool

	// The rest belongs to the goroutine that plays.
	tracks []*track
	focus  store.Focus
	paused bool
	speed  int
}

func newPlayer(demo bool, tracks ...*track) *Player {
	return &Player{
		snapshots: make(chan *store.Snapshot, 1), commands: make(chan func(), 256), demo: demo, tracks: tracks,
		speed: 1,
	}
}

// Replay plays one recording from its start. failed is told of a panic, or of a fault in a part that is read later.
func Replay(ctx context.Context, failed func(error), t *Recording) *Player {
	p := newPlayer(false, newTrack(t))
	p.cut.Store(t.Cut)
	go store.CatchPanic(failed, func() {
		if err := p.run(ctx, t.rest); err != nil {
			failed(err)
		}
	})
	return p
}

// Cut reports whether the recording has turned out to be one that the recorder did not get to finish.
func (p *Player) Cut() bool { return p.cut.Load() }

func (p *Player) run(ctx context.Context, rest <-chan progress) error {
	frames := time.NewTicker(frame)
	defer frames.Stop()
	for {
		store.Publish(p.snapshots, p.snapshot())
		select {
		case <-ctx.Done():
			return nil
		case command := <-p.commands:
			command()
		case more := <-rest:
			if more.err != nil {
				return more.err
			}
			p.tracks[0].extend(more.recording)
			p.cut.Store(more.recording.Cut)
		case <-frames.C:
			for _, t := range p.tracks {
				if !p.paused {
					t.position = model.Earliest(t.position.Add(frame*time.Duration(p.speed)), t.stop)
				}
			}
		}
	}
}

// front is the track whose clock the screen shows.
func (p *Player) front() *track {
	for _, t := range p.tracks[1:] {
		if t.recording.Final.Find(p.focus.Rollout) != nil {
			return t
		}
	}
	return p.tracks[0]
}

func (p *Player) snapshot() *store.Snapshot {
	front := p.front()
	snapshot := front.snapshot(p.focus)
	start := front.recording.Start
	snapshot.Playback = &store.Playback{
		Demo: p.demo, Paused: p.paused, Speed: p.speed,
		Position: front.position.Sub(start), Length: front.recording.End.Sub(start),
	}
	if p.demo {
		p.completeDemo(snapshot, front)
	}
	return snapshot
}

// send drops a command rather than keep a key press waiting behind a long rewind.
func (p *Player) send(command func()) {
	select {
	case p.commands <- command:
	default:
	}
}

// Snapshots yields the newest picture.
func (p *Player) Snapshots() <-chan *store.Snapshot { return p.snapshots }

// Focus says what the user is looking at.
func (p *Player) Focus(focus store.Focus) { p.send(func() { p.focus = focus }) }

// TogglePause stops or starts the clock.
func (p *Player) TogglePause() { p.send(func() { p.paused = !p.paused }) }

// Faster doubles the speed.
func (p *Player) Faster() { p.send(func() { p.speed = min(2*p.speed, maxSpeed) }) }

// Slower halves it.
func (p *Player) Slower() { p.send(func() { p.speed = max(p.speed/2, 1) }) }

// NextTransition jumps to the next change of verdict, or the end, and pauses there.
func (p *Player) NextTransition() {
	p.send(func() {
		t := p.front()
		target := t.stop
		for _, transition := range t.recording.Transitions {
			if p.follows(transition) && transition.Time.After(t.position) {
				target = model.Earliest(target, transition.Time)
			}
		}
		t.position, p.paused = target, true
	})
}

// PreviousTransition jumps back to the last change of verdict, or the start, and pauses there.
func (p *Player) PreviousTransition() {
	p.send(func() {
		t := p.front()
		target := t.recording.Start
		for _, transition := range t.recording.Transitions {
			if p.follows(transition) && transition.Time.Before(t.position) {
				target = model.Latest(target, transition.Time)
			}
		}
		t.position, p.paused = target, true
	})
}

func (p *Player) follows(transition Transition) bool {
	return p.focus.Rollout == model.Ref{} || transition.Rollout == p.focus.Rollout
}
