// Package rollout is the screen of one rollout.
package rollout

import (
	"cmp"
	"math"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/dialog"
	"github.com/rolltop/rolltop/ui/panes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/share"
	"github.com/rolltop/rolltop/ui/widget"
)

// A rolloutScreen is one rollout: the answer on top, and old and new side by side below it.
type rolloutScreen struct {
	verdict *model.Verdict
	// gone says that the verdict is the last one of a rollout that no longer exists.
	gone     bool
	old, new side
	onOld    bool
	// cursorMoved says that the user has moved the cursor. Until then it goes to the pod in most trouble.
	cursorMoved bool
	// waiting is a key that needs the rollout's whole verdict, until that comes or another key does.
	waiting   *screen.KeyMsg
	logs      sideLogs
	isPreview bool
	dependencyPath
}

// New returns the screen of a rollout.
func New(v *model.Verdict) screen.Screen {
	s := &rolloutScreen{}
	s.show(v)
	return s
}

func (s *rolloutScreen) Role() screen.Role {
	return screen.Role{Place: keymap.Rollout, Verdict: s.verdict, Gone: s.gone}
}

func (s *rolloutScreen) Needs(f screen.Frame) []model.Need {
	if s.verdict.Visibility.Reading() {
		return nil
	}
	needs := append([]model.Need{{Query: screen.MetricsOf(s.verdict)}}, f.PermissionFor(s.verdict)...)
	if f.Height >= tallWindow && s.layOut(f).logs > 0 {
		for _, side := range loggingSides(s.verdict) {
			needs = append(needs, side.need())
		}
	}
	return needs
}

func (s *rolloutScreen) Hints(f screen.Frame) []screen.Hint {
	look := []screen.Hint{
		screen.Offer(keymap.Describe, "describe"),
		screen.Offer(keymap.Termination, "last exit"),
		screen.Offer(keymap.Events, "events"),
		screen.Offer(keymap.Logs, "logs"),
	}
	more := []screen.Hint{
		screen.Offer(keymap.Why, "why"),
		screen.Offer(keymap.History, "history"),
		screen.Offer(keymap.OldAgainstNew, "old against new"),
		screen.Offer(keymap.SideLogs, "all logs"),
		screen.Offer(keymap.YAML, "yaml"),
		screen.Offer(keymap.Save, "save"),
		screen.Offer(keymap.Back, "list"),
		screen.Offer(keymap.Quit, "quit"),
	}
	if dependency, ok := s.verdict.Dependency(); ok {
		look = slices.Insert(look, 0, screen.Offer(keymap.Dependency, "go to "+dependency.Name))
	}
	if len(s.cameFrom) > 0 {
		look = slices.Insert(look, 0, screen.Offer(keymap.Back, "back to "+s.cameFrom[len(s.cameFrom)-1].Name))
		more = slices.DeleteFunc(more, func(h screen.Hint) bool { return h.Name == keymap.Back })
	}
	if s.verdict.Canary.IsUnpromoted() { // what to do is the question then, and a narrow footer loses its end
		return slices.Concat(screen.PlaybackHints(f), dialog.Hints(f), look, more)
	}
	return slices.Concat(screen.PlaybackHints(f), look, dialog.Hints(f), more)
}

func (s *rolloutScreen) Update(f screen.Frame, msg tea.Msg) screen.Reply {
	switch msg := msg.(type) {
	case screen.KeyMsg:
		return s.press(f, msg)
	case screen.ClickMsg:
		s.click(f, msg)
	case screen.OtherRevisionMsg:
		return screen.Reply{Open: panes.New(keymap.History, s.selection())}
	case screen.LeftMsg:
		s.scopeBefore = cmp.Or(s.scopeBefore, msg.ScopeBefore)
	case screen.SnapshotMsg:
		s.follow(f.Snapshot)
		if s.awaited.Name != "" {
			return s.awaitDependency(f)
		}
		if s.waiting != nil {
			return s.press(f, *s.waiting)
		}
	}
	return screen.Reply{}
}

func (s *rolloutScreen) follow(snapshot *store.Snapshot) {
	v := snapshot.Find(s.verdict.Ref)
	s.gone = v == nil && snapshot.Listed
	if v != nil && v != s.verdict {
		s.show(v)
	}
}

func (s *rolloutScreen) show(v *model.Verdict) {
	s.verdict = v
	old := slices.DeleteFunc(slices.Clone(v.Old), func(r *model.Revision) bool { return !r.Live() })
	s.old.isOld, s.old.goneAt = true, time.Time{}
	s.old.hasFigures, s.new.hasFigures = figuresOf(v, true, math.MaxInt).Width() > 0, figuresOf(v, false, math.MaxInt).Width() > 0
	if len(old) == 0 && len(v.Old) > 0 && s.old.hasFigures { // it keeps its last figures
		old, s.old.goneAt = []*model.Revision{cmp.Or(v.Comparison.OldRevision, v.Old[0])}, v.Comparison.Old.Until
	}
	var current []*model.Revision
	if v.New != nil {
		current = []*model.Revision{v.New}
	}
	s.old.show(v, old, s.cursorMoved)
	s.new.show(v, current, s.cursorMoved)
	if !s.cursorMoved {
		onlyOldHasPods := len(s.new.pods) == 0 && len(s.old.pods) > 0
		onlyOldFails := s.old.failing(v) && !s.new.failing(v)
		s.onOld = onlyOldHasPods || onlyOldFails
	}
	s.onOld = s.onOld && len(old) > 0
}

func (s *rolloutScreen) active() *side {
	if s.onOld {
		return &s.old
	}
	return &s.new
}

// selection is what is under the cursor.
func (s *rolloutScreen) selection() screen.Selection {
	switch side := s.active(); {
	case len(side.pods) > 0:
		return side.pods[side.cursor.At]
	case len(side.revisions) > 0:
		return screen.Selection{Revision: side.revisions[0]}
	}
	return screen.Selection{}
}

// click puts the cursor on a pod.
func (s *rolloutScreen) click(f screen.Frame, at screen.ClickMsg) {
	layout := s.layOut(f)
	clicked, onOld := &s.new, len(s.old.revisions) > 0 && at.X < f.Width/2
	if onOld {
		clicked = &s.old
	}
	height := clicked.podRows(s.verdict, layout.boxHeight)
	from, to := clicked.cursor.Window(len(clicked.pods), height)
	const bottomEdge = 1
	if row := from + at.Y - len(layout.answer) - (clicked.overhead(s.verdict) - bottomEdge); row >= from && row < to {
		clicked.cursor.Move(row-clicked.cursor.At, len(clicked.pods), height)
		s.onOld, s.cursorMoved = onOld, true
	}
}

func (s *rolloutScreen) press(f screen.Frame, key screen.KeyMsg) screen.Reply {
	s.waiting, s.awaited = nil, model.Ref{}
	side := s.active()
	if rows, ok := widget.Step(key.Name, len(side.pods), f.Height/2); ok {
		side.cursor.Move(rows, len(side.pods), side.podRows(s.verdict, s.layOut(f).boxHeight))
		s.cursorMoved = true
		return screen.Reply{}
	}
	switch key.Name {
	case "":
		if f.Keys.Lookup(keymap.Pane, key.String()) == keymap.Search {
			return screen.Reply{Notice: screen.NewNotice(model.Caution, "search works in a pane, and in the list")}
		}
		return screen.Reply{}
	case keymap.Switch:
		s.onOld = !s.onOld && len(s.old.revisions) > 0
		s.cursorMoved = true
		return screen.Reply{}
	case keymap.Back:
		left := screen.LeftMsg{Rollout: s.verdict.Ref, Namespace: s.verdict.Namespace, ScopeBefore: s.scopeBefore}
		return screen.Reply{Close: true, PassOn: left}
	case keymap.Help:
		return s.openPane(key)
	default:
	}
	if screen.DetailsAreComing(f, s.verdict) && !s.gone {
		s.waiting = &key
		return screen.Reply{}
	}
	return s.act(f, key)
}

// act does what needs the rollout's whole verdict.
func (s *rolloutScreen) act(f screen.Frame, key screen.KeyMsg) screen.Reply {
	v := s.verdict
	if o, ok := dialog.OrderFor(key, v); ok {
		return screen.Reply{Open: dialog.New(o)}
	}
	switch key.Name {
	case keymap.Copy:
		if pod := s.selection().Pod; s.cursorMoved && pod != nil {
			return share.Copy(pod.Name, []line.Line{line.New(themes.Plain, pod.Name)})
		}
		return share.Copy("the verdict", screen.ReportOn(f.Snapshot, v).Verdict(v))
	case keymap.Save:
		return share.SaveReport(f, v.Namespace+"-"+v.Name, v)
	case keymap.Dependency:
		return s.goToDependency(f)
	case keymap.Open:
		key.Name = keymap.Describe
	default:
	}
	return s.openPane(key)
}

// openPane shows whatever the pane before it was about, or else what is under the cursor.
func (s *rolloutScreen) openPane(key screen.KeyMsg) screen.Reply {
	if !panes.Has(key.Name) {
		return screen.Reply{}
	}
	about := s.selection()
	if key.Selection != nil {
		about = *key.Selection
	}
	return screen.Reply{Open: panes.New(key.Name, about)}
}
