package panes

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
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// A sideLogPane is the logs of all the pods of a revision, merged by time.
type sideLogPane struct {
	defaults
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

func (p *sideLogPane) lines(f screen.Frame, answer model.Answer) []line.Line {
	version := sideLogVersion{status: answer.Status, problem: answer.Error, errorsOnly: p.errorsOnly}
	if count := len(answer.SideLines); count > 0 {
		version.last = &answer.SideLines[count-1]
	}
	if p.body == nil || version != p.drawnFrom {
		p.body, p.drawnFrom = wording.SideLog(answer, p.errorsOnly, f.Time), version
	}
	return p.body
}

func (p *sideLogPane) follow(f screen.Frame) {
	p.Refresh(f.Verdict)
	p.Revision = cmp.Or(p.Revision, f.Verdict.New)
}

func (p *sideLogPane) needs(f screen.Frame) []model.Need {
	if p.Revision == nil {
		return nil
	}
	return []model.Need{model.NeedSideLog(f.Verdict.Rollout, p.Revision)}
}

// next returns the revision after this one among the new and those that have pods, or nil if there is no other.
func (p *sideLogPane) next(v *model.Verdict) *model.Revision {
	past := func(r *model.Revision) bool { return r != v.New && !r.Live() }
	sides := slices.DeleteFunc(slices.Clone(v.Revisions()), past)
	if len(sides) == 0 {
		return nil
	}
	if next := sides[(slices.Index(sides, p.Revision)+1)%len(sides)]; next != p.Revision {
		return next
	}
	return nil
}

func (p *sideLogPane) hints(f screen.Frame) []screen.Hint {
	offered := []screen.Hint{screen.Offer(keymap.ErrorsOnly, "errors only")}
	if p.errorsOnly {
		offered[0].Label = "all lines"
	}
	if next := p.next(f.Verdict); next != nil {
		offered = append(offered, screen.Offer(keymap.Switch, next.Label()))
	}
	return append(offered, screen.Offer(keymap.Bottom, "follow"))
}

func (p *sideLogPane) press(f screen.Frame, name keymap.Name) bool {
	switch next := p.next(f.Verdict); {
	case name == keymap.ErrorsOnly:
		p.errorsOnly = !p.errorsOnly
	case name == keymap.Switch && next != nil:
		p.Selection = screen.Selection{Revision: next}
		if pods := f.Verdict.SortedPods(next); len(pods) > 0 {
			p.Pod = pods[0]
		}
	default:
		return false
	}
	return true
}

func (p *sideLogPane) content(f screen.Frame, _ podspec.Secrecy) content {
	if p.Revision == nil {
		return content{title: line.New(themes.Strong, "Logs"), body: widget.Remark(noPod)}
	}
	side := "old"
	if p.Revision == f.Verdict.New {
		side = "new"
	}
	answer := f.Answer(model.NeedSideLog(f.Verdict.Rollout, p.Revision).Query)
	pods := text.Count(p.Revision.Count((*model.Pod).Active), "pod")
	title := line.New(themes.Strong, "Logs of the "+side+" side").Add(themes.Plain, "  "+p.Revision.Label()+", "+pods)
	if p.errorsOnly {
		title = title.Add(themes.Warning, "  errors only")
	}
	if caveat := wording.SideLogCaveat(answer); caveat != "" {
		title = title.Add(themes.Muted, "  "+caveat)
	}
	return content{title: title, body: p.lines(f, answer), fromEnd: true, grows: true}
}
