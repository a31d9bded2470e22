package ui

import (
	"cmp"
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

// A sideLogPane is the logs of all the pods of a revision, merged by time.
type sideLogPane struct {
	paneDefaults
	errorsOnly bool
	// body is kept until what it was drawn from changes, since snapshots come more often than lines do.
	body      []line.Line
	drawnFrom sideLogVersion
}

// A sideLogVersion tells answers apart without reading their lines, which are never changed in place.
type sideLogVersion struct {
	last       *model.SideLine
	status     model.Status
	problem    string
	errorsOnly bool
}

func (p *sideLogPane) lines(f frame, answer model.Answer) []line.Line {
	version := sideLogVersion{status: answer.Status, problem: answer.Error, errorsOnly: p.errorsOnly}
	if count := len(answer.SideLines); count > 0 {
		version.last = &answer.SideLines[count-1]
	}
	if p.body == nil || version != p.drawnFrom {
		p.body, p.drawnFrom = wording.SideLog(answer, p.errorsOnly, f.now), version
	}
	return p.body
}

func (p *sideLogPane) follow(f frame) {
	p.refresh(f.verdict)
	p.revision = cmp.Or(p.revision, f.verdict.New)
}

func (p *sideLogPane) needs(f frame) []model.Need {
	if p.revision == nil {
		return nil
	}
	return []model.Need{model.NeedSideLog(f.verdict.Rollout, p.revision)}
}

// next returns the revision after this one among the new and those that have pods, or nil if there is no other.
func (p *sideLogPane) next(v *model.Verdict) *model.Revision {
	past := func(r *model.Revision) bool { return r != v.New && !r.Live() }
	sides := slices.DeleteFunc(slices.Clone(v.Revisions()), past)
	if len(sides) == 0 {
		return nil
	}
	if next := sides[(slices.Index(sides, p.revision)+1)%len(sides)]; next != p.revision {
		return next
	}
	return nil
}

func (p *sideLogPane) hints(f frame) []hint {
	offered := []hint{{keymap.ErrorsOnly, "errors only"}}
	if p.errorsOnly {
		offered[0].label = "all lines"
	}
	if next := p.next(f.verdict); next != nil {
		offered = append(offered, hint{keymap.Switch, next.Label()})
	}
	return append(offered, hint{keymap.Bottom, "follow"})
}

func (p *sideLogPane) press(f frame, name keymap.Name) bool {
	switch next := p.next(f.verdict); {
	case name == keymap.ErrorsOnly:
		p.errorsOnly = !p.errorsOnly
	case name == keymap.Switch && next != nil:
		p.selection = selection{revision: next}
		if pods := f.verdict.SortedPods(next); len(pods) > 0 {
			p.pod = pods[0]
		}
	default:
		return false
	}
	return true
}

func (p *sideLogPane) content(f frame, _ podspec.Secrecy) paneContent {
	if p.revision == nil {
		return paneContent{title: line.New(themes.Strong, "Logs"), body: remark(noPod)}
	}
	side := "old"
	if p.revision == f.verdict.New {
		side = "new"
	}
	answer := f.Answer(model.NeedSideLog(f.verdict.Rollout, p.revision).Query)
	pods := text.Count(p.revision.Count((*model.Pod).Active), "pod")
	title := line.New(themes.Strong, "Logs of the "+side+" side").Add(themes.Plain, "  "+p.revision.Label()+", "+pods)
	if p.errorsOnly {
		title = title.Add(themes.Warning, "  errors only")
	}
	if caveat := wording.SideLogCaveat(answer); caveat != "" {
		title = title.Add(themes.Muted, "  "+caveat)
	}
	return paneContent{title: title, body: p.lines(f, answer), fromEnd: true, grows: true}
}
