package panes

import (
	"cmp"
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// A historyPane lists one rollout's changes, and tells the whole of the one under the cursor.
type historyPane struct {
	defaults
	memo    history.Memo
	log     report.ClusterHistory
	entries []history.Entry
	cursor  widget.Cursor
	// chosen is nil until the user moves. Until then the cursor is on the revision that an undo would go to.
	chosen *history.Entry
	// base names the revision that a revision is compared with. With none, that is the workload's own template.
	base string
}

func (p *historyPane) follow(f screen.Frame) {
	p.log = screen.ReportOn(f.Snapshot, f.Verdict).History(0, &p.memo)
	p.entries = history.OfWorkload(p.log.Entries, f.Verdict)
	at := slices.IndexFunc(p.entries, func(e history.Entry) bool {
		if p.chosen != nil {
			return p.chosen.Is(e)
		}
		return e.Revision != nil && e.Revision == f.Verdict.Undo.Target
	})
	p.cursor.GoTo(max(at, 0), len(p.entries))
}

func (p *historyPane) needs(screen.Frame) []model.Need { return p.log.Needs }

// revision is nil unless the cursor is on a change of the pod template.
func (p *historyPane) revision() *model.Revision {
	if len(p.entries) == 0 {
		return nil
	}
	return p.entries[p.cursor.At].Revision
}

func (p *historyPane) addSubject(f screen.Frame, key *screen.KeyMsg) {
	p.defaults.addSubject(f, key)
	if revision := p.revision(); revision != nil {
		key.Revision = revision.Number
	}
}

func (p *historyPane) hints(f screen.Frame) (offered []screen.Hint) {
	switch revision := p.revision(); {
	case revision == nil:
		return nil
	case revision != f.Verdict.New && f.MayAct():
		offered = append(offered, screen.Offer(keymap.Undo, "undo to this"))
	}
	return append(offered, screen.Offer(keymap.Compare, "compare from here"), screen.Offer(keymap.Reveal, "reveal"))
}

func (p *historyPane) press(f screen.Frame, name keymap.Name) bool {
	switch revision := p.revision(); {
	case len(p.entries) == 0:
		return false
	case name == keymap.Up || name == keymap.Down:
		rows, _ := widget.Step(name, len(p.entries), 1)
		p.cursor.Move(rows, len(p.entries), f.Height/2)
		p.chosen = new(p.entries[p.cursor.At])
	case name == keymap.Undo && revision == nil: // it would go to a revision that is not the one in view
		return true
	case name == keymap.Compare && revision != nil && p.base == revision.Name:
		p.base = ""
	case name == keymap.Compare && revision != nil:
		p.base = revision.Name
	default:
		return false
	}
	return true
}

func (p *historyPane) content(f screen.Frame, secrecy podspec.Secrecy) content {
	title := line.New(themes.Strong, "History").Add(themes.Muted, "  newest first")
	if len(p.entries) == 0 {
		return content{title: title, body: widget.Remark(cmp.Or(f.Verdict.Undo.Reason, "No change is on record."))}
	}
	var body []line.Line
	rows := wording.HistoryRows(p.entries, f.Time)
	for from, to := p.cursor.Window(len(rows), f.Height/2); from < to; from++ {
		lead, _ := widget.Pointer(from == p.cursor.At)
		if revision := p.entries[from].Revision; from != p.cursor.At && revision != nil && revision.Name == p.base {
			lead = line.New(themes.Muted, "●")
		}
		body = append(body, lead.Then(line.Space(1), rows[from]).Cut(f.Width-2))
	}
	for _, unseen := range p.log.Unseen {
		body = append(body, line.New(themes.Warning, wording.UnseenChanges(unseen)))
	}
	return content{title: title, body: slices.Concat(body, p.comparison(f.Verdict, secrecy), p.details(f))}
}

func (p *historyPane) details(f screen.Frame) []line.Line {
	e := p.entries[p.cursor.At]
	details := wording.Details(e, f.Time)
	if len(details) == 0 {
		return nil
	}
	return append([]line.Line{{}, line.New(themes.Accent, "What "+wording.EntryName(e)+" changed")}, details...)
}

// comparison is what an undo to the revision under the cursor would change.
func (p *historyPane) comparison(v *model.Verdict, secrecy podspec.Secrecy) []line.Line {
	revision, base := p.revision(), screen.RevisionNamed(v, p.base)
	if revision == nil || revision == cmp.Or(base, v.New) {
		return nil
	}
	from, label := v.Template, "the current template"
	if base != nil {
		from, label = base.Template, base.Label()
	}
	lines := []line.Line{{}, line.New(themes.Accent, "From "+label+" to "+revision.Label())}
	if from == nil || revision.Template == nil {
		return append(lines, line.New(themes.Warning, "  unseen: the template of a revision cannot be read"))
	}
	changes := wording.Changes(podspec.Diff(from, revision.Template, secrecy))
	if len(changes) == 0 {
		changes = widget.Remark("  no difference")
	}
	return append(lines, changes...)
}
