package ui

import (
	"cmp"
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

// A revisionsPane is the history, with the diff from one revision to the one under the cursor.
type revisionsPane struct {
	subject
	// cursor and base are revisions' names. With no base, the diff starts from the workload's own template.
	cursor, base string
	top          int
}

func named(v *model.Verdict, name string) *model.Revision {
	revisions := v.Revisions()
	if i := slices.IndexFunc(revisions, func(r *model.Revision) bool { return r.Name == name }); i >= 0 {
		return revisions[i]
	}
	return nil
}

func (p *revisionsPane) chosen(v *model.Verdict) *model.Revision {
	chosen := cmp.Or(named(v, p.cursor), v.Undo.Target, v.New)
	if chosen == nil && len(v.Old) > 0 {
		return v.Old[0]
	}
	return chosen
}

func (*revisionsPane) hints(f frame) []hint {
	offered := []hint{{keymap.Compare, "compare from here"}, {keymap.Reveal, "reveal"}}
	if f.voice.UndoKey != "" {
		return append([]hint{{keymap.Undo, "undo to this"}}, offered...)
	}
	return offered
}

func (p *revisionsPane) do(name keymap.Name, f frame) bool {
	revisions, chosen := f.verdict.Revisions(), p.chosen(f.verdict)
	switch {
	case chosen == nil:
		return false
	case name == keymap.Up || name == keymap.Down:
		at, _ := moved(name, slices.Index(revisions, chosen), len(revisions), 1)
		p.cursor = revisions[at].Name
	case name == keymap.Compare && p.base == chosen.Name:
		p.base = ""
	case name == keymap.Compare:
		p.base = chosen.Name
	default:
		return false
	}
	return true
}

func (p *revisionsPane) show(f frame, secrecy podspec.Secrecy) (title line.Line, lines []line.Line) {
	v, title := f.verdict, line.New(themes.Strong, "Revisions")
	revisions, chosen := v.Revisions(), p.chosen(v)
	if chosen == nil {
		return title, []line.Line{line.New(themes.Muted, cmp.Or(v.Undo.Reason, "There are none yet."))}
	}
	p.cursor = chosen.Name
	rows := f.height / 2
	p.top = scrolled(p.top, slices.Index(revisions, chosen), rows, len(revisions))
	for _, revision := range revisions[p.top:min(len(revisions), p.top+rows)] {
		lead := line.Space(2)
		if revision == chosen {
			lead = line.New(themes.Accent, "▸ ")
		} else if revision.Name == p.base {
			lead = line.New(themes.Muted, "● ")
		}
		lines = append(lines, lead.Then(wording.Revision(v, revision, f.now)).Cut(f.width-2))
	}
	from, label := v.Template, "the current template"
	if base := named(v, p.base); base != nil {
		from, label = base.Template, base.Label()
	}
	changes := wording.Changes(podspec.Diff(from, chosen.Template, secrecy))
	if len(changes) == 0 {
		changes = []line.Line{line.New(themes.Muted, "  no difference")}
	}
	if from == nil || chosen.Template == nil {
		changes = []line.Line{line.New(themes.Warning, "  unseen: the template of a revision cannot be read")}
	}
	return title, slices.Concat(lines, []line.Line{{}, line.New(themes.Accent, "From "+label+" to "+chosen.Label())}, changes)
}
