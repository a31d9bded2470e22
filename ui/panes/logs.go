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

// A logScope says whose log is shown.
type logScope int

const (
	thisPod logScope = iota
	previousRun
	thisSide
	wholeRelease
)

// A logPane is the one pane for logs. The keys that open it also switch it while it is open.
type logPane struct {
	defaults
	scope logScope
	view  wording.LogView
	// container is an index into the pod's. It is chosen once, so that the pane does not jump to another's trouble.
	container int
	opened    bool
}

func logsOf(scope logScope, errorsOnly bool) func(defaults) source {
	return func(d defaults) source {
		return &logPane{defaults: d, scope: scope, view: wording.LogView{ErrorsOnly: errorsOnly}}
	}
}

func (p *logPane) follow(f screen.Frame) {
	if !p.opened && p.scope == previousRun {
		p.PreferFailedPod(f.Verdict)
	}
	p.Refresh(f.Verdict)
	if p.scope >= thisSide {
		p.Revision = cmp.Or(p.Revision, f.Verdict.New)
	}
	if !p.opened && p.Pod != nil {
		p.opened = true
		suspect := p.Pod.Suspect().Name
		p.container = slices.IndexFunc(p.Pod.Containers, func(c model.Container) bool { return c.Name == suspect })
	}
}

func (p *logPane) current() *model.Container {
	if p.container < 0 || p.container >= len(p.Pod.Containers) {
		return p.Pod.Suspect()
	}
	return &p.Pod.Containers[p.container]
}

func (p *logPane) podLog(f screen.Frame, source model.Source) model.Need {
	return model.NeedLog(source, f.Verdict.Namespace, p.Pod, p.current())
}

// mostMembers bounds the logs that are followed for a release. Those in trouble come first.
const mostMembers = 12

// releaseOf returns nil unless the rollout has fellow members that are being watched.
func releaseOf(f screen.Frame) *model.Release {
	isOpen := func(v *model.Verdict) bool { return v.Is(f.Verdict.Ref) }
	for _, r := range f.Releases {
		if len(r.Members) > 1 && slices.ContainsFunc(r.Members, isOpen) {
			return r
		}
	}
	return nil
}

func (p *logPane) needs(f screen.Frame) (needs []model.Need) {
	switch r := releaseOf(f); {
	case p.scope == wholeRelease && r != nil:
		for _, v := range r.Members[:min(len(r.Members), mostMembers)] {
			if v.New != nil {
				needs = append(needs, model.NeedSideLog(v.Rollout, v.New))
			}
		}
	case p.scope >= thisSide && p.Revision != nil:
		needs = append(needs, model.NeedSideLog(f.Verdict.Rollout, p.Revision))
	case p.scope == thisPod && p.Pod != nil:
		needs = append(needs, p.podLog(f, model.LogStream))
	case p.scope == previousRun && p.Pod != nil && p.current().LatestExit() != nil:
		needs = append(needs, p.podLog(f, model.ExitLog))
	}
	return needs
}

// otherSide returns the revision after this one among the new and those that have pods, or nil if there is no other.
func (p *logPane) otherSide(v *model.Verdict) *model.Revision {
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

func (p *logPane) hints(f screen.Frame) (offered []screen.Hint) {
	offer := func(applies bool, name keymap.Name, label string) {
		if applies {
			offered = append(offered, screen.Offer(name, label))
		}
	}
	offer(p.scope < thisSide && p.Pod != nil && len(p.Pod.Containers) > 1, keymap.Switch, "container")
	if other := p.otherSide(f.Verdict); p.scope == thisSide && other != nil {
		offer(true, keymap.Switch, other.Label())
	}
	offer(p.scope != thisPod, keymap.Logs, "this pod")
	offer(p.scope == thisPod, keymap.PreviousLogs, "previous run")
	offer(p.scope != thisSide, keymap.SideLogs, "this side")
	offer(p.scope == thisSide && releaseOf(f) != nil, keymap.SideLogs, "whole release")
	offer(!p.view.ErrorsOnly, keymap.ErrorsOnly, "errors")
	offer(p.view.ErrorsOnly, keymap.ErrorsOnly, "all lines")
	offer(!p.view.Raw, keymap.RawLines, "raw")
	offer(p.view.Raw, keymap.RawLines, "folded")
	return offered
}

func (p *logPane) press(f screen.Frame, name keymap.Name) bool {
	switch other := p.otherSide(f.Verdict); {
	case name == keymap.ErrorsOnly:
		p.view.ErrorsOnly = !p.view.ErrorsOnly
	case name == keymap.RawLines:
		p.view.Raw = !p.view.Raw
	case name == keymap.Logs && p.scope != thisPod:
		p.scope = thisPod
	case name == keymap.PreviousLogs && p.scope != previousRun:
		p.scope = previousRun
	case name == keymap.SideLogs && p.scope != thisSide:
		p.scope = thisSide
	case name == keymap.SideLogs && releaseOf(f) != nil:
		p.scope = wholeRelease
	case name == keymap.Switch && p.scope < thisSide && p.Pod != nil && len(p.Pod.Containers) > 0:
		p.container = (p.container + 1) % len(p.Pod.Containers)
	case name == keymap.Switch && p.scope == thisSide && other != nil:
		p.Selection = screen.Selection{Revision: other}
		if pods := f.Verdict.SortedPods(other); len(pods) > 0 {
			p.Pod = pods[0]
		}
	default:
		return false
	}
	return true
}

func (p *logPane) content(f screen.Frame, secrecy podspec.Secrecy) content {
	p.view.Secrecy = secrecy
	title, needs := p.title(f), p.needs(f)
	switch {
	case len(needs) == 0 && p.scope == previousRun && p.Pod != nil:
		return content{title: title, body: widget.Remark("This container has not terminated, so there is no previous run.")}
	case len(needs) == 0:
		return content{title: title, body: widget.Remark(noPod)}
	}
	answer, originOf := p.merged(f, needs)
	if p.view.ErrorsOnly {
		title = title.Add(themes.Warning, "  errors only")
	}
	if answer.Skipped {
		title = title.Add(themes.Muted, "  too fast: sampled")
	}
	body := p.view.Lines(answer.SideLines, originOf, f.Time)
	body = append(body, wording.LogEnding(answer, len(body))...)
	return content{title: title, body: body, fromEnd: true, grows: p.scope != previousRun}
}

func (p *logPane) title(f screen.Frame) line.Line {
	switch r := releaseOf(f); {
	case p.scope == wholeRelease && r != nil:
		return line.New(themes.Strong, "Logs of the release").Add(themes.Plain, "  "+r.Name)
	case p.scope >= thisSide && p.Revision != nil:
		side := "old"
		if p.Revision == f.Verdict.New {
			side = "new"
		}
		pods := text.Count(p.Revision.Count((*model.Pod).Active), "pod")
		return line.New(themes.Strong, "Logs of the "+side+" side").Add(themes.Plain, "  "+p.Revision.Label()+", "+pods)
	case p.Pod == nil:
		return p.Title("Logs")
	case p.scope == previousRun:
		return p.Title("Previous logs").Add(themes.Muted, "  "+p.current().String())
	}
	return p.Title("Logs").Add(themes.Muted, "  "+p.current().String())
}

// merged puts the answers into one, by time. originOf tells a line's place only as far as the lines differ in it.
func (p *logPane) merged(f screen.Frame, needs []model.Need) (all model.Answer, originOf func(model.SideLine) string) {
	if p.scope < thisSide {
		all = p.podAnswer(f, needs[0])
		all.SideLines = wording.OfOnePod(all.Lines)
		return all, func(model.SideLine) string { return "" }
	}
	workloadOf, hasSidecars := map[string]string{}, false
	for i, need := range needs {
		answer := f.Answer(need.Query)
		if i == 0 || answer.Status == model.Present {
			all.Status, all.Error = answer.Status, answer.Error
		}
		all.SideLines, all.Skipped = append(all.SideLines, answer.SideLines...), all.Skipped || answer.Skipped
		for _, l := range answer.SideLines {
			workloadOf[l.Pod], hasSidecars = need.Name, hasSidecars || l.Container != answer.SideLines[0].Container
		}
	}
	slices.SortStableFunc(all.SideLines, func(a, b model.SideLine) int { return a.Time.Compare(b.Time) })
	return all, func(l model.SideLine) string {
		origin := wording.PodSuffix(l)
		if len(needs) > 1 {
			origin = workloadOf[l.Pod] + " " + origin
		}
		if hasSidecars {
			origin += "/" + l.Container
		}
		return origin
	}
}

// podAnswer is the log. Of a deleted pod, or in a recording, a tail that was read for the verdict may be all there is.
func (p *logPane) podAnswer(f screen.Frame, need model.Need) model.Answer {
	answer := f.Answer(need.Query)
	if p.scope == previousRun && answer.Status == model.Present {
		answer.Error = "" // the pod has gone since, which takes nothing from a run that had ended
	}
	if lost := answer.Status == model.NotRecorded || answer.Status == model.Absent && p.Deleted; p.scope != thisPod || !lost {
		return answer
	}
	for _, kept := range []model.Source{model.RecentLog, model.ExitLog} {
		if tail := f.Answer(p.podLog(f, kept).Query); tail.Status == model.Present {
			tail.Error = "only this tail was kept"
			return tail
		}
	}
	return answer
}
