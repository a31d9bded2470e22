package dialog

import (
	"context"
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

const tooLate = "It changed before you confirmed, so nothing was written"

// A planner turns an order into a dialog. It is on screen only while it waits for what that takes.
type planner struct {
	order Order
	// again says that an earlier plan for the order was confirmed too late.
	again bool
	// outdated is the rollout of that plan, if it was for one. The next plan waits for its successor.
	outdated *model.Rollout
	// cancel is set while the plan for a release is being read.
	cancel context.CancelFunc
}

// New returns the dialog that shows the plan for an order and asks for its confirmation.
func New(o Order) screen.Screen { return &planner{order: o} }

type plannedMsg struct {
	planner *planner
	batch   *plan.Batch
	err     error
}

func (p *planner) Role() screen.Role {
	return screen.Role{Place: keymap.Dialog, Box: true, Detailed: p.order.rollouts}
}

func (*planner) Needs(screen.Frame) []model.Need { return nil }

func (*planner) Hints(screen.Frame) []screen.Hint {
	return []screen.Hint{screen.Offer(keymap.Back, "cancel")}
}

func (p *planner) View(f screen.Frame) screen.Drawing {
	words := line.New(themes.Muted, " reading what it would change…")
	if p.again {
		words = line.New(themes.Warning, " it has changed; planning again…")
	}
	title := line.New(themes.Strong, text.Capital(string(p.order.request.Action))+" on "+f.Context)
	width := min(f.Width, widestDialog)
	caption := screen.HintLine(f.Keys, p.Hints(f)...)
	return screen.Drawing{Rows: widget.Box(title, caption, []line.Line{words}, width, themes.Accent)}
}

func (p *planner) Update(f screen.Frame, msg tea.Msg) (r screen.Reply) {
	switch msg := msg.(type) {
	case screen.KeyMsg:
		r.Close = dismisses(msg)
		if msg.Name == keymap.Quit {
			r.Command = tea.Quit
		}
	case screen.SuspendMsg:
		r.Close = true
	case screen.OpenedMsg, screen.SnapshotMsg:
		if p.cancel == nil {
			r = p.plan(f)
		}
	case plannedMsg:
		if msg.planner == p {
			r = p.propose(f, msg.batch, msg.err)
		}
	}
	if r.Close && p.cancel != nil {
		p.cancel()
	}
	return r
}

func dismisses(key screen.KeyMsg) bool {
	return key.Code == tea.KeyEscape || key.Name == keymap.Back || key.Name == keymap.Cancel
}

func (p *planner) plan(f screen.Frame) screen.Reply {
	if p.order.Release.Exists() {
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
			return screen.Reply{Close: true, Notice: screen.NewNotice(model.Fails, deleted)}
		default:
			return screen.Reply{}
		}
	}
	if screen.DetailsAreComing(f, verdicts...) || p.outdated != nil && !succeeds(verdicts[0], p.outdated) {
		return screen.Reply{}
	}
	if owner := verdicts[0].Undo.Release; owner.Exists() && p.order.isPlainUndo() && f.Playback == nil &&
		plan.Meant(model.Undo, verdicts[0]) == model.Undo {
		p.order.Release = owner
		return p.planRelease(f)
	}
	batch, err := plan.ForEach(p.order.request, verdicts, f.Now)
	return p.propose(f, batch, err)
}

// succeeds reports whether the watch has brought a later rollout, and the controller has caught up with it.
func succeeds(v *model.Verdict, outdated *model.Rollout) bool {
	controllerIsBehind := !v.Observed && v.State != model.Stuck
	return v.Rollout != outdated && !controllerIsBehind && !v.Visibility.Reading()
}

func (p *planner) planRelease(f screen.Frame) screen.Reply {
	release := screen.FindRelease(f.Snapshot, p.order.Release)
	if release == nil && len(p.order.rollouts) == 1 && f.Find(p.order.rollouts[0]) != nil { // only this member is watched
		release = &model.Release{Owner: p.order.Release, Members: []*model.Verdict{f.Find(p.order.rollouts[0])}, Partial: true}
	}
	feed, canPlan := f.Options.Feed.(screen.BatchFeed)
	switch {
	case !canPlan:
		return p.propose(f, nil, errOneAtATime)
	case f.Options.ReadOnly:
		return p.propose(f, nil, errors.New("read-only mode: actions are turned off"))
	case release == nil:
		return p.propose(f, nil, errors.New("the release no longer exists"))
	}
	p.order.rollouts = refsOf(release.Members)
	if screen.DetailsAreComing(f, release.Members...) {
		return screen.Reply{}
	}
	ctx, cancel := context.WithCancel(f.Ctx)
	p.cancel = cancel
	request := p.order.request
	return screen.Reply{Command: func() tea.Msg {
		batch, err := feed.PlanRelease(ctx, request, release)
		return plannedMsg{p, batch, err}
	}}
}

var errOneAtATime = errors.New("a recording cannot act on several rollouts; on a cluster, one dialog would")

// propose makes way for the dialog, or says why there can be none.
func (p *planner) propose(f screen.Frame, batch *plan.Batch, err error) screen.Reply {
	if err == nil {
		err = permits(f.Options.Feed, batch)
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
		return screen.Reply{Close: true, Open: &dialog{order: p.order, batch: batch}}
	}
	if p.again {
		words = tooLate + ": " + words
	}
	return screen.Reply{Close: true, Notice: screen.NewNotice(grade, words)}
}

func permits(feed screen.Feed, batch *plan.Batch) error {
	if _, ok := feed.(screen.BatchFeed); !ok && len(batch.Plans) > 1 {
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
