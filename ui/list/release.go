package list

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/share"
	"github.com/rolltop/rolltop/ui/widget"
)

// A releaseScreen is one release: the answer on top, and all its rollouts below it.
type releaseScreen struct {
	rows
	release *model.Release
	// gone says that release is the last that was seen of one that no longer exists.
	gone bool
}

// NewRelease returns the screen of an entry's release, with the cursor on what the entry stands for.
func NewRelease(e report.Entry, in *screen.Cluster) screen.Screen {
	s := &releaseScreen{release: e.Release}
	s.preview.release.WithLogs = true
	if len(e.Folded) > 0 {
		s.chosen, s.chosenIn = rowID{rollout: e.Folded[0].Ref}, in
	}
	s.showMembers(in)
	return s
}

func (s *releaseScreen) showMembers(in *screen.Cluster) {
	entries := report.ReleaseOutline(s.release, report.NeverFolds)
	s.show(entries, slices.Repeat([]*screen.Cluster{in}, len(entries)))
}

// mostAdvised bounds what is read for a release in which many rollouts fail.
const mostAdvised = 5

// Role asks for the failing members in detail, since only that tells whether an undo would help.
func (s *releaseScreen) Role() screen.Role {
	its := screen.Role{Place: keymap.List, Release: s.release, Gone: s.gone, Detailed: s.preview.detailed()}
	for _, v := range s.release.Members {
		if v.State.Failing() && len(its.Detailed) < mostAdvised {
			its.Detailed = append(its.Detailed, v.Ref)
		}
	}
	return its
}

func (s *releaseScreen) Needs(f screen.Frame) []model.Need {
	needs := f.PermissionFor(lists.First(s.release.Members))
	if s.cursor.At == 0 && s.preview.hasRoom && len(s.release.Members) > 1 {
		return append(needs, s.preview.release.Needs(s.split(f).preview, s.release)...)
	}
	return append(needs, s.permission(f)...)
}

func (s *releaseScreen) Hints(f screen.Frame) []screen.Hint {
	more := []screen.Hint{
		screen.Offer(keymap.Save, "save"),
		screen.Offer(keymap.Back, "list"),
		screen.Offer(keymap.Quit, "quit"),
	}
	return slices.Concat(screen.PlaybackHints(f), s.hints(f), s.markHint(f), more)
}

func (s *releaseScreen) Update(f screen.Frame, msg tea.Msg) screen.Reply {
	reply := s.update(f, msg)
	split := s.split(f)
	reply.Command = tea.Batch(reply.Command, s.followCursor(split, msg))
	s.keepChanges(split)
	return reply
}

func (s *releaseScreen) update(f screen.Frame, msg tea.Msg) screen.Reply {
	switch msg := msg.(type) {
	case screen.KeyMsg:
		return s.press(f, msg)
	case screen.ClickMsg:
		s.click(msg, s.split(f), len(s.answer(f)), s.height(f))
	case screen.SnapshotMsg:
		s.follow(f)
	case screen.ConfirmedMsg:
		s.marked = nil
	case screen.LeftMsg:
		if cluster, ok := f.Options.Feed.(screen.ScopeSetter); ok && msg.ScopeBefore != nil {
			cluster.SetScope(*msg.ScopeBefore)
		}
	}
	return screen.Reply{}
}

func (s *releaseScreen) follow(f screen.Frame) {
	latest := screen.FindRelease(f.Snapshot, s.release.Owner)
	s.gone = latest == nil && f.Listed && len(f.Scope.Targets) == 0
	if latest != nil {
		s.release = latest
		s.forgetMarksOfDeleted(f.Snapshot)
		s.showMembers(f.Cluster)
	}
}

func (s *releaseScreen) press(f screen.Frame, key screen.KeyMsg) screen.Reply {
	if s.steer(key.Name, s.height(f)) {
		return screen.Reply{}
	}
	r := s.release
	onHeading := s.cursor.At == 0
	switch {
	case key.Name == keymap.Back && len(s.marked) > 0:
		s.marked = nil
		return screen.Reply{}
	case key.Name == keymap.Back:
		return screen.Reply{Close: true, PassOn: screen.LeftMsg{Release: r.Owner, Namespace: f.Scope.Namespace}}
	case key.Name == keymap.Search || key.Name == keymap.Namespace || key.Name == keymap.Context:
		return screen.Reply{Close: true, PassOn: key}
	case onHeading && key.Name == keymap.Copy:
		return share.Copy("the verdict", screen.ReportOn(f.Snapshot, r.Members...).Release(r))
	case onHeading && key.Name == keymap.Save:
		return share.SaveReport(f, text.Join("-", r.Namespace, r.Name), r.Members...)
	}
	return s.act(f, key, true)
}

// releaseAnswer is the headline, and as much of the summary as fits in room rows.
func releaseAnswer(f screen.Frame, r *model.Release, room int) []line.Line {
	headline := wording.ReleaseHeadline(r, f.Time)
	if f.Link.State == store.Stale {
		headline = line.New(themes.Muted, "was "+headline.String())
	}
	if r.State.Failing() { // as for a rollout, a failure keeps the room
		r = new(*r)
		r.Grounds = nil
	}
	var summary []wording.Row
	for _, l := range wording.ReleaseSummary(r, f.Time, f.CommandContext(), f.KeyNames()) {
		summary = append(summary, wording.Row{Line: l})
	}
	lines := widget.FitRows(summary, min(f.Width-2, widget.WidestText), room)
	if len(lines) > 0 && len(lines)+2 <= room {
		lines = slices.Insert(lines, 0, line.Line{})
	}
	return append([]line.Line{headline}, lines...)
}

// answer leaves room for the titles and a few rows.
func (s *releaseScreen) answer(f screen.Frame) []line.Line {
	const leastRows = 4
	room := f.Height - 2 - min(len(s.entries), leastRows)
	lines := releaseAnswer(f, s.release, room)
	if len(lines) > 1 && len(lines) <= room {
		lines = append(lines, line.Line{})
	}
	return lines
}

func (s *releaseScreen) split(f screen.Frame) split {
	f.Height -= len(s.answer(f))
	return splitFor(f, len(s.entries))
}

func (s *releaseScreen) height(f screen.Frame) int { return s.split(f).list.Height - 1 }

func (s *releaseScreen) View(f screen.Frame) screen.Drawing {
	answer := s.answer(f)
	f.Height -= len(answer)
	split := splitFor(f, len(s.entries))
	rows := s.withPreview(split, s.view(split.list, split.list.Height-1), false)
	return screen.Drawing{Rows: append(widget.Indent(answer), rows...), AnswerHeight: len(answer)}
}
