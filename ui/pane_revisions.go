package ui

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
)

// A revisionsPane is the history, with the diff from one revision to the one under the cursor.
type revisionsPane struct {
	paneDefaults
	// chosen is the revision under the cursor. It is nil if there are none.
	chosen *model.Revision
	cursor cursor
	// base names the revision that the diff starts from. With none, it starts from the workload's own template.
	base string
}

func (p *revisionsPane) follow(f frame) {
	v, revisions := f.verdict, f.verdict.Revisions()
	if p.chosen != nil {
		p.chosen = revisionNamed(v, p.chosen.Name)
	}
	if len(revisions) > 0 {
		p.chosen = cmp.Or(p.chosen, v.Undo.Target, revisions[0])
	}
	p.cursor.goTo(slices.Index(revisions, p.chosen), len(revisions))
}

func (p *revisionsPane) explain(f frame, key *keyMsg) {
	p.paneDefaults.explain(f, key)
	if p.chosen != nil {
		key.revision = p.chosen.Number
	}
}

func (*revisionsPane) hints(f frame) []hint {
	offered := []hint{{keymap.Compare, "compare from here"}, {keymap.Reveal, "reveal"}}
	if f.options.ReadOnly {
		return offered
	}
	return append([]hint{{keymap.Undo, "undo to this"}}, offered...)
}

func (p *revisionsPane) press(f frame, name keymap.Name) bool {
	switch {
	case p.chosen == nil:
		return false
	case name == keymap.Up || name == keymap.Down:
		revisions := f.verdict.Revisions()
		rows, _ := step(name, len(revisions), 1)
		p.cursor.move(rows, len(revisions), f.height/2)
		p.chosen = revisions[p.cursor.at]
	case name == keymap.Compare && p.base == p.chosen.Name:
		p.base = ""
	case name == keymap.Compare:
		p.base = p.chosen.Name
	default:
		return false
	}
	return true
}

func (p *revisionsPane) content(f frame, secrecy podspec.Secrecy) paneContent {
	v, title := f.verdict, line.New(themes.Strong, "Revisions")
	if p.chosen == nil {
		return paneContent{title: title, body: remark(cmp.Or(v.Undo.Reason, "There are none yet."))}
	}
	var lines []line.Line
	revisions, changes := v.Revisions(), history.Templates(v)
	from, to := p.cursor.window(len(revisions), f.height/2)
	for _, revision := range revisions[from:to] {
		lead, _ := pointer(revision == p.chosen)
		if revision != p.chosen && revision.Name == p.base {
			lead = line.New(themes.Muted, "●")
		}
		lines = append(lines, lead.Then(line.Space(1), wording.Revision(v, revision, changes, f.now)).Cut(f.width-2))
	}
	return paneContent{title: title, body: append(lines, p.diff(v, secrecy)...)}
}

func (p *revisionsPane) diff(v *model.Verdict, secrecy podspec.Secrecy) []line.Line {
	from, label := v.Template, "the current template"
	if base := revisionNamed(v, p.base); base != nil {
		from, label = base.Template, base.Label()
	}
	lines := []line.Line{{}, line.New(themes.Accent, "From "+label+" to "+p.chosen.Label())}
	if from == nil || p.chosen.Template == nil {
		return append(lines, line.New(themes.Warning, "  unseen: the template of a revision cannot be read"))
	}
	changes := wording.Changes(podspec.Diff(from, p.chosen.Template, secrecy))
	if len(changes) == 0 {
		changes = remark("  no difference")
	}
	return append(lines, changes...)
}
