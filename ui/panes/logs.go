package panes

import (
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// A logPane is the log of one container.
type logPane struct {
	defaults
	source model.Source
	// container is an index into the pod's. It is chosen once, so that the pane does not jump to another's trouble.
	container int
	opened    bool
	// cache spares masking and cleaning thousands of lines again for every batch of new ones.
	cache   map[mask.Line]line.Line
	secrecy podspec.Secrecy
}

func (p *logPane) follow(f screen.Frame) {
	if !p.opened && p.source == model.ExitLog {
		p.PreferFailedPod(f.Verdict)
	}
	p.Refresh(f.Verdict)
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

func (p *logPane) need(f screen.Frame, source model.Source) model.Need {
	return model.NeedLog(source, f.Verdict.Namespace, p.Pod, p.current())
}

func (p *logPane) hasNoPreviousRun() bool {
	return p.source == model.ExitLog && p.current().LatestExit() == nil
}

func (p *logPane) needs(f screen.Frame) []model.Need {
	if p.Pod == nil || p.hasNoPreviousRun() {
		return nil
	}
	return []model.Need{p.need(f, p.source)}
}

func (p *logPane) hints(screen.Frame) (offered []screen.Hint) {
	if p.Pod != nil && len(p.Pod.Containers) > 1 {
		offered = []screen.Hint{screen.Offer(keymap.Switch, "container")}
	}
	if p.source == model.ExitLog {
		return append(offered, screen.Offer(keymap.Logs, "current run"))
	}
	return append(offered, screen.Offer(keymap.PreviousLogs, "previous run"), screen.Offer(keymap.SideLogs, "all pods"),
		screen.Offer(keymap.Bottom, "follow"))
}

func (p *logPane) press(_ screen.Frame, name keymap.Name) bool {
	if name == keymap.Switch && p.Pod != nil && len(p.Pod.Containers) > 0 {
		p.container = (p.container + 1) % len(p.Pod.Containers)
	}
	return name == keymap.Switch
}

func (p *logPane) content(f screen.Frame, secrecy podspec.Secrecy) content {
	title := p.Title("Logs")
	if p.source == model.ExitLog {
		title = p.Title("Previous logs")
	}
	if p.Pod == nil {
		return content{title: title, body: widget.Remark(noPod)}
	}
	title = title.Add(themes.Muted, "  "+p.current().String())
	if p.hasNoPreviousRun() {
		const none = "This container has not terminated, so there is no previous run."
		return content{title: title, body: widget.Remark(none)}
	}
	body := p.lines(p.answer(f), secrecy)
	return content{title: title, body: body, fromEnd: true, grows: p.source == model.LogStream}
}

// answer is the log. Of a deleted pod, or in a recording, a tail that was read for the verdict may be all there is.
func (p *logPane) answer(f screen.Frame) model.Answer {
	answer := f.Answer(p.need(f, p.source).Query)
	lost := answer.Status == model.NotRecorded || answer.Status == model.Absent && p.Deleted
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
