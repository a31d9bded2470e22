package dialog

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

const widestDialog = 120

// A dialogText is what a dialog says, and the same with what matters most first, for where not all of it fits.
type dialogText struct {
	title              string
	usual, urgentFirst []line.Line
}

// A dialogLayout is a dialog's text, wrapped. The rows scroll; the prompt stays in view.
type dialogLayout struct {
	title        line.Line
	rows, prompt []line.Line
	// room counts the rows that fit, and hidden those that do not.
	width, room, hidden int
}

func (d *dialog) text(f screen.Frame) dialogText {
	b := d.batch
	if len(b.Plans) > 1 || len(b.LeftAlone)+len(b.Warnings) > 0 {
		whole := wording.Batch(b, d.checks, f.Context, f.CommandContext())
		inFull := []line.Line{{}, line.New(themes.Muted, "In full:")}
		digest := d.digest(min(f.Width, widestDialog) - 4)
		return dialogText{wording.BatchTitle(b, f.Context), whole, slices.Concat(digest, inFull, whole)}
	}
	p := b.Plans[0]
	effect, changes := []line.Line{line.New(themes.Strong, p.Effect)}, wording.Changes(p.Changes)
	checks, sameAs := checkLines(p.Findings(d.checks[0])), wording.SameAs(p, f.CommandContext())
	return dialogText{
		title:       wording.Title(p, f.Context),
		usual:       slices.Concat(effect, changes, checks, sameAs),
		urgentFirst: slices.Concat(effect, checks, changes, sameAs),
	}
}

// digest has a row for each plan, and each finding that is not a pass once, with the workloads that it is about.
func (d *dialog) digest(width int) (lines []line.Line) {
	var findings []model.Check
	about := map[model.Check][]string{}
	passed := 0
	for i, p := range d.batch.Plans {
		row := line.New(themes.Accent, p.From.String()+"  ").Add(themes.Strong, p.Summary)
		if room := width - row.Width(); room > 0 {
			row = row.Then(line.New(themes.Plain, "  "+podspec.Summarize(p.Changes)).Cut(room))
		}
		lines = append(lines, row)
		for _, finding := range p.Findings(d.checks[i]) {
			if finding.Grade == model.Passed {
				passed++
				continue
			}
			if about[finding] == nil {
				findings = append(findings, finding)
			}
			about[finding] = append(about[finding], p.From.Name)
		}
	}
	for i, finding := range findings {
		if names := about[finding]; len(names) < len(d.batch.Plans) {
			findings[i].Text += " (" + text.List(names, 4) + ")"
		}
	}
	findings = append(findings, d.batch.Warnings...)
	if passed > 0 {
		findings = append(findings, model.Check{Grade: model.Passed, Text: text.Count(passed, "check") + " passed"})
	}
	lines = append(lines, checkLines(findings)...)
	if left := len(d.batch.LeftAlone); left > 0 {
		lines = append(lines, line.New(themes.Muted, fmt.Sprint(left, " left alone")))
	}
	return lines
}

func checkLines(checks []model.Check) (lines []line.Line) {
	for _, check := range checks {
		if check.Grade == "" {
			lines = append(lines, line.New(themes.Muted, "… checking "+check.Text))
		} else {
			lines = append(lines, wording.Check(check))
		}
	}
	return lines
}

func (d *dialog) layOut(f screen.Frame) dialogLayout {
	words := d.text(f)
	l := dialogLayout{title: line.New(themes.Strong, words.title), width: min(f.Width, widestDialog)}
	wrap := func(lines ...[]line.Line) []line.Line {
		return widget.Indent(line.Wrap(slices.Concat(lines...), l.width-4))
	}
	var head []line.Line
	if l.title.Width() > l.width-4 { // it names where the change goes, so none of it may be cut
		head = append(head, l.title)
		l.title = line.New(themes.Strong, "Confirm")
	}
	if d.order.warning != "" {
		head = append(head, line.New(themes.Warning, d.order.warning))
	}
	if d.name != nil {
		why := "Protected context."
		if d.isBlocked() {
			why = wording.WhyBlocked(d.batch, d.checks)
		}
		l.prompt = wrap([]line.Line{d.name.View(why + " Type " + d.batch.Name + " and press enter: ")})
	}
	l.room = max(1, f.Height-2-len(l.prompt))
	l.rows = wrap(head, words.usual)
	if len(l.rows) > l.room {
		l.rows = wrap(head, words.urgentFirst)
		l.room-- // for the row that says how to scroll
		l.hidden = len(l.rows) - l.room
	}
	return l
}

func (d *dialog) scroll(f screen.Frame, rows int) {
	d.top = max(0, min(d.top+rows, d.layOut(f).hidden))
}

func (d *dialog) View(f screen.Frame) screen.Drawing {
	l := d.layOut(f)
	rows := l.rows
	if l.hidden > 0 {
		down, up := f.Keys.Key(keymap.Down), f.Keys.Key(keymap.Up)
		if d.name != nil {
			down, up = "↓", "↑"
		}
		top := min(d.top, l.hidden)
		more := fmt.Sprintf(" … %d more lines: %s and %s scroll", l.hidden, down, up)
		rows = append(rows[top:top+l.room], line.New(themes.Muted, more))
	}
	return screen.Drawing{Rows: widget.Box(l.title, d.caption(f), append(rows, l.prompt...), l.width, themes.Accent)}
}

func (d *dialog) verb() string {
	verb := string(d.batch.Action)
	if len(d.batch.Plans) == 1 {
		verb = string(d.batch.Plans[0].Action)
	}
	if d.hasCheck(model.Fails) || d.isBlocked() {
		verb += " anyway"
	}
	return verb
}

func (d *dialog) caption(f screen.Frame) line.Line {
	fixedKey := func(key, label string) line.Line { return line.New(themes.Accent, key).Add(themes.Muted, " "+label) }
	confirm := screen.HintLine(f.Keys, screen.Offer(keymap.Confirm, d.verb()))
	cancel := screen.HintLine(f.Keys, screen.Offer(keymap.Back, "cancel"))
	if d.name != nil {
		confirm, cancel = fixedKey("enter", d.verb()), fixedKey("esc", "cancel")
	}
	others := screen.HintLine(f.Keys, d.Hints(f)...)
	switch c := d.confirmation; {
	case c.stage == confirmed:
		confirm, others = line.New(themes.Warning, "waiting for the checks…"), line.Line{}
	case c.stage == pressed:
		confirm, others = line.New(themes.Warning, "about to "+d.verb()+"…"), line.Line{}
	case c.stage < ready && c.tooQuick:
		confirm = line.New(themes.Warning, "too quick: read it first")
	case d.name != nil && (c.stage < ready || !d.nameIsTyped()):
		confirm = line.Line{}
	case c.stage < ready:
		confirm = line.New(themes.Border, "…").Fit(confirm.Width())
	}
	var caption line.Line
	for _, part := range []line.Line{confirm, others} {
		if part.Width() > 0 {
			caption = caption.Then(part, line.Space(2))
		}
	}
	return caption.Then(cancel)
}
