package ui

import (
	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

// A comparisonPane sets the old pods against the new. It needs nothing, since the open rollout is always sampled.
type comparisonPane struct{ paneDefaults }

func (*comparisonPane) content(f frame, _ podspec.Secrecy) paneContent {
	sides := wording.ComparisonSides(f.verdict, f.now)
	return paneContent{
		title: line.New(themes.Strong, "Old against new").Add(themes.Muted, "  "+sides),
		body:  wording.Comparison(f.verdict, f.width-2),
	}
}

func (*comparisonPane) hints(frame) []hint { return []hint{{keymap.SideLogs, "logs of all pods"}} }
