package report

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

// Releases returns those that the report covers whole.
func (r Report) Releases() []*model.Release {
	covered := map[types.UID]bool{}
	for _, v := range r.Verdicts {
		covered[v.UID()] = true
	}
	coversAll := len(r.Verdicts) == len(r.Snapshot.Verdicts)
	return slices.DeleteFunc(slices.Clone(r.Snapshot.Releases), func(release *model.Release) bool {
		leftOut := func(v *model.Verdict) bool { return !covered[v.UID()] }
		return len(release.Members) == 0 && !coversAll || slices.ContainsFunc(release.Members, leftOut)
	})
}

// notableReleases were asked for, or have something to say that their members do not.
func (r Report) notableReleases() []*model.Release {
	return slices.DeleteFunc(r.Releases(), func(release *model.Release) bool {
		shared := slices.ContainsFunc(release.Causes, func(c model.ReleaseCause) bool { return len(c.Members) > 1 })
		endsLog := r.Closing && release.Tool == model.Selection && release.State == model.Complete // it has the health of all
		return len(r.Snapshot.Scope.Releases) == 0 && release.ToolState == model.Complete && !shared && !endsLog
	})
}

// tellsReleaseOf reports whether the text has the answer of a tool's release that a rollout is in, with its NEXT.
func (r Report) tellsReleaseOf(v *model.Verdict) bool {
	release := r.Snapshot.ReleaseOf(v)
	return release != nil && release.Tool != model.Selection && slices.Contains(r.notableReleases(), release)
}

// Release gives one release's answer.
func (r Report) Release(release *model.Release) []line.Line {
	title := line.New(themes.Muted, text.Join(" › ", r.Snapshot.Context, release.Namespace)+" › ").
		Add(themes.Strong, release.Target())
	if release.Tool != model.Selection {
		title = title.Add(themes.Muted, "  "+wording.ReleaseVersion(release))
	}
	if caveat := r.Caveat(); caveat != "" {
		title = title.Add(themes.Warning, "   "+caveat)
	}
	lines := []line.Line{title, wording.ReleaseHeadline(release, r.Snapshot.AsOf())}
	return append(lines, wording.ReleaseSummary(release, r.Snapshot.AsOf(), r.Context, r.Hints)...)
}

// overview is the table that the text begins with, if any, and the verdicts that are then told whole.
func (r Report) overview() (lines []line.Line, whole []*model.Verdict) {
	whole = r.withoutRepeats(r.Verdicts)
	listed := len(r.Snapshot.Scope.Targets) == 0 || r.Closing
	if listed && len(r.Verdicts) > 1 || r.Closing && len(r.notableReleases()) > 0 {
		lines = r.tableOfTouched()
		whole = slices.DeleteFunc(whole, func(v *model.Verdict) bool {
			return v.State == model.Complete && (!r.Closing || v.Health != model.Suspect || r.tellsReleaseOf(v))
		})
	}
	if r.Closing {
		slices.Reverse(whole)
	}
	return lines, whole
}

func (r Report) tableOfTouched() []line.Line {
	alone := Status{Clusters: []Cluster{{Report: r}}}
	rows := alone.Rows()
	if len(r.Untouched) == len(r.Verdicts) && len(r.notableReleases()) == 0 {
		return alone.Table(rows)
	}
	isUntouched := func(v *model.Verdict) bool { return slices.Contains(r.Untouched, v.Ref) }
	return alone.Table(slices.DeleteFunc(rows, func(row Row) bool {
		if row.IsHeading() {
			return r.Closing && !slices.ContainsFunc(row.Release.Members, func(v *model.Verdict) bool { return !isUntouched(v) })
		}
		return isUntouched(row.Verdict)
	}))
}

func (r Report) appendReleases(lines []line.Line) []line.Line {
	for _, release := range r.notableReleases() {
		if len(lines) > 0 {
			lines = append(lines, line.Line{})
		}
		lines = append(lines, r.Release(release)...)
	}
	return lines
}

// withoutRepeats leaves out the rollouts of which there is nothing to tell but a cause that another has too.
func (r Report) withoutRepeats(verdicts []*model.Verdict) []*model.Verdict {
	repeated := map[types.UID]bool{}
	for _, release := range r.notableReleases() {
		for _, cause := range release.Causes {
			for i, v := range cause.Members {
				repeated[v.UID()] = i > 0 && len(v.Causes) == 1
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(verdicts), func(v *model.Verdict) bool { return repeated[v.UID()] })
}
