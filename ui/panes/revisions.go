package panes

import (
	"cmp"
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// A revisionsPane lists the revisions, with the diff from one revision to the one under the cursor.
type revisionsPane struct {
	defaults
	// chosen is the revision under the cursor. It is nil if there are none.
	chosen *model.Revision
	cursor widget.Cursor
	// base names the revision that the diff starts from. With none, it starts from the workload's own template.
	base string
}

func (p *revisionsPane) follow(f screen.Frame) {
	v, revisions := f.Verdict, f.Verdict.Revisions()
	if p.chosen != nil {
		p.chosen = screen.RevisionNamed(v, p.chosen.Name)
	}
	if len(revisions) > 0 {
		p.chosen = cmp.Or(p.chosen, v.Undo.Target, revisions[0])
	}
	p.cursor.GoTo(slices.Index(revisions, p.chosen), len(revisions))
}

func (p *revisionsPane) addSubject(f screen.Frame, key *screen.KeyMsg) {
	p.defaults.addSubject(f, key)
	if p.chosen != nil {
		key.Revision = p.chosen.Number
	}
}

func (*revisionsPane) hints(f screen.Frame) []screen.Hint {
	offered := []screen.Hint{screen.Offer(keymap.Compare, "compare from here"), screen.Offer(keymap.Reveal, "reveal")}
	if f.Options.ReadOnly {
		return offered
	}
	return append([]screen.Hint{screen.Offer(keymap.Undo, "undo to this")}, offered...)
}

func (p *revisionsPane) press(f screen.Frame, name keymap.Name) bool {
	switch {
	case p.chosen == nil:
		return false
	case name == keymap.Up || name == keymap.Down:
		revisions := f.Verdict.Revisions()
		rows, _ := widget.Step(name, len(revisions), 1)
		p.cursor.Move(rows, len(revisions), f.Height/2)
		p.chosen = revisions[p.cursor.At]
	case name == keymap.Compare && p.base == p.chosen.Name:
		p.base = ""
	case name == keymap.Compare:
		p.base = p.chosen.Name
	default:
		return false
	}
	return true
}

func (p *revisionsPane) content(f screen.Frame, secrecy podspec.Secrecy) content {
	v, title := f.Verdict, line.New(themes.Strong, "Revisions")
	if p.chosen == nil {
		return content{title: title, body: widget.Remark(cmp.Or(v.Undo.Reason, "There are none yet."))}
	}
	var lines []line.Line
	revisions, changes := v.Revisions(), history.Templates(v)
	from, to := p.cursor.Window(len(revisions), f.Height/2)
	for _, revision := range revisions[from:to] {
		lead, _ := widget.Pointer(revision == p.chosen)
		if revision != p.chosen && revision.Name == p.base {
			lead = line.New(themes.Muted, "●")
		}
		lines = append(lines, lead.Then(line.Space(1), wording.Revision(v, revision, changes, f.Time)).Cut(f.Width-2))
	}
	return content{title: title, body: append(lines, p.diff(v, secrecy)...)}
}

func (p *revisionsPane) diff(v *model.Verdict, secrecy podspec.Secrecy) []line.Line {
	from, label := v.Template, "the current template"
	if base := screen.RevisionNamed(v, p.base); base != nil {
		from, label = base.Template, base.Label()
	}
	lines := []line.Line{{}, line.New(themes.Accent, "From "+label+" to "+p.chosen.Label())}
	if from == nil || p.chosen.Template == nil {
		return append(lines, line.New(themes.Warning, "  unseen: the template of a revision cannot be read"))
	}
	changes := wording.Changes(podspec.Diff(from, p.chosen.Template, secrecy))
	if len(changes) == 0 {
		changes = widget.Remark("  no difference")
	}
	return append(lines, changes...)
}
