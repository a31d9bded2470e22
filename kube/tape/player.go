package tape

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/kube/store"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
)

const (
	frame    = 100 * time.Millisecond
	maxSpeed = 64
)

// A Player shows tapes as a live session would. It has no way to reach a cluster.
type Player struct {
	snapshots chan *model.Snapshot
	commands  chan func()
	demo      bool

	// The rest belongs to the goroutine that plays.
	decks  []*deck
	focus  model.Focus
	paused bool
	speed  int
}

// A deck is a tape and the position in it.
type deck struct {
	tape     *Tape
	reel     *reel
	position time.Time
	// stop is where playing halts: the end, or in the demo the moment before the action that the user is to take.
	stop time.Time
}

// Replay plays one recording from its start.
func Replay(ctx context.Context, crashed func(error), t *Tape) *Player {
	return play(ctx, crashed, false, t)
}

// Demo plays recordings side by side, each on its own clock, and lets the user take the actions in them.
func Demo(ctx context.Context, crashed func(error), tapes ...*Tape) *Player {
	return play(ctx, crashed, true, tapes...)
}

func play(ctx context.Context, crashed func(error), demo bool, tapes ...*Tape) *Player {
	p := &Player{snapshots: make(chan *model.Snapshot, 1), commands: make(chan func(), 256), demo: demo, speed: 1}
	for _, t := range tapes {
		d := &deck{tape: t, reel: newReel(t), position: t.Start, stop: t.End}
		if demo {
			d.position = t.DemoStart()
		}
		if demo && t.firstAction != nil {
			d.stop = d.position
		}
		p.decks = append(p.decks, d)
	}
	go store.Guard(crashed, func() { p.run(ctx) })
	return p
}

// DemoStart is just before the action that the user is to take. A case in which nothing changes starts at its end,
// by when everything that its panes show has been read.
func (t *Tape) DemoStart() time.Time {
	switch {
	case t.firstAction != nil:
		return t.firstAction.Action.Time.Add(-time.Millisecond)
	case len(t.Turns) == 1:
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
			for _, d := range p.decks {
				if !p.paused {
					d.position = model.Earliest(d.position.Add(frame*time.Duration(p.speed)), d.stop)
				}
			}
		}
	}
}

// front is the deck whose clock the screen shows.
func (p *Player) front() *deck {
	return p.decks[max(0, slices.IndexFunc(p.decks, func(d *deck) bool { return d.tape.Final.Find(p.focus.Rollout) != nil }))]
}

func (d *deck) snapshot(focus model.Focus) *model.Snapshot {
	if d.position.Before(d.reel.now) {
		d.reel = newReel(d.tape)
	}
	d.reel.store.Focus(focus)
	_ = d.reel.windTo(d.position) // the survey has read it all
	return d.reel.snapshot(d.position)
}

func (p *Player) snapshot() *model.Snapshot {
	front := p.front()
	whole := front.snapshot(p.focus)
	whole.Playback = &model.Playback{
		Demo: p.demo, Paused: p.paused, Speed: p.speed, Position: front.position.Sub(front.tape.Start), Length: front.tape.End.Sub(front.tape.Start),
	}
	if p.demo { // a pane has its content from the start, whenever it was opened in the recording
		present := whole.Answers
		whole.Answers = maps.Clone(front.tape.Final.Answers)
		maps.Copy(whole.Answers, present)
	}
	if len(p.decks) == 1 {
		return whole
	}
	whole.Scope = model.Scope{}
	for _, d := range p.decks {
		if d == front {
			continue
		}
		for _, v := range d.snapshot(p.focus).Verdicts {
			shifted := *v // its age in the list is read against the front deck's clock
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
func (p *Player) Snapshots() <-chan *model.Snapshot { return p.snapshots }

// Focus says what the user is looking at.
func (p *Player) Focus(focus model.Focus) { p.send(func() { p.focus = focus }) }

// TogglePause stops or starts the clock.
func (p *Player) TogglePause() { p.send(func() { p.paused = !p.paused }) }

// Faster doubles the speed.
func (p *Player) Faster() { p.send(func() { p.speed = min(2*p.speed, maxSpeed) }) }

// Slower halves it.
func (p *Player) Slower() { p.send(func() { p.speed = max(p.speed/2, 1) }) }

// NextTurn jumps to the next change of verdict, or the end, and pauses there.
func (p *Player) NextTurn() {
	p.send(func() {
		d := p.front()
		target := d.stop
		if i := slices.IndexFunc(d.tape.Turns, func(t Turn) bool { return p.follows(t) && t.Time.After(d.position) }); i >= 0 {
			target = model.Earliest(d.tape.Turns[i].Time, d.stop)
		}
		d.position, p.paused = target, true
	})
}

// PreviousTurn jumps back to the last change of verdict, or the start, and pauses there.
func (p *Player) PreviousTurn() {
	p.send(func() {
		d := p.front()
		target := d.tape.Start
		for _, turn := range d.tape.Turns {
			if p.follows(turn) && turn.Time.Before(d.position) {
				target = model.Latest(target, turn.Time)
			}
		}
		d.position, p.paused = target, true
	})
}

func (p *Player) follows(turn Turn) bool {
	return p.focus.Rollout == model.Ref{} || turn.Rollout == p.focus.Rollout
}

// recorded returns the deck in which a plan was carried out, or nil.
func (p *Player) recorded(wanted *plan.Plan) *deck {
	for _, d := range p.decks {
		if e := d.tape.firstAction; p.demo && e != nil && e.Action.Target == wanted.From.Ref && e.Action.Summary == wanted.Summary {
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
	for _, check := range p.recorded(wanted).tape.firstAction.Action.Checks {
		inquiries = append(inquiries, plan.Inquiry{Ask: func(context.Context) model.Check { return check }})
	}
	return inquiries
}

// Apply lets the recording go on past the action.
func (p *Player) Apply(_ context.Context, wanted *plan.Plan, _ []model.Check) model.ActionRecord {
	d := p.recorded(wanted)
	p.send(func() { d.position, d.stop, p.paused = d.tape.firstAction.Action.Time, d.tape.End, false })
	return *d.tape.firstAction.Action
}
