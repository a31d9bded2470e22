package recording

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/store"
)

// leadIn is how long a demo shows a healthy rollout before its deploy.
const leadIn = 3 * time.Second

// deployedAt returns when the deploy began that an action takes back, if the recording is from before that.
func (t *Recording) deployedAt() (at time.Time, ok bool) {
	changes := t.Transitions
	if t.firstAction == nil || len(changes) < 2 || changes[0].State != model.Complete || changes[0].Rollout != changes[1].Rollout {
		return at, false
	}
	return changes[1].Time, true
}

// Demo plays recordings side by side, each on its own clock, and lets the user take the actions in them.
func Demo(ctx context.Context, crashed func(error), recordings ...*Recording) *Player {
	p := newPlayer(true)
	for _, recording := range recordings {
		t := newTrack(recording)
		t.position = recording.DemoStart()
		if recording.firstAction != nil {
			t.stop = t.position
		}
		if deployed, ok := recording.deployedAt(); ok && len(recordings) == 1 {
			t.position = model.Latest(recording.Start, deployed.Add(-leadIn))
		}
		p.tracks = append(p.tracks, t)
	}
	go store.CatchPanic(crashed, func() { _ = p.run(ctx, nil) }) // they have been read whole
	return p
}

// completeDemo adds the other tracks to the front one's snapshot.
func (p *Player) completeDemo(whole *store.Snapshot, front *track) {
	// A pane has its content from the start, whenever it was opened in the recording.
	present := whole.Answers
	whole.Answers = maps.Clone(front.recording.Final.Answers)
	maps.Copy(whole.Answers, present)
	whole.Releases = slices.Clone(whole.Releases) // the store has them too
	for _, t := range p.tracks {
		if t == front {
			continue
		}
		whole.Scope = store.Scope{}
		addShifted(whole, t.snapshot(p.tracks[0].focus), front.position.Sub(t.position))
	}
	slices.SortFunc(whole.Verdicts, model.CompareVerdicts)
	slices.SortFunc(whole.Releases, model.CompareReleases)
}

// addShifted adds copies whose ages can be read against the clock of the whole.
func addShifted(whole, part *store.Snapshot, shift time.Duration) {
	copies := map[*model.Verdict]*model.Verdict{}
	for _, v := range part.Verdicts {
		shifted := *v
		shifted.Since, shifted.ClockShift = v.Since.Add(shift), shift
		copies[v] = &shifted
		whole.Verdicts = append(whole.Verdicts, &shifted)
	}
	copiesOf := func(originals []*model.Verdict) (verdicts []*model.Verdict) {
		for _, v := range originals {
			verdicts = append(verdicts, copies[v])
		}
		return verdicts
	}
	for _, r := range part.Releases {
		shifted := *r
		shifted.Since = r.Since.Add(shift)
		shifted.Members, shifted.Changed = copiesOf(r.Members), copiesOf(r.Changed)
		shifted.Causes = slices.Clone(r.Causes)
		for i, cause := range r.Causes {
			shifted.Causes[i].Members = copiesOf(cause.Members)
		}
		whole.Releases = append(whole.Releases, &shifted)
	}
}

// recorded returns the track in which a plan was carried out, or nil.
func (p *Player) recorded(wanted *plan.Plan) *track {
	for _, t := range p.tracks {
		e := t.recording.firstAction
		if p.demo && e != nil && e.Action.Target == wanted.From.Ref && e.Action.Summary == wanted.Summary {
			return t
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
		return fmt.Errorf("the demo has no recording of that %s; on a cluster it would ask you to confirm",
			wanted.Action)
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
	t := p.recorded(wanted)
	action := *t.recording.firstAction.Action
	p.send(func() {
		t.position, t.stop = action.Time, t.recording.End
		p.paused = false
	})
	return action
}
