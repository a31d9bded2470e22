package recording

import (
	"context"
	"math"
	"slices"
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
	commands chan func()
	demo     bool
	cut      atomic.Bool

	// The rest belongs to the goroutine that plays.
	tracks []*track
	paused bool
	speed  int
}

func newPlayer(demo bool) *Player {
	return &Player{commands: make(chan func(), 256), demo: demo, speed: 1}
}

// Replay plays clusters of one file from its start.
// failed is told of a panic, or of a fault in a part that is read later.
func Replay(ctx context.Context, failed func(error), clusters ...*Recording) *Player {
	p := newPlayer(false)
	for _, t := range clusters {
		p.tracks = append(p.tracks, newTrack(t))
	}
	p.cut.Store(clusters[0].Cut)
	go store.CatchPanic(failed, func() {
		if err := p.run(ctx, clusters[0].rest); err != nil {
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
		p.publish()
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

// front is the track whose clock the demo shows.
func (p *Player) front() *track {
	for _, t := range p.tracks[1:] {
		if t.recording.Final.Find(p.tracks[0].focus.Rollout) != nil {
			return t
		}
	}
	return p.tracks[0]
}

func (p *Player) publish() {
	if p.demo {
		front := p.front()
		snapshot := p.snapshot(front, p.tracks[0].focus)
		p.completeDemo(snapshot, front)
		store.Publish(p.tracks[0].snapshots, snapshot)
		return
	}
	for _, t := range p.tracks {
		store.Publish(t.snapshots, p.snapshot(t, t.focus))
	}
}

func (p *Player) snapshot(t *track, focus store.Focus) *store.Snapshot {
	snapshot, start := t.snapshot(focus), t.recording.Start
	snapshot.Playback = &store.Playback{
		Demo: p.demo, Paused: p.paused, Speed: p.speed,
		Position: t.position.Sub(start), Length: t.recording.End.Sub(start),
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

// Snapshots yields the newest picture of the demo, or of the first cluster.
func (p *Player) Snapshots() <-chan *store.Snapshot { return p.tracks[0].snapshots }

// Focus says what the user is looking at.
func (p *Player) Focus(focus store.Focus) { p.send(func() { p.tracks[0].focus = focus }) }

// TogglePause stops or starts the clock.
func (p *Player) TogglePause() { p.send(func() { p.paused = !p.paused }) }

// Faster doubles the speed.
func (p *Player) Faster() { p.send(func() { p.speed = min(2*p.speed, maxSpeed) }) }

// Slower halves it.
func (p *Player) Slower() { p.send(func() { p.speed = max(p.speed/2, 1) }) }

// NextTransition jumps to the next change of verdict, or the end, and pauses there.
func (p *Player) NextTransition() { p.send(func() { p.jump(1, (*track).untilNext) }) }

// PreviousTransition jumps back to the last change of verdict, or the start, and pauses there.
func (p *Player) PreviousTransition() { p.send(func() { p.jump(-1, (*track).sincePrevious) }) }

// jump goes to the nearest change of the rollout that is open, or with none open, of any rollout.
func (p *Player) jump(direction time.Duration, distance func(*track, model.Ref) time.Duration) {
	p.paused = true
	if p.demo {
		front := p.front()
		front.position = front.position.Add(direction * distance(front, p.tracks[0].focus.Rollout))
		return
	}
	followed := p.tracks
	if i := slices.IndexFunc(p.tracks, func(t *track) bool { return t.focus.Rollout != model.Ref{} }); i >= 0 {
		followed = p.tracks[i : i+1]
	}
	nearest := time.Duration(math.MaxInt64)
	for _, t := range followed {
		nearest = min(nearest, distance(t, t.focus.Rollout))
	}
	for _, t := range p.tracks {
		t.position = t.position.Add(direction * nearest)
	}
}
