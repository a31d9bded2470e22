package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

const tooLate = "It changed before you confirmed, so nothing was written"

// A planner turns an order into a dialog. It is on screen only while it waits for what that takes.
type planner struct {
	order order
	// again says that an earlier plan for the order was confirmed too late.
	again bool
	// outdated is the rollout of that plan, if it was for one. The next plan waits for its successor.
	outdated *model.Rollout
	// cancel is set while the plan for a release is being read.
	cancel context.CancelFunc
}

type plannedMsg struct {
	planner *planner
	batch   *plan.Batch
	err     error
}

func (p *planner) Role() role {
	return role{place: keymap.Dialog, box: true, detailed: p.order.rollouts}
}

func (*planner) Needs(frame) []model.Need { return nil }

func (*planner) Hints(frame) []hint { return []hint{{keymap.Back, "cancel"}} }

func (p *planner) View(f frame) picture {
	words := line.New(themes.Muted, " reading what it would change…")
	if p.again {
		words = line.New(themes.Warning, " it has changed; planning again…")
	}
	title := line.New(themes.Strong, text.Capital(string(p.order.request.Action))+" on "+f.Context)
	width := min(f.width, widestDialog)
	return picture{rows: box(title, hints(f.keys, p.Hints(f)...), []line.Line{words}, width, themes.Accent)}
}

func (p *planner) Update(f frame, msg tea.Msg) (r reply) {
	switch msg := msg.(type) {
	case keyMsg:
		r.close = dismisses(msg)
		if msg.name == keymap.Quit {
			r.command = tea.Quit
		}
	case suspendMsg:
		r.close = true
	case openedMsg, snapshotMsg:
		if p.cancel == nil {
			r = p.plan(f)
		}
	case plannedMsg:
		if msg.planner == p {
			r = p.propose(f, msg.batch, msg.err)
		}
	}
	if r.close && p.cancel != nil {
		p.cancel()
	}
	return r
}

func dismisses(key keyMsg) bool {
	return key.Code == tea.KeyEscape || key.name == keymap.Back || key.name == keymap.Cancel
}

func (p *planner) plan(f frame) reply {
	if p.order.release.Exists() {
		return p.planRelease(f)
	}
	var verdicts []*model.Verdict
	for _, ref := range p.order.rollouts {
		v := f.Find(ref)
		switch {
		case v != nil:
			verdicts = append(verdicts, v)
		case f.Listed:
			deleted := ref.String() + " has been deleted; nothing was written"
			return reply{close: true, notice: newNotice(model.Fails, deleted)}
		default:
			return reply{}
		}
	}
	if detailsAreComing(f, verdicts...) || p.outdated != nil && !succeeds(verdicts[0], p.outdated) {
		return reply{}
	}
	if owner := verdicts[0].Undo.Release; owner.Exists() && p.order.isPlainUndo() && f.Playback == nil &&
		plan.Meant(model.Undo, verdicts[0]) == model.Undo {
		p.order.release = owner
		return p.planRelease(f)
	}
	batch, err := plan.ForEach(p.order.request, verdicts, f.Now)
	return p.propose(f, batch, err)
}

func detailsAreComing(f frame, verdicts ...*model.Verdict) bool {
	brief := func(v *model.Verdict) bool { return !v.Detailed }
	return f.Link.State != store.Stale && slices.ContainsFunc(verdicts, brief)
}

// succeeds reports whether the watch has brought a later rollout, and the controller has caught up with it.
func succeeds(v *model.Verdict, outdated *model.Rollout) bool {
	controllerIsBehind := !v.Observed && v.State != model.Stuck
	return v.Rollout != outdated && !controllerIsBehind && !v.Visibility.Reading()
}

func (p *planner) planRelease(f frame) reply {
	release := findRelease(f.Snapshot, p.order.release)
	if release == nil && len(p.order.rollouts) == 1 && f.Find(p.order.rollouts[0]) != nil { // only this member is watched
		release = &model.Release{Owner: p.order.release, Members: []*model.Verdict{f.Find(p.order.rollouts[0])}, Partial: true}
	}
	feed, canPlan := f.options.Feed.(BatchFeed)
	switch {
	case !canPlan:
		return p.propose(f, nil, errOneAtATime)
	case f.options.ReadOnly:
		return p.propose(f, nil, errors.New("read-only mode: actions are turned off"))
	case release == nil:
		return p.propose(f, nil, errors.New("the release no longer exists"))
	}
	p.order.rollouts = refsOf(release.Members)
	if detailsAreComing(f, release.Members...) {
		return reply{}
	}
	ctx, cancel := context.WithCancel(f.ctx)
	p.cancel = cancel
	request := p.order.request
	return reply{command: func() tea.Msg {
		batch, err := feed.PlanRelease(ctx, request, release)
		return plannedMsg{p, batch, err}
	}}
}

var errOneAtATime = errors.New("a recording cannot act on several rollouts; on a cluster, one dialog would")

// propose makes way for the dialog, or says why there can be none.
func (p *planner) propose(f frame, batch *plan.Batch, err error) reply {
	if err == nil {
		err = permits(f.options.Feed, batch)
	}
	var words string
	grade := model.Fails
	switch {
	case err != nil:
		words = err.Error()
	case len(batch.Plans) == 0:
		grade, words = model.Passed, whyNothingToDo(batch)
	default:
		if p.again {
			p.order.warning = tooLate + ". This is the new plan."
		}
		return reply{close: true, open: &dialog{order: p.order, batch: batch}}
	}
	if p.again {
		words = tooLate + ": " + words
	}
	return reply{close: true, notice: newNotice(grade, words)}
}

func permits(feed Feed, batch *plan.Batch) error {
	if _, ok := feed.(BatchFeed); !ok && len(batch.Plans) > 1 {
		return errOneAtATime
	}
	for _, p := range batch.Plans {
		if err := feed.Permits(p); err != nil {
			return err
		}
	}
	return nil
}

func whyNothingToDo(batch *plan.Batch) string {
	switch left := batch.LeftAlone; len(left) {
	case 0:
		return "there is nothing to do"
	case 1:
		return "nothing to do: " + left[0].Why
	default:
		return fmt.Sprintf("there is nothing to do for any of the %d. Of %s: %s", len(left), left[0].Ref, left[0].Why)
	}
}
