package recording

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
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

	// The rest belongs to the goroutine that plays.
	tracks []*track
	focus  store.Focus
	paused bool
	speed  int
}

// A track is a recording and the position in it.
type track struct {
	recording *Recording
	reader    *reader
	position  time.Time
	// stop is where playing halts: the end, or in the demo the moment before the action that the user is to take.
	stop time.Time
}

// Replay plays one recording from its start.
func Replay(ctx context.Context, crashed func(error), t *Recording) *Player {
	return play(ctx, crashed, false, t)
}

// Demo plays recordings side by side, each on its own clock, and lets the user take the actions in them.
func Demo(ctx context.Context, crashed func(error), recordings ...*Recording) *Player {
	return play(ctx, crashed, true, recordings...)
}

func play(ctx context.Context, crashed func(error), demo bool, recordings ...*Recording) *Player {
	p := &Player{snapshots: make(chan *store.Snapshot, 1), commands: make(chan func(), 256), demo: demo, speed: 1}
	for _, t := range recordings {
		d := &track{recording: t, reader: newReader(t), position: t.Start, stop: t.End}
		if demo {
			d.position = t.DemoStart()
		}
		if demo && t.firstAction != nil {
			d.stop = d.position
		}
		p.tracks = append(p.tracks, d)
	}
	go store.CatchPanic(crashed, func() { p.run(ctx) })
	return p
}

// DemoStart is just before the action that the user is to take. A case in which nothing changes starts at its end,
// by when everything that its panes show has been read.
func (t *Recording) DemoStart() time.Time {
	switch {
	case t.firstAction != nil:
		return t.firstAction.Action.Time.Add(-time.Millisecond)
	case len(t.Transitions) == 1:
		return t.End
	}
	return t.Start
}

func (p *Player) run(ctx context.Context) {
	frames := time.NewTicker(frame)
	defer frames.Stop()
	for {
		store.Publish(p.snapshots, p.snapshot())
		select {
		case <-ctx.Done():
			return
		case command := <-p.commands:
			command()
		case <-frames.C:
			for _, d := range p.tracks {
				if !p.paused {
					d.position = model.Earliest(d.position.Add(frame*time.Duration(p.speed)), d.stop)
				}
			}
		}
	}
}

// front is the track whose clock the screen shows.
func (p *Player) front() *track {
	return p.tracks[max(0, slices.IndexFunc(p.tracks, func(d *track) bool { return d.recording.Final.Find(p.focus.Rollout) != nil }))]
}

func (d *track) snapshot(focus store.Focus) *store.Snapshot {
	if d.position.Before(d.reader.now) {
		d.reader = newReader(d.recording)
	}
	d.reader.store.Focus(focus)
	_ = d.reader.advanceTo(d.position) // the survey has read it all
	return d.reader.snapshot(d.position)
}

func (p *Player) snapshot() *store.Snapshot {
	front := p.front()
	whole := front.snapshot(p.focus)
	whole.Playback = &store.Playback{
		Demo: p.demo, Paused: p.paused, Speed: p.speed, Position: front.position.Sub(front.recording.Start), Length: front.recording.End.Sub(front.recording.Start),
	}
	if p.demo { // a pane has its content from the start, whenever it was opened in the recording
		present := whole.Answers
		whole.Answers = maps.Clone(front.recording.Final.Answers)
		maps.Copy(whole.Answers, present)
	}
	if len(p.tracks) == 1 {
		return whole
	}
	whole.Scope = store.Scope{}
	for _, d := range p.tracks {
		if d == front {
			continue
		}
		for _, v := range d.snapshot(p.focus).Verdicts {
			shifted := *v // its age in the list is read against the front track's clock
			shifted.Since = v.Since.Add(front.position.Sub(d.position))
			whole.Verdicts = append(whole.Verdicts, &shifted)
		}
	}
	slices.SortFunc(whole.Verdicts, model.CompareVerdicts)
	return whole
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
		d := p.front()
		target := d.stop
		if i := slices.IndexFunc(d.recording.Transitions, func(t Transition) bool { return p.follows(t) && t.Time.After(d.position) }); i >= 0 {
			target = model.Earliest(d.recording.Transitions[i].Time, d.stop)
		}
		d.position, p.paused = target, true
	})
}

// PreviousTransition jumps back to the last change of verdict, or the start, and pauses there.
func (p *Player) PreviousTransition() {
	p.send(func() {
		d := p.front()
		target := d.recording.Start
		for _, transition := range d.recording.Transitions {
			if p.follows(transition) && transition.Time.Before(d.position) {
				target = model.Latest(target, transition.Time)
			}
		}
		d.position, p.paused = target, true
	})
}

func (p *Player) follows(transition Transition) bool {
	return p.focus.Rollout == model.Ref{} || transition.Rollout == p.focus.Rollout
}

// recorded returns the track in which a plan was carried out, or nil.
func (p *Player) recorded(wanted *plan.Plan) *track {
	for _, d := range p.tracks {
		if e := d.recording.firstAction; p.demo && e != nil && e.Action.Target == wanted.From.Ref && e.Action.Summary == wanted.Summary {
			return d
		}
	}
	return nil
}

// Permits allows only what the demo has a recording of.
func (p *Player) Permits(wanted *plan.Plan) error {
	switch {
	case !p.demo:
		return errors.New("this is a replay: it cannot touch a cluster")
	case p.recorded(wanted) == nil:
		return errors.New("the demo has no recording of that " + string(wanted.Action) + "; on a cluster it would ask you to confirm")
	}
	return nil
}

// Checks gives the answers that the cluster gave.
func (p *Player) Checks(wanted *plan.Plan) (inquiries []plan.Inquiry) {
	for _, check := range p.recorded(wanted).recording.firstAction.Action.Checks {
		inquiries = append(inquiries, plan.Inquiry{Ask: func(context.Context) model.Check { return check }})
	}
	return inquiries
}

// Apply lets the recording go on past the action.
func (p *Player) Apply(_ context.Context, wanted *plan.Plan, _ []model.Check) model.ActionRecord {
	d := p.recorded(wanted)
	p.send(func() { d.position, d.stop, p.paused = d.recording.firstAction.Action.Time, d.recording.End, false })
	return *d.recording.firstAction.Action
}
