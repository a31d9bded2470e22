package ui

import (
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

type logPane struct {
	subject
	source    model.Source
	container string
	// cache spares masking and cleaning thousands of lines again for every batch of new ones.
	cache   map[string]line.Line
	secrecy podspec.Secrecy
}

func (p *logPane) current() *model.Container {
	if i := slices.IndexFunc(p.pod.Containers, func(c model.Container) bool { return c.Name == p.container }); i >= 0 {
		return &p.pod.Containers[i]
	}
	return p.pod.Suspect()
}

func (p *logPane) needs(f frame) []model.Need {
	if p.pod == nil || p.source == model.ExitLog && p.current().LatestExit() == nil {
		return nil
	}
	return []model.Need{model.NeedLog(p.source, f.verdict.Namespace, p.pod, p.current())}
}

func (p *logPane) hints(frame) (offered []hint) {
	if p.pod != nil && len(p.pod.Containers) > 1 {
		offered = []hint{{keymap.Switch, "container"}}
	}
	if p.source == model.ExitLog {
		return append(offered, hint{keymap.Logs, "current run"})
	}
	return append(offered, hint{keymap.PreviousLogs, "previous run"}, hint{keymap.Bottom, "follow"})
}

func (p *logPane) do(name keymap.Name, _ frame) bool {
	if name == keymap.Switch && p.pod != nil && len(p.pod.Containers) > 0 {
		at := slices.IndexFunc(p.pod.Containers, func(c model.Container) bool { return c.Name == p.container })
		p.container = p.pod.Containers[(at+1)%len(p.pod.Containers)].Name
	}
	return name == keymap.Switch
}

func (p *logPane) show(f frame, secrecy podspec.Secrecy) (line.Line, []line.Line) {
	name := "Logs"
	if p.source == model.ExitLog {
		name = "Previous logs"
		if p.container == "" {
			p.preferFailedPod(f.verdict)
		}
	}
	if p.follow(f.verdict); p.pod == nil {
		return p.title(name), noPod
	}
	c := p.current()
	p.container = c.Name
	title := p.title(name).Add(themes.Muted, "  "+c.String())
	if len(p.needs(f)) == 0 {
		return title, []line.Line{line.New(themes.Muted, "This container has not terminated, so there is no previous run.")}
	}
	answer := f.Answer(p.needs(f)[0].Query)
	// Of a deleted pod, or in a recording, a tail that was read for the verdict may be all that there is.
	for _, kept := range []model.Source{model.RecentLog, model.ExitLog} {
		tail := f.Answer(model.NeedLog(kept, f.verdict.Namespace, p.pod, c).Query)
		if p.source == model.LogStream && tail.Status == model.Present && (answer.Status == model.NotRecorded || answer.Status == model.Absent && p.deleted) {
			answer, answer.Error = tail, "only this tail was kept"
		}
	}
	return title, p.lines(answer, secrecy)
}

func (p *logPane) lines(answer model.Answer, secrecy podspec.Secrecy) (lines []line.Line) {
	if len(answer.Lines) == 0 {
		return wording.Log(answer, secrecy)
	}
	fresh := make(map[string]line.Line, len(answer.Lines))
	for _, raw := range answer.Lines {
		l, known := p.cache[raw]
		if !known || secrecy != p.secrecy {
			l = wording.LogLine(raw, secrecy)
		}
		fresh[raw], lines = l, append(lines, l)
	}
	if p.cache, p.secrecy = fresh, secrecy; answer.Error != "" && p.source == model.LogStream {
		lines = append(lines, line.New(themes.Muted, "("+answer.Error+")"))
	}
	return lines
}
