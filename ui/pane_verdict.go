package ui

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/content"
	"github.com/rolltop/rolltop/ui/line"
)

type whyPane struct{ subject }

func (*whyPane) show(f frame, _ model.Secrecy) (line.Line, []line.Line) {
	return line.New(themes.Strong, "Why"), content.Why(f.verdict, f.now, f.voice, f.CommandContext())
}

type eventsPane struct{ subject }

func (*eventsPane) show(f frame, _ model.Secrecy) (line.Line, []line.Line) {
	title := line.New(themes.Strong, "Events").Add(themes.Muted, "  of the workload, its revisions and its pods, newest first")
	return title, content.Events(f.verdict.AllEvents(), f.verdict.Sight.Events, f.now)
}
