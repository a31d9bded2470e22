package panes

import (
	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
)

// A comparisonPane sets the old pods against the new. It needs nothing, since the open rollout is always sampled.
type comparisonPane struct{ defaults }

func (*comparisonPane) content(f screen.Frame, _ podspec.Secrecy) content {
	sides := wording.ComparisonSides(f.Verdict, f.Time)
	return content{
		title: line.New(themes.Strong, "Old against new").Add(themes.Muted, "  "+sides),
		body:  wording.Comparison(f.Verdict, f.Width-2),
	}
}

func (*comparisonPane) hints(screen.Frame) []screen.Hint {
	return []screen.Hint{screen.Offer(keymap.SideLogs, "logs of all pods")}
}
