package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// A releaseScreen is one release: the answer on top, and all its rollouts below it.
type releaseScreen struct {
	rows
	release *model.Release
	// gone says that release is the last that was seen of one that no longer exists.
	gone bool
}

// newReleaseScreen puts the cursor on what the entry stands for.
func newReleaseScreen(e report.Entry, in *cluster) *releaseScreen {
	s := &releaseScreen{release: e.Release}
	if len(e.Folded) > 0 {
		s.chosen, s.chosenIn = rowID{rollout: e.Folded[0].Ref}, in
	}
	s.showMembers(in)
	return s
}

func (s *releaseScreen) showMembers(in *cluster) {
	entries := report.ReleaseOutline(s.release, report.NeverFolds)
	s.show(entries, slices.Repeat([]*cluster{in}, len(entries)))
}

// mostAdvised bounds what is read for a release in which many rollouts fail.
const mostAdvised = 5

// Role asks for the failing members in detail, since only that tells whether an undo would help.
func (s *releaseScreen) Role() role {
	its := role{place: keymap.List, release: s.release, gone: s.gone}
	for _, v := range s.release.Members {
		if v.State.Failing() && len(its.detailed) < mostAdvised {
			its.detailed = append(its.detailed, v.Ref)
		}
	}
	return its
}

func (*releaseScreen) Needs(frame) []model.Need { return nil }

func (s *releaseScreen) Hints(f frame) []hint {
	more := []hint{{keymap.Save, "save"}, {keymap.Back, "list"}, {keymap.Quit, "quit"}}
	return slices.Concat(playbackHints(f), s.hints(f), s.markHint(f), more)
}

func (s *releaseScreen) Update(f frame, msg tea.Msg) reply {
	switch msg := msg.(type) {
	case keyMsg:
		return s.press(f, msg)
	case snapshotMsg:
		s.follow(f)
	case confirmedMsg:
		s.marked = nil
	case leftMsg:
		if cluster, ok := f.options.Feed.(Cluster); ok && msg.scopeBefore != nil {
			cluster.SetScope(*msg.scopeBefore)
		}
	}
	return reply{}
}

func (s *releaseScreen) follow(f frame) {
	latest := findRelease(f.Snapshot, s.release.Owner)
	s.gone = latest == nil && f.Listed && len(f.Scope.Targets) == 0
	if latest != nil {
		s.release = latest
		s.forgetMarksOfDeleted(f.Snapshot)
		s.showMembers(f.cluster)
	}
}

func findRelease(s *store.Snapshot, owner model.Owner) *model.Release {
	for _, r := range s.Releases {
		if r.Owner == owner {
			return r
		}
	}
	return nil
}

func (s *releaseScreen) press(f frame, key keyMsg) reply {
	if s.steer(key.name, s.height(f, s.answer(f))) {
		return reply{}
	}
	r := s.release
	onHeading := s.cursor.at == 0
	switch {
	case key.name == keymap.Back && len(s.marked) > 0:
		s.marked = nil
		return reply{}
	case key.name == keymap.Back:
		return reply{close: true, passOn: leftMsg{row: rowID{release: r.Owner}, namespace: f.Scope.Namespace}}
	case key.name == keymap.Search || key.name == keymap.Namespace || key.name == keymap.Context:
		return reply{close: true, passOn: key}
	case onHeading && key.name == keymap.Copy:
		return copyLines("the verdict", reportOn(f.Snapshot, r.Members...).Release(r))
	case onHeading && key.name == keymap.Save:
		return saveReport(f, text.Join("-", r.Namespace, r.Name), r.Members...)
	}
	return s.act(f, key, true)
}

// answer leaves room for the titles and a few rows.
func (s *releaseScreen) answer(f frame) []line.Line {
	const leastRows = 4
	headline := wording.ReleaseHeadline(s.release, f.now)
	if f.Link.State == store.Stale {
		headline = line.New(themes.Muted, "was "+headline.String())
	}
	var summary []wording.Row
	for _, l := range wording.ReleaseSummary(s.release, f.CommandContext(), f.keyNames()) {
		summary = append(summary, wording.Row{Line: l})
	}
	room := f.height - 2 - min(len(s.entries), leastRows)
	lines := fitRows(summary, min(f.width-2, widestText), room)
	if len(lines) > 0 && len(lines)+2 <= room {
		lines = slices.Concat([]line.Line{{}}, lines, []line.Line{{}})
	}
	return append([]line.Line{headline}, lines...)
}

func (s *releaseScreen) height(f frame, answer []line.Line) int { return f.height - len(answer) - 1 }

func (s *releaseScreen) View(f frame) picture {
	answer := s.answer(f)
	return picture{rows: append(indent(answer), s.view(f, s.height(f, answer))...), answerHeight: len(answer)}
}
