package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/incident"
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
	if r.Refusal != nil {
		out.WriteString("## FAILED\n\n")
		section(&out, "Why", []line.Line{line.Plain("%v", r.Refusal)})
	}
	verdicts, notable := r.withoutRepeats(r.Verdicts), r.notableReleases()
	toldWithRelease := map[*model.Verdict]bool{}
	for _, release := range r.Releases() {
		story := r.incident(release.Members...)
		story.OfRelease = true
		if !slices.Contains(notable, release) && (len(story.Parts) == 0 || !deservesHeading(release)) {
			continue
		}
		r.releaseMarkdown(&out, release, story)
		for _, v := range release.Members {
			toldWithRelease[v] = true
		}
		verdicts = slices.DeleteFunc(verdicts, func(v *model.Verdict) bool { // the release's table has it
			failed := func(part *incident.Incident) bool { return part.Verdict == v && part.Failed() }
			return v.State == model.Complete && toldWithRelease[v] && !slices.ContainsFunc(story.Parts, failed)
		})
	}
	for _, v := range verdicts {
		r.rolloutMarkdown(&out, v, toldWithRelease[v])
	}
	for _, f := range r.Failures {
		fmt.Fprintf(&out, "## UNKNOWN: %s\n\n", code(cmp.Or(f.Target.String(), r.Snapshot.Context)))
		section(&out, "Verdict", []line.Line{line.Plain("%v", f.Err)})
	}
	return strings.TrimRight(out.String(), "\n") + "\n"
}

// Markdown is the history for an incident channel or a post-mortem.
func (h History) Markdown() string {
	var out strings.Builder
	h.Zone = time.UTC
	for _, cluster := range h.Clusters {
		s := cluster.Snapshot
		fmt.Fprintf(&out, "## History of %s on %s\n\n", code(cmp.Or(s.Scope.Namespace, "all namespaces")), code(s.Context))
		cluster.dateline(&out)
		if cluster.Reading || !s.Listed {
			out.WriteString("Some changes may be missing: not all had been read yet.\n\n")
		}
	}
	section(&out, "Changes "+h.Period(), h.Text())
	return strings.TrimRight(out.String(), "\n") + "\n"
}

func (r Report) incident(verdicts ...*model.Verdict) wording.Incident {
	now := r.Snapshot.AsOf().UTC()
	return wording.Incident{Parts: incident.OfRelease(verdicts, r.Snapshot, now), Now: now}
}

// title is the state, unless the report is about an incident that is over.
func title(state model.State, incident wording.Incident) string {
	switch proof := incident.Proof(); {
	case state != model.Complete || incident.Ended().IsZero():
	case proof == advice.Recovered:
		return "RECOVERED"
	case proof == advice.NotRecovered:
		return "NOT RECOVERED"
	case incident.WasUndone():
		return "TAKEN BACK"
	}
	return strings.ToUpper(string(state))
}

func (r Report) dateline(out *strings.Builder) {
	fmt.Fprintf(out, "As of %s; all times are UTC.\n\n", text.Join(", ", r.Snapshot.AsOf().UTC().Format(time.DateTime), r.whyNotLive()))
	if unread := r.Snapshot.UnreadSecrets(); len(unread) > 0 {
		fmt.Fprintf(out, "The Secrets %s could not be read. If a program has logged one of their values, it may be in this report.\n\n",
			code(text.List(unread, 5)))
	}
}

func incidentSections(out *strings.Builder, incident wording.Incident) {
	if len(incident.Parts) > 0 {
		section(out, "Incident", incident.Summary())
		section(out, "Who did what", incident.Story())
		section(out, "Requests while it failed", incident.Requests(reportWidth))
		section(out, "Stack trace", incident.Trace())
	}
}

func (r Report) releaseMarkdown(out *strings.Builder, release *model.Release, incident wording.Incident) {
	fmt.Fprintf(out, "## %s: %s on %s\n\n",
		title(release.State, incident), code(release.Target()), code(r.Snapshot.Context))
	r.dateline(out)
	incidentSections(out, incident)
	verdict := r.Release(release)[1:] // the heading has its name
	if release.Tool != model.Selection {
		verdict = slices.Insert(verdict, 0, line.Plain("%s", wording.ReleaseVersion(release)))
	}
	section(out, "Verdict", verdict)
	members := Report{Snapshot: r.Snapshot, Verdicts: release.Members}
	section(out, "Rollouts", members.Table())
}

func (r Report) rolloutMarkdown(out *strings.Builder, v *model.Verdict, toldWithRelease bool) {
	incident := r.incident(v)
	now := incident.Now
	fmt.Fprintf(out, "## %s: %s in %s on %s\n\n",
		title(v.State, incident), code(v.String()), code(v.Namespace), code(r.Snapshot.Context))
	present := *v
	if !toldWithRelease {
		r.dateline(out)
		incidentSections(out, incident)
	}
	if len(incident.Parts) > 0 && !toldWithRelease {
		present.Changes = nil
		if v.State.Failing() && len(incident.Parts[0].Faults) == 1 { // the incident has told just these
			present.Causes = nil
		}
	}
	section(out, "Verdict", append(r.Verdict(&present)[1:], steps(v)...))
	section(out, "Impact", append([]line.Line{line.Plain("%s", text.Join(" · ", v.Impact, v.Comparison.Harm(), wording.Budget(v)))}, revisions(v)...))
	section(out, "What changed", whatWasReleased(v, incident))
	if c := v.Comparison; c != nil && (c.OldRevision != nil || c.Failure != nil || c.Climb != nil) {
		sides := line.Plain("%s", wording.ComparisonSides(v, now))
		section(out, "Old against new", append([]line.Line{sides}, wording.Comparison(v, reportWidth)...))
	}
	section(out, "Timeline", wording.Timeline(v, now))
	r.evidenceSections(out, v, now)
}

// whatWasReleased has the whole of the change behind the incident, or else of the last one.
func whatWasReleased(v *model.Verdict, incident wording.Incident) []line.Line {
	release, changes := history.Latest(v), v.Changes
	if len(incident.Parts) > 0 {
		release, changes = incident.Parts[0].Release, incident.Parts[0].Changes
	}
	if len(changes) == 0 {
		return nil
	}
	made := text.Join(", ", wording.NumberedDeed(release), wording.Author(release), release.Reason())
	if len(incident.Parts) > 0 && release.Number > incident.Parts[0].Baseline+1 {
		made += fmt.Sprint("; compared with rev ", incident.Parts[0].Baseline)
	}
	return append([]line.Line{line.Plain("%s  %s", wording.Moment(release.When, incident.Now), made)},
		wording.Changes(changes)...)
}

func (r Report) evidenceSections(out *strings.Builder, v *model.Verdict, now time.Time) {
	for _, pod := range reportedOf(v) {
		title := "Last termination and log of " + code(pod.Name)
		if slices.Contains(v.Gone, pod) {
			title += " (since deleted)"
		}
		section(out, title, wording.Terminations(pod, v.Namespace, closedAnswers{r.Snapshot}, now, podspec.Masked))
	}
	events := v.Visibility.Events
	if events == model.Pending {
		events = notRead
	}
	isRoutine := func(e *model.Event) bool { return !e.Warning }
	if warnings := slices.DeleteFunc(slices.Clone(v.AllEvents()), isRoutine); len(warnings) > 0 || !events.Seen() {
		section(out, "Events", wording.Events(warnings, events, now))
	}
}

func reportedOf(v *model.Verdict) []*model.Pod {
	failed := v.FailedPods()
	return failed[:min(len(failed), reportedPods)]
}

// notRead stands for pending in a report, which will not change when the answer comes.
const notRead model.Status = "not read in time"

type closedAnswers struct{ model.Answers }

func (c closedAnswers) Answer(query model.Query) model.Answer {
	answer := c.Answers.Answer(query)
	answer.Status = cmp.Or(answer.Status, notRead)
	return answer
}

// MarkdownNeeds is what the report reads, beyond the verdicts themselves.
func (r Report) MarkdownNeeds() []model.Need {
	needs := r.History(0, new(history.Memo)).Needs
	for _, v := range r.Verdicts {
		for _, pod := range reportedOf(v) {
			for i := range pod.Containers {
				if c := &pod.Containers[i]; c.LatestExit() != nil && !slices.Contains(v.Gone, pod) {
					needs = append(needs, model.NeedLog(model.ExitLog, v.Namespace, pod, c))
				}
			}
		}
	}
	return needs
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
