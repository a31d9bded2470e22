package panes

import (
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
)

// A whyPane has the evidence for each cause.
type whyPane struct{ defaults }

func (*whyPane) content(f screen.Frame, _ podspec.Secrecy) content {
	return content{
		title: line.New(themes.Strong, "Why"),
		body:  wording.Why(f.Verdict, f.Time, f.KeyNames(), f.CommandContext()),
	}
}
