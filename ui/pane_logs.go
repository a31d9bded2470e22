package ui

import (
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

// A logPane is the log of one container.
type logPane struct {
	paneDefaults
	source model.Source
	// container is an index into the pod's. It is chosen once, so that the pane does not jump to another's trouble.
	container int
	opened    bool
	// cache spares masking and cleaning thousands of lines again for every batch of new ones.
	cache   map[mask.Line]line.Line
	secrecy podspec.Secrecy
}

func (p *logPane) follow(f frame) {
	if !p.opened && p.source == model.ExitLog {
		p.preferFailedPod(f.verdict)
	}
	p.refresh(f.verdict)
	if !p.opened && p.pod != nil {
		p.opened = true
		suspect := p.pod.Suspect().Name
		p.container = slices.IndexFunc(p.pod.Containers, func(c model.Container) bool { return c.Name == suspect })
	}
}

func (p *logPane) current() *model.Container {
	if p.container < 0 || p.container >= len(p.pod.Containers) {
		return p.pod.Suspect()
	}
	return &p.pod.Containers[p.container]
}

func (p *logPane) need(f frame, source model.Source) model.Need {
	return model.NeedLog(source, f.verdict.Namespace, p.pod, p.current())
}

func (p *logPane) hasNoPreviousRun() bool {
	return p.source == model.ExitLog && p.current().LatestExit() == nil
}

func (p *logPane) needs(f frame) []model.Need {
	if p.pod == nil || p.hasNoPreviousRun() {
		return nil
	}
	return []model.Need{p.need(f, p.source)}
}

func (p *logPane) hints(frame) (offered []hint) {
	if p.pod != nil && len(p.pod.Containers) > 1 {
		offered = []hint{{keymap.Switch, "container"}}
	}
	if p.source == model.ExitLog {
		return append(offered, hint{keymap.Logs, "current run"})
	}
	return append(offered, hint{keymap.PreviousLogs, "previous run"}, hint{keymap.SideLogs, "all pods"},
		hint{keymap.Bottom, "follow"})
}

func (p *logPane) press(_ frame, name keymap.Name) bool {
	if name == keymap.Switch && p.pod != nil && len(p.pod.Containers) > 0 {
		p.container = (p.container + 1) % len(p.pod.Containers)
	}
	return name == keymap.Switch
}

func (p *logPane) content(f frame, secrecy podspec.Secrecy) paneContent {
	title := p.title("Logs")
	if p.source == model.ExitLog {
		title = p.title("Previous logs")
	}
	if p.pod == nil {
		return paneContent{title: title, body: remark(noPod)}
	}
	title = title.Add(themes.Muted, "  "+p.current().String())
	if p.hasNoPreviousRun() {
		const none = "This container has not terminated, so there is no previous run."
		return paneContent{title: title, body: remark(none)}
	}
	body := p.lines(p.answer(f), secrecy)
	return paneContent{title: title, body: body, fromEnd: true, grows: p.source == model.LogStream}
}

// answer is the log. Of a deleted pod, or in a recording, a tail that was read for the verdict may be all there is.
func (p *logPane) answer(f frame) model.Answer {
	answer := f.Answer(p.need(f, p.source).Query)
	lost := answer.Status == model.NotRecorded || answer.Status == model.Absent && p.deleted
	if p.source != model.LogStream || !lost {
		return answer
	}
	for _, kept := range []model.Source{model.RecentLog, model.ExitLog} {
		if tail := f.Answer(p.need(f, kept).Query); tail.Status == model.Present {
			tail.Error = "only this tail was kept"
			return tail
		}
	}
	return answer
}

func (p *logPane) lines(answer model.Answer, secrecy podspec.Secrecy) (lines []line.Line) {
	if len(answer.Lines) == 0 {
		return wording.Log(answer, secrecy)
	}
	fresh := make(map[mask.Line]line.Line, len(answer.Lines))
	for _, logged := range answer.Lines {
		l, known := p.cache[logged]
		if !known || secrecy != p.secrecy {
			l = wording.LogLine(logged, secrecy)
		}
		fresh[logged] = l
		lines = append(lines, l)
	}
	p.cache, p.secrecy = fresh, secrecy
	if answer.Error != "" && p.source == model.LogStream {
		lines = append(lines, line.New(themes.Muted, "("+answer.Error+")"))
	}
	return lines
}
