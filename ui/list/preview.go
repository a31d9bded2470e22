package list

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/rollout"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

const (
	// A preview needs a window of this size, and one of widthForBeside to stand beside a long list.
	leastWidth, leastHeight, widthForBeside = 100, 24, 180
	// restTime is how long the cursor stays on a row before more is read about it.
	restTime = 300 * time.Millisecond
)

// A preview shows the row under the cursor. It reads nothing while the cursor moves.
type preview struct {
	// subject is the rollout under the cursor, and rested says that it has been there for restTime.
	subject model.Ref
	rested  bool
	// hasRoom says that it is drawn.
	hasRoom bool
	release rollout.Release
}

type restedMsg struct{ on model.Ref }

// A split is how a room is shared between rows and their preview. The preview has no height if it does not fit.
type split struct {
	list, preview screen.Frame
	beside        bool
}

func splitFor(f screen.Frame, rows int) split {
	s := split{list: f, preview: f}
	switch {
	case f.Width < leastWidth || f.Height < leastHeight || rows == 0:
		s.preview.Height = 0
	case f.Width >= widthForBeside && rows >= f.Height/2:
		s.beside, s.list.Width = true, f.Width/2
		s.preview.Width = f.Width - s.list.Width - 1
	default:
		s.list.Height = min(rows+1, f.Height/2)
		s.preview.Height = f.Height - s.list.Height - 1
	}
	return s
}

// previewed returns the worst rollout of the row under the cursor, or nil.
func (r *rows) previewed() *model.Verdict {
	if e, ok := r.current(); ok && len(rolloutsOf(e)) > 0 {
		return rolloutsOf(e)[0]
	}
	return nil
}

// followCursor is called after every message.
func (r *rows) followCursor(s split, msg tea.Msg) tea.Cmd {
	var subject model.Ref
	if v := r.previewed(); v != nil {
		subject = v.Ref
	}
	r.preview.hasRoom = s.preview.Height > 0
	if subject == r.preview.subject {
		r.preview.rested = r.preview.rested || msg == restedMsg{subject}
		return nil
	}
	r.preview.subject, r.preview.rested = subject, false
	return tea.Tick(restTime, func(time.Time) tea.Msg { return restedMsg{subject} })
}

// detailed returns the rollout whose whole verdict the preview wants, if there is one.
func (p *preview) detailed() []model.Ref {
	if !p.rested || !p.hasRoom || p.subject == (model.Ref{}) {
		return nil
	}
	return []model.Ref{p.subject}
}

// permission asks whether the user may change the row under the cursor, once the cursor rests there.
func (r *rows) permission(f screen.Frame) []model.Need {
	if !r.preview.rested || r.origin(r.cursor.At) != f.Cluster {
		return nil
	}
	return f.PermissionFor(r.previewed())
}

// withPreview adds the preview to the lines of the rows. withRelease has a heading show its release's own answer.
func (r *rows) withPreview(s split, lines []line.Line, withRelease bool) []line.Line {
	if s.preview.Height == 0 {
		return lines
	}
	f, v := s.preview.In(r.origin(r.cursor.At)), r.previewed()
	var shown []line.Line
	e, _ := r.current()
	if e.IsHeading() && withRelease {
		f.Release = e.Release
		shown = append(widget.Indent(releaseAnswer(f, e.Release, f.Height/2)), line.Line{})
	}
	switch f.Height -= len(shown); {
	case v != nil && e.IsHeading() && len(e.Release.Members) > 1:
		shown = append(shown, r.preview.release.View(f, e.Release)...)
	case v != nil:
		shown = append(shown, rollout.Preview(f, v, !e.IsHeading())...)
	}
	if s.beside {
		edge := slices.Repeat([]line.Line{line.New(themes.Border, "│")}, s.preview.Height)
		return widget.Beside(lines, widget.Beside(edge, shown, 1), s.list.Width)
	}
	rule := line.Repeat(themes.Border, "─", f.Width)
	return slices.Concat(widget.Fill(lines, s.list.Width, s.list.Height), []line.Line{rule}, shown)
}

// click moves the cursor to a row. top is where the titles are.
func (r *rows) click(at screen.ClickMsg, s split, top, height int) {
	from, to := r.cursor.Window(len(r.entries), height)
	if row := from + at.Y - top - 1; at.X < s.list.Width && row >= from && row < to {
		r.cursor.Move(row-r.cursor.At, len(r.entries), height)
		r.choose()
	}
}
