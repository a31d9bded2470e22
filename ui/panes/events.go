package panes

import (
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
)

// An eventsPane has the events of the rollout and all that it owns.
type eventsPane struct{ defaults }

func (*eventsPane) content(f screen.Frame, _ podspec.Secrecy) content {
	const about = "  of the workload, its revisions and its pods, newest first"
	return content{
		title: line.New(themes.Strong, "Events").Add(themes.Muted, about),
		body:  wording.Events(f.Verdict.AllEvents(), f.Verdict.Visibility.Events, f.Time),
	}
}
