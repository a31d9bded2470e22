package ui

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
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
	// steered says that the user has moved the cursor. Until then it goes to the pod in most trouble.
	steered bool
}

func newRolloutScreen(v *model.Verdict) *rolloutScreen {
	s := &rolloutScreen{}
	s.show(v)
	return s
}

func (s *rolloutScreen) follow(snapshot *store.Snapshot) {
	v := snapshot.Find(s.verdict.Ref)
	if s.gone = v == nil && snapshot.Listed; v != nil && v != s.verdict {
		s.show(v)
	}
}

func (s *rolloutScreen) show(v *model.Verdict) {
	s.verdict = v
	live := slices.DeleteFunc(slices.Clone(v.Old), func(r *model.Revision) bool { return !r.Live() })
	if len(live) == 0 && len(v.Old) > 0 && v.State != model.Complete {
		live = v.Old[:1]
	}
	s.old.show(v, live, s.steered)
	s.new.show(v, slices.DeleteFunc([]*model.Revision{v.New}, func(r *model.Revision) bool { return r == nil }), s.steered)
	if !s.steered {
		failing := func(side side) bool { return len(side.pods) > 0 && v.PodState(side.pods[0].pod) == model.PodFailing }
		s.onOld = len(s.new.pods) == 0 && len(s.old.pods) > 0 || failing(s.old) && !failing(s.new)
	}
	s.onOld = s.onOld && len(live) > 0
}

func (s *rolloutScreen) active() *side {
	if s.onOld {
		return &s.old
	}
	return &s.new
}

func (s *rolloutScreen) subject() subject {
	if side := s.active(); len(side.pods) > 0 {
		return side.pods[side.at]
	} else if len(side.revisions) > 0 {
		return subject{revision: side.revisions[0]}
	}
	return subject{}
}

func (s *rolloutScreen) needs() []model.Need {
	if s.verdict.Visibility.Reading() {
		return nil
	}
	return []model.Need{{Query: metricsOf(s.verdict)}}
}

func metricsOf(v *model.Verdict) model.Query {
	return model.Query{Source: model.Metrics, Ref: model.Ref{Namespace: v.Namespace}, Labels: v.Selector}
}

func (s *rolloutScreen) do(name keymap.Name, f frame) bool {
	if name == keymap.Switch {
		s.onOld, s.steered = !s.onOld && len(s.old.revisions) > 0, true
		return true
	}
	side := s.active()
	at, ok := moved(name, side.at, len(side.pods), f.height/2)
	if ok {
		side.at, s.steered = at, true
	}
	return ok
}

const (
	// leastBox has room for one pod.
	leastBox = 6
	// Long lines are hard to read, however wide the window.
	widestText = 150
)

func (s *rolloutScreen) view(f frame) []line.Line {
	v := s.verdict
	headline := wording.Headline(v, f.now)
	if f.Link.State == store.Stale {
		headline = line.New(themes.Muted, "was "+headline.String())
	}
	lines := []line.Line{withAside(headline, wording.Deadline(v, f.now), f.width-2)}
	summary := fitRows(wording.Summary(v, f.now, f.voice), min(f.width-2, widestText), f.height-1-leastBox)
	spare := f.height - 1 - len(summary) - leastBox
	take := func(rows int) bool {
		if spare < rows {
			return false
		}
		spare -= rows
		return true
	}
	// What is left goes, in this order, to the budget, the first pods, air, the timeline and the other pods.
	budget := take(1)
	morePods := max(len(s.old.pods), len(s.new.pods), 1) - 1
	pods := min(morePods, spare, 2)
	take(pods)
	if take(1) {
		more := hints(f.keys, hint{keymap.Why, "evidence"}, hint{keymap.Revisions, "revisions"})
		if v.State == model.Complete {
			more = hints(f.keys, hint{keymap.Revisions, "revisions"})
		}
		summary = append(summary, more.Right(f.width-2))
	}
	if len(summary) > 1 && take(1) {
		summary = slices.Insert(summary, 0, line.Line{})
	}
	timeline := wording.Timeline(v, f.now)
	moments := min(len(timeline), max(min(spare, 3, f.height/7), spare-(morePods-pods), spare/4))
	take(moments)
	pods += min(spare, max(morePods-pods, 0))

	lines = append(lines, summary...)
	if budget {
		lines = append(lines, withAside(line.New(themes.Muted, wording.Budget(v)), s.comparison(f), f.width-2))
	}
	return slices.Concat(indent(lines), s.sides(f, leastBox+pods), indent(timeline[len(timeline)-moments:]))
}

func (s *rolloutScreen) sides(f frame, height int) []line.Line {
	old, current := bars(s.verdict, min(f.width/2-12-2*len(fmt.Sprint(max(len(s.old.pods), len(s.new.pods), 10))), 40))
	if len(s.old.revisions) == 0 {
		return s.new.view(f, "NEW", current, f.width, height, true)
	}
	left := s.old.view(f, "OLD", old, f.width/2, height, s.onOld)
	for i, row := range s.new.view(f, "NEW", current, f.width-f.width/2, height, !s.onOld) {
		left[i] = left[i].Then(row)
	}
	return left
}

// comparison sets what the new pods use against what the old ones do.
func (s *rolloutScreen) comparison(f frame) line.Line {
	usage := f.Answer(metricsOf(s.verdict))
	if usage.Status == model.Forbidden {
		return line.New(themes.Muted, "metrics unseen")
	}
	old, hasOld := s.old.meanUsage(usage)
	current, hasNew := s.new.meanUsage(usage)
	switch {
	case hasOld && hasNew:
		return line.New(themes.Muted, fmt.Sprintf("cpu %dm→%dm mem %s→%s", old.MilliCPU, current.MilliCPU, wording.Bytes(old.Memory), wording.Bytes(current.Memory)))
	case hasNew:
		return line.New(themes.Muted, fmt.Sprintf("a pod: cpu %dm mem %s", current.MilliCPU, wording.Bytes(current.Memory)))
	}
	return line.Line{}
}
