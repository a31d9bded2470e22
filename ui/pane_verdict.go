package ui

import (
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

type whyPane struct{ paneDefaults }

func (*whyPane) content(f frame, _ podspec.Secrecy) paneContent {
	return paneContent{
		title: line.New(themes.Strong, "Why"),
		body:  wording.Why(f.verdict, f.now, f.keyNames(), f.CommandContext()),
	}
}

type eventsPane struct{ paneDefaults }

func (*eventsPane) content(f frame, _ podspec.Secrecy) paneContent {
	const about = "  of the workload, its revisions and its pods, newest first"
	return paneContent{
		title: line.New(themes.Strong, "Events").Add(themes.Muted, about),
		body:  wording.Events(f.verdict.AllEvents(), f.verdict.Visibility.Events, f.now),
	}
}
