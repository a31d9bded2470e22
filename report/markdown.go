package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

const (
	reportWidth = 100
	// Pods of one revision mostly die alike, so a few tell the story.
	reportedPods = 3
)

// Markdown is the report for an incident channel or a post-mortem. Every word from the cluster is inside code,
// where it cannot become a link, an image or a mention.
func (r Report) Markdown() string {
	var out strings.Builder
	verdicts := r.withoutRepeats(r.Verdicts)
	for _, release := range r.notableReleases() {
		r.releaseMarkdown(&out, release)
		verdicts = slices.DeleteFunc(verdicts, func(v *model.Verdict) bool { // the release's table has it
			return v.State == model.Complete && slices.Contains(release.Members, v)
		})
	}
	for _, v := range verdicts {
		r.markdown(&out, v)
	}
	for _, f := range r.Failures {
		fmt.Fprintf(&out, "## UNKNOWN: %s\n\n", code(cmp.Or(f.Target.String(), r.Snapshot.Context)))
		section(&out, "Verdict", []line.Line{line.Plain("%v", f.Err)})
	}
	return strings.TrimRight(out.String(), "\n") + "\n"
}

func (r Report) markdown(out *strings.Builder, v *model.Verdict) {
	now := r.Snapshot.AsOf().UTC()
	fmt.Fprintf(out, "## %s: %s in %s on %s\n\n",
		strings.ToUpper(string(v.State)), code(v.String()), code(v.Namespace), code(r.Snapshot.Context))
	fmt.Fprintf(out, "%s\n\n", text.Join(" ", "As of "+now.Format(time.DateTime)+"; all times are UTC.", r.Caveat()))
	section(out, "Verdict", r.Verdict(v)[1:])
	section(out, "Impact", append([]line.Line{line.Plain("%s · %s", v.Impact, wording.Budget(v))}, revisions(v)...))
	if len(v.Changes) > 0 {
		who := line.Plain("%s, by %s", v.Began().UTC().Format(time.DateTime), cmp.Or(v.ChangedBy, "an unknown writer"))
		section(out, "What changed", append([]line.Line{who}, wording.Changes(v.Changes)...))
	}
	if c := v.Comparison; c != nil && (c.OldRevision != nil || c.Failure != nil || c.Climb != nil) {
		sides := line.Plain("%s", wording.ComparisonSides(v, now))
		section(out, "Old against new", append([]line.Line{sides}, wording.Comparison(v, reportWidth)...))
	}
	var actions []line.Line
	for _, action := range v.Actions {
		actions = append(actions, line.Plain("%s  %s", wording.Clock(action.Time, now), action))
	}
	section(out, "Actions taken", actions)
	section(out, "Timeline", wording.Timeline(v, now))
	for i, pod := range v.FailedPods() {
		if i == reportedPods {
			break
		}
		title := "Last termination and log of " + code(pod.Name)
		if slices.Contains(v.Gone, pod) {
			title += " (since deleted)"
		}
		section(out, title, wording.Terminations(pod, v.Namespace, r.Snapshot, now, podspec.Masked))
	}
	section(out, "Events", wording.Events(v.AllEvents(), v.Visibility.Events, now))
}

var backticks = regexp.MustCompile("`+")

// fence is longer than any run of backticks in what it encloses.
func fence(enclosed string, shortest int) string {
	for _, run := range backticks.FindAllString(enclosed, -1) {
		shortest = max(shortest, len(run)+1)
	}
	return strings.Repeat("`", shortest)
}

func code(s string) string {
	s = text.Clean(s)
	if strings.Contains(s, "`") {
		s = " " + s + " "
	}
	return fence(s, 1) + s + fence(s, 1)
}

func section(out *strings.Builder, title string, lines []line.Line) {
	if len(lines) == 0 {
		return
	}
	body := line.Paint(line.Wrap(lines, reportWidth), themes.Uncolored(false))
	fmt.Fprintf(out, "### %s\n\n%stext\n%s\n%[2]s\n\n", title, fence(body, 3), body)
}
