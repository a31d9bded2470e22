package ui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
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
	waiting *keyMsg
	trail
}

func newRolloutScreen(v *model.Verdict) *rolloutScreen {
	s := &rolloutScreen{}
	s.show(v)
	return s
}

func (s *rolloutScreen) Role() role {
	return role{place: keymap.Rollout, verdict: s.verdict, gone: s.gone}
}

func (s *rolloutScreen) Needs(frame) []model.Need {
	if s.verdict.Visibility.Reading() {
		return nil
	}
	return []model.Need{{Query: metricsOf(s.verdict)}}
}

func metricsOf(v *model.Verdict) model.Query {
	return model.Query{Source: model.Metrics, Ref: model.Ref{Namespace: v.Namespace}, Labels: v.Selector}
}

func (s *rolloutScreen) Hints(f frame) []hint {
	look := []hint{
		{keymap.Describe, "describe"}, {keymap.Termination, "last exit"},
		{keymap.Events, "events"}, {keymap.Logs, "logs"},
	}
	more := []hint{
		{keymap.Why, "why"}, {keymap.Revisions, "revisions"}, {keymap.OldAgainstNew, "old against new"},
		{keymap.SideLogs, "all logs"}, {keymap.YAML, "yaml"}, {keymap.Save, "save"},
		{keymap.Back, "list"}, {keymap.Quit, "quit"},
	}
	if dependency, ok := s.verdict.Dependency(); ok {
		look = slices.Insert(look, 0, hint{keymap.Dependency, "go to " + dependency.Name})
	}
	if len(s.behind) > 0 {
		look = slices.Insert(look, 0, hint{keymap.Back, "back to " + s.behind[len(s.behind)-1].Name})
		more = slices.DeleteFunc(more, func(h hint) bool { return h.name == keymap.Back })
	}
	if s.verdict.Canary.IsOnTrial() { // what to do is the question then, and a narrow footer loses its end
		return slices.Concat(playbackHints(f), actionHints(f), look, more)
	}
	return slices.Concat(playbackHints(f), look, actionHints(f), more)
}

func (s *rolloutScreen) Update(f frame, msg tea.Msg) reply {
	switch msg := msg.(type) {
	case keyMsg:
		return s.press(f, msg)
	case otherRevisionMsg:
		return reply{open: newPane(keymap.Revisions, s.selection())}
	case leftMsg:
		s.scopeBefore = cmp.Or(s.scopeBefore, msg.scopeBefore)
	case snapshotMsg:
		s.follow(f.Snapshot)
		if s.sought.Name != "" {
			return s.awaitDependency(f)
		}
		if s.waiting != nil {
			return s.press(f, *s.waiting)
		}
	}
	return reply{}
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
	if len(old) == 0 && len(v.Old) > 0 && v.State != model.Complete {
		old = v.Old[:1]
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
func (s *rolloutScreen) selection() selection {
	switch side := s.active(); {
	case len(side.pods) > 0:
		return side.pods[side.cursor.at]
	case len(side.revisions) > 0:
		return selection{revision: side.revisions[0]}
	}
	return selection{}
}

func (s *rolloutScreen) press(f frame, key keyMsg) reply {
	s.waiting, s.sought = nil, model.Ref{}
	side := s.active()
	if rows, ok := step(key.name, len(side.pods), f.height/2); ok {
		side.cursor.move(rows, len(side.pods), side.podRows(s.verdict, s.layOut(f).boxHeight))
		s.cursorMoved = true
		return reply{}
	}
	switch key.name {
	case "":
		if f.keys.Lookup(keymap.Pane, key.String()) == keymap.Search {
			return reply{notice: newNotice(model.Caution, "search works in a pane, and in the list")}
		}
		return reply{}
	case keymap.Switch:
		s.onOld = !s.onOld && len(s.old.revisions) > 0
		s.cursorMoved = true
		return reply{}
	case keymap.Back:
		left := leftMsg{row: rowID{rollout: s.verdict.Ref}, namespace: s.verdict.Namespace, scopeBefore: s.scopeBefore}
		return reply{close: true, passOn: left}
	case keymap.Help:
		return s.openPane(key)
	default:
	}
	if detailsAreComing(f, s.verdict) && !s.gone {
		s.waiting = &key
		return reply{}
	}
	return s.act(f, key)
}

// act does what needs the rollout's whole verdict.
func (s *rolloutScreen) act(f frame, key keyMsg) reply {
	v := s.verdict
	if o, ok := orderFor(key, v); ok {
		return reply{open: &planner{order: o}}
	}
	switch key.name {
	case keymap.Copy:
		if pod := s.selection().pod; s.cursorMoved && pod != nil {
			return copyLines(pod.Name, []line.Line{line.New(themes.Plain, pod.Name)})
		}
		return copyLines("the verdict", reportOn(f.Snapshot, v).Verdict(v))
	case keymap.Save:
		return saveReport(f, v.Namespace+"-"+v.Name, v)
	case keymap.Dependency:
		return s.goToDependency(f)
	case keymap.Open:
		key.name = keymap.Describe
	default:
	}
	return s.openPane(key)
}

// openPane shows whatever the pane before it was about, or else what is under the cursor.
func (s *rolloutScreen) openPane(key keyMsg) reply {
	if panes[key.name] == nil {
		return reply{}
	}
	about := s.selection()
	if key.selection != nil {
		about = *key.selection
	}
	return reply{open: newPane(key.name, about)}
}
