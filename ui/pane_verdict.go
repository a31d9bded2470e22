package ui

import (
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

type whyPane struct{ subject }

func (*whyPane) show(f frame, _ podspec.Secrecy) (line.Line, []line.Line) {
	return line.New(themes.Strong, "Why"), wording.Why(f.verdict, f.now, f.voice, f.CommandContext())
}

type eventsPane struct{ subject }

func (*eventsPane) show(f frame, _ podspec.Secrecy) (line.Line, []line.Line) {
	title := line.New(themes.Strong, "Events").Add(themes.Muted, "  of the workload, its revisions and its pods, newest first")
	return title, wording.Events(f.verdict.AllEvents(), f.verdict.Visibility.Events, f.now)
}
