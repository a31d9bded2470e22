package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// Tool names the program behind a change. It is empty if that is not known.
func Tool(e history.Entry) string {
	return cmp.Or(timeline.GitOpsToolOf(e.Manager), e.Program())
}

// Author gives "by helm" or "by alice with rolltop", or says that the cluster does not know.
func Author(e history.Entry) string {
	switch {
	case e.Note != nil && e.Note.By != "":
		return "by " + e.Note.Who() + " with rolltop"
	case e.Commit != "":
		return "by " + cmp.Or(Tool(e), e.Verdict.Owner().Tool.Maker()) + ", commit " + e.Commit.Short()
	case e.Manager == "":
		return "tool not on record"
	}
	return "by " + Tool(e)
}

// Ago gives a change's age. One whose time is not known is at least that old, which a > shows.
func Ago(when timeline.When, now time.Time) string {
	age := text.Age(now.Sub(when.Time))
	if !when.Exact {
		return ">" + age
	}
	return age
}

// Moment gives a change's time, or all that is known of it.
func Moment(when timeline.When, now time.Time) string {
	switch {
	case when.Exact || when.Earliest.Equal(when.Time):
		return DateAndClock(when.Time, now)
	case when.Earliest.IsZero():
		return "no later than " + DateAndClock(when.Time, now)
	}
	return "between " + DateAndClock(when.Earliest, now) + " and " + DateAndClock(when.Time, now)
}

// DateAndClock gives a time of day in now's zone, after the date if that is another day.
func DateAndClock(t, now time.Time) string {
	t = t.In(now.Location())
	if t.Format(time.DateOnly) == now.Format(time.DateOnly) {
		return t.Format(time.TimeOnly)
	}
	return t.Format(time.DateTime)
}

func revisionLabel(e *timeline.Change) string {
	switch {
	case e.Number > 0:
		return fmt.Sprint("rev ", e.Number)
	case e.Revision != nil && e.Revision.Number == 0:
		return e.Revision.Name
	}
	return "rev ?"
}

// Deed says what a change did, but not to which fields.
func Deed(e history.Entry) string {
	switch {
	case e.Config != nil:
		return configDeed(e.Config)
	case e.Kind == timeline.Helm:
		return helmDeed(e.Helm)
	case e.Kind == timeline.Scale:
		return "scaled"
	case e.Kind == timeline.Pause:
		return "paused"
	case e.Kind == timeline.Resume:
		return "resumed"
	case e.Kind == timeline.Restart:
		return "restart"
	case e.Kind == timeline.Undo && e.Repeats != nil && e.Repeats.Number > 0:
		return goingBack(e) + " to " + revisionLabel(e.Repeats)
	case e.Kind == timeline.Undo:
		return goingBack(e)
	case e.Repeats != nil && e.Repeats.Number > 0:
		return revisionLabel(e.Repeats) + " again"
	case e.Previous == nil && !e.FollowsGap() && e.Verdict.Visibility.Revisions.Seen():
		return "first deploy"
	}
	return "deploy"
}

func helmDeed(step *model.HelmStep) string {
	switch {
	case step.RolledBackTo > 0:
		return fmt.Sprint("rollback to helm ", step.RolledBackTo)
	case step.Number == 1:
		return "install"
	}
	return "upgrade"
}

// numbers gives "rev 8", "helm 14" or both. It is empty for any other change.
func numbers(e history.Entry) string {
	var revision, helm string
	if e.OfTemplate() {
		revision = revisionLabel(&e.Change)
	}
	if e.Helm != nil {
		helm = fmt.Sprint("helm ", e.Helm.Number)
	}
	return text.Join(", ", revision, helm)
}

// EntryName names a change in a heading.
func EntryName(e history.Entry) string {
	if e.Helm != nil {
		return fmt.Sprint("Helm's revision ", e.Helm.Number)
	}
	return cmp.Or(numbers(e), "it")
}

// goingBack does not call it an undo where it may have been the deploy of an older version.
func goingBack(e history.Entry) string {
	if timeline.ByDeployTool(e.Verdict.Rollout, &e.Change) {
		return "back"
	}
	return "undo"
}

// NumberedDeed is the deed, after the number of the revision that it made.
func NumberedDeed(e history.Entry) string {
	return text.Join(": ", numbers(e), Deed(e))
}

func configDeed(edit *history.ConfigEdit) string {
	const namedKeys = 4
	switch keys := text.List(edit.Keys, namedKeys); {
	case edit.Created:
		return "created"
	case keys == "":
		return "written"
	case edit.Unsure:
		return "written, perhaps " + keys
	case len(edit.Keys) > 1:
		return "edited some of " + keys
	default:
		return "edited " + keys
	}
}

// Differences are those of a change that are worth a word. A restart's one is only its time.
func Differences(e history.Entry) []model.Difference {
	switch {
	case e.Helm != nil && e.Helm.IsCompared:
		return e.Helm.Changes
	case e.Kind == timeline.Restart:
		return nil
	}
	return e.Differences()
}

// Gist says in a few words what a change did: "v41 → v42 and 2 more".
func Gist(e history.Entry) string { return gistNaming(e, 1) }

// GistWithin names as many of the differences as fit a width, and at least one.
func GistWithin(e history.Entry, width int) string {
	const shortestDifference = len(", - x")
	for named := min(len(Differences(e)), width/shortestDifference); named > 1; named-- {
		if gist := gistNaming(e, named); line.New(themes.Plain, gist).Width() <= width {
			return gist
		}
	}
	return Gist(e)
}

func gistNaming(e history.Entry, named int) string {
	changes := Differences(e)
	if len(changes) == 0 && e.Kind == timeline.Helm && e.Helm.IsCompared {
		return NumberedDeed(e) + " that changed no object"
	} else if len(changes) == 0 && e.Kind == timeline.Helm {
		return NumberedDeed(e)
	} else if len(changes) == 0 {
		return Deed(e)
	}
	gist := podspec.Describe(changes[0])
	if from, to := podspec.Values(changes[0]); changes[0].Path.IsImage() {
		gist = text.Excerpt(from, 40) + " → " + text.Excerpt(to, 40)
	}
	for _, change := range changes[1:named] {
		gist += ", " + podspec.Describe(change)
	}
	if len(changes) > named {
		gist += fmt.Sprintf(" and %d more", len(changes)-named)
	}
	switch e.Kind {
	case timeline.Undo:
		return goingBack(e) + ": " + gist
	case timeline.Helm:
		object, _, _ := strings.Cut(changes[0].Container, " ")
		return numbers(e) + ": " + text.Join(" ", strings.TrimPrefix(object, "deployment/"), gist)
	default:
		return gist
	}
}

// Standing says how a change is doing now: the workload's state, or what became of a revision that has been replaced.
func Standing(e history.Entry) line.Line {
	if e.IsSuperseded() || e.FailsForLaterDeploy {
		return fate(e.Fate)
	}
	if e.Verdict.Visibility.Reading() {
		return line.New(themes.Muted, "…")
	}
	return line.New(themes.States[e.Verdict.State].Tone, string(e.Verdict.State))
}

func fate(fate history.Fate) line.Line {
	tones := map[history.Fate]themes.Tone{
		history.Current: themes.Accent, history.Replaced: themes.Muted,
		history.Undone: themes.Warning, history.Failed: themes.Bad,
	}
	return line.New(tones[fate], string(fate))
}

// Trouble says why a change failed or is failing, if that is known.
func Trouble(e history.Entry) string {
	switch {
	case e.IsSuperseded() || e.FailsForLaterDeploy:
		return e.Fault
	case e.Verdict.State == model.Complete:
		return ""
	case e.Config != nil && e.Verdict.Brief != "":
		return e.Verdict.Name + ": " + e.Verdict.Brief
	}
	return e.Verdict.Brief
}

// Remarks are what else is to be known of a change, with every doubt about it.
func Remarks(e history.Entry, now time.Time) (remarks []string) {
	if !e.Exact {
		remarks = append(remarks, "The cluster has not kept its time: it was "+Moment(e.When, now)+".")
	}
	if e.Config != nil {
		return append(remarks, configRemarks(e.Config)...)
	}
	switch {
	case !e.OfTemplate() || !e.Verdict.Visibility.Revisions.Seen():
	case e.Fate == history.Current && e.Revision == nil:
		remarks = append(remarks, "No revision has been made of it yet.")
	case e.FollowsGap() && e.Previous == nil:
		remarks = append(remarks, "What came before it is no longer on record.")
	case e.FollowsGap():
		remarks = append(remarks, "It is compared with "+revisionLabel(e.Previous)+": those between are not on record.")
	}
	return remarks
}

func configRemarks(edit *history.ConfigEdit) []string {
	remarks := []string{"Read by " + memberNames(edit.Readers) + "."}
	if edit.Unsure && !edit.Created {
		remarks = append(remarks, "It may have changed only a label, an annotation or a key that is not read.")
	}
	if edit.StalePods > 0 {
		remarks = append(remarks, text.Count(edit.StalePods, "pod")+" will keep the old values until a restart.")
	}
	return remarks
}

// Details goes under a change's own row: its differences, its trouble, and the remarks.
func Details(e history.Entry, now time.Time) []line.Line {
	return slices.Concat(imagesOfFirst(e), Changes(Differences(e)), Asides(e, now))
}

// Asides are the details of a change, but for its differences.
func Asides(e history.Entry, now time.Time) (lines []line.Line) {
	if trouble := Trouble(e); trouble != "" {
		lines = append(lines, line.Space(2).Then(Standing(e)).Add(themes.Plain, ": ").Hang().Add(themes.Plain, trouble))
	}
	if remarks := Remarks(e, now); len(remarks) > 0 {
		lines = append(lines, line.Space(2).Hang().Add(themes.Muted, strings.Join(remarks, " ")))
	}
	return lines
}

// History tells one workload's changes, newest first, each with its details.
func History(entries []history.Entry, now time.Time) (lines []line.Line) {
	for i, row := range rowsOf(entries, now, Deed) {
		lines = append(lines, row)
		for _, detail := range Details(entries[i], now) {
			lines = append(lines, line.Space(2).Then(detail))
		}
	}
	return lines
}

// HistoryRows has one row for each of a workload's changes, with the gist of it.
func HistoryRows(entries []history.Entry, now time.Time) []line.Line {
	return rowsOf(entries, now, func(e history.Entry) string {
		if e.OfTemplate() {
			e = e.Alone()
		}
		return strings.TrimPrefix(Gist(e), numbers(e)+": ")
	})
}

func rowsOf(entries []history.Entry, now time.Time, tell func(history.Entry) string) (rows []line.Line) {
	const longestName = 253
	label := func(e history.Entry, _ int) line.Line { return line.New(themes.Strong, numbers(e)) }
	table := line.Table[history.Entry]{
		line.Column[history.Entry]{Gap: 2, Cell: label}.Measured(entries, 0, longestName),
		line.Column[history.Entry]{Gap: 1, Cell: func(e history.Entry, _ int) line.Line { return role(e, entries) }}.
			Measured(entries, len(history.Replaced), longestName),
		{Width: 5, Gap: 2, AlignRight: true, Cell: func(e history.Entry, _ int) line.Line {
			return line.New(themes.Muted, Ago(e.When, now))
		}},
	}
	for _, e := range entries {
		deed := tell(e)
		if e.Config != nil {
			deed = e.Target.String() + " " + deed
		}
		rows = append(rows, table.Row(e).Hang().Add(themes.Plain, deed).Add(themes.Muted, ", "+text.Join("  ", Author(e), e.Reason())))
	}
	return rows
}

// role is what became of a change. A revision that still has pods serving says so, in its newest entry.
func role(e history.Entry, all []history.Entry) line.Line {
	isNewest := func() bool {
		return e.Is(all[slices.IndexFunc(all, func(other history.Entry) bool { return other.Revision == e.Revision })])
	}
	switch {
	case e.Fate == "":
		return line.New(themes.Muted, string(e.Kind))
	case e.Fate == history.Replaced && e.Revision != nil && e.Revision.Count(model.Serving) > 0 && isNewest():
		return line.New(themes.Good, fmt.Sprint(e.Revision.Count(model.Serving), " serving"))
	}
	return fate(e.Fate)
}

// imagesOfFirst stands in for the differences of a template that has none before it.
func imagesOfFirst(e history.Entry) []line.Line {
	if !e.OfTemplate() || e.Previous != nil || e.Template == nil {
		return nil
	}
	return []line.Line{line.Space(2).Hang().Add(themes.Plain, Images(&model.Revision{Template: e.Template}))}
}

// Template gives a pod template as YAML, with credentials masked.
func Template(template *corev1.PodTemplateSpec) []line.Line {
	return YAML(model.Answer{Status: model.Present, Manifest: new(mask.Known).Object(template)}, podspec.Masked)
}

// UnseenChanges says which changes are missing from a log.
func UnseenChanges(unseen history.Unseen) string {
	why := map[model.Status]string{
		model.Forbidden: "you may not list them", model.NotRecorded: "the recording does not have them all",
	}
	return fmt.Sprintf("Changes to %s are missing: %s.",
		kinds.Of(unseen.Kind).Resource, cmp.Or(why[unseen.Status], "they could not be read"))
}
