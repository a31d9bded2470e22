package wording

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/incident"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// An Incident has a part for each workload, those that failed first.
type Incident struct {
	Parts []*incident.Incident
	// OfRelease says that each statement names its workloads.
	OfRelease bool
	Now       time.Time
}

// Ended is zero while any part lasts.
func (in Incident) Ended() (ended time.Time) {
	for _, part := range in.Parts {
		if part.Ended.IsZero() {
			return time.Time{}
		}
		ended = model.Latest(ended, part.Ended)
	}
	return ended
}

// undoneAt is zero for a part that was not undone.
func undoneAt(part *incident.Incident) (undone time.Time) {
	for _, e := range part.Story {
		if e.Kind == timeline.Undo {
			undone = e.Time
		}
	}
	return undone
}

// WasUndone reports whether any part was.
func (in Incident) WasUndone() bool {
	return slices.ContainsFunc(in.Parts, func(part *incident.Incident) bool { return !undoneAt(part).IsZero() })
}

func (in Incident) recovery(part *incident.Incident) advice.Recovery {
	return advice.RecoveryOf(part.Verdict, undoneAt(part), in.Now, advice.SettlingTime)
}

// Proof is how far all the parts are known to have recovered.
func (in Incident) Proof() (least advice.Proof) {
	for _, part := range in.Parts {
		least = max(least, in.recovery(part).Proof)
	}
	return least
}

// doubt says what keeps a part that is complete again from being called recovered.
func (in Incident) doubt(part *incident.Incident) string {
	if r := in.recovery(part); r.Proof != advice.Recovered && !part.Ended.IsZero() {
		return text.Capital(r.Words) + "."
	}
	return ""
}

// Summary says what broke, why, after which change, when, and how badly.
func (in Incident) Summary() []line.Line {
	failed := slices.DeleteFunc(slices.Clone(in.Parts), func(part *incident.Incident) bool { return !part.Failed() })
	if len(failed) == 0 {
		failed = in.Parts
	}
	return slices.Concat(
		in.told("BROKE", failed, whatBroke),
		in.causes(failed),
		in.told("CHANGE", in.Parts, in.change),
		labelled("BEGAN", in.began(failed[0])),
		labelled("ENDED", in.ending(failed[0].Began)),
		in.told("SINCE", in.Parts, in.doubt),
		in.told("LOWEST", failed, in.lowest),
	)
}

func labelled(label, words string) []line.Line {
	if words == "" {
		return nil
	}
	return []line.Line{Labelled(label).Add(themes.Plain, words)}
}

// told says once what is the same for several parts.
func (in Incident) told(label string, parts []*incident.Incident, tell func(*incident.Incident) string) (rows []line.Line) {
	var statements []string
	about := map[string][]*model.Verdict{}
	for _, part := range parts {
		words := tell(part)
		if about[words] == nil && words != "" {
			statements = append(statements, words)
		}
		about[words] = append(about[words], part.Verdict)
	}
	for _, words := range statements {
		if in.OfRelease {
			words = memberNames(about[words]) + ": " + words
		}
		rows, label = append(rows, labelled(label, words)...), ""
	}
	return rows
}

func revisionName(release history.Entry) string {
	if release.Number == 0 {
		return "The latest template"
	}
	return fmt.Sprint("Revision ", release.Number)
}

func whatBroke(part *incident.Incident) string {
	release := part.Release
	switch {
	case len(part.Faults) > 0 && part.Ended.IsZero() && release.Fate == history.Current:
		return fmt.Sprintf("%s is %s.", revisionName(release), part.Faults[0].State)
	case len(part.Faults) > 0:
		return fmt.Sprintf("%s was %s.", revisionName(release), part.Faults[0].State)
	case release.Fate == history.Failed:
		return revisionName(release) + " failed, and was taken back."
	}
	return revisionName(release) + " was taken back."
}

// causes tells each once, in the words of the first workload that had it.
func (in Incident) causes(parts []*incident.Incident) (rows []line.Line) {
	for i, part := range parts {
		for _, cause := range causesOf(part) {
			if namesWith(cause, parts[:i]) != "" {
				continue
			}
			label := "WHY"
			if len(rows) > 0 {
				label = "ALSO"
			}
			if in.OfRelease {
				cause.Summary = namesWith(cause, parts) + ": " + cause.Summary
			}
			rows = slices.Concat(rows, labelled(label, cause.Summary), labelled("LOG", cause.Log))
		}
	}
	return rows
}

func namesWith(cause model.Cause, parts []*incident.Incident) string {
	var members []*model.Verdict
	for _, part := range parts {
		if hasBrief(causesOf(part), cause.Brief) {
			members = append(members, part.Verdict)
		}
	}
	return memberNames(members)
}

func hasBrief(causes []model.Cause, brief string) bool {
	return slices.ContainsFunc(causes, func(c model.Cause) bool { return c.Brief == brief })
}

// causesOf goes by the note of the undo, where rolltop saw no fault itself.
func causesOf(part *incident.Incident) (causes []model.Cause) {
	for i, fault := range part.Faults {
		for _, cause := range fault.Causes {
			hadIt := func(earlier model.Fault) bool {
				return earlier.Number == fault.Number && hasBrief(earlier.Causes, cause.Brief)
			}
			if fault.Number != part.Faults[0].Number {
				cause.Summary = fmt.Sprintf("Then, on revision %d: %s", fault.Number, cause.Summary)
			}
			if !slices.ContainsFunc(part.Faults[:i], hadIt) {
				causes = append(causes, cause)
			}
		}
	}
	if len(causes) > 0 {
		return causes
	}
	var fault, reason string
	for _, e := range part.Story {
		if e.OfTemplate() {
			fault = cmp.Or(fault, e.Fault)
		}
		if e.Kind == timeline.Undo {
			reason = e.Reason()
		}
	}
	summary := "No fault is on record. The events below may show one."
	switch {
	case fault != "":
		summary = text.Capital(fault) + ", as the undo noted."
	case reason != "":
		summary = "The reason given for the undo was " + reason + "."
	}
	return []model.Cause{{Brief: summary, Summary: summary}}
}

func (in Incident) change(part *incident.Incident) string {
	release := part.Release
	what := Deed(release)
	if release.Kind != timeline.Restart && len(part.Changes) > 0 {
		what = summarized(part.Changes)
	}
	origin := text.Join(", ", Author(release), Moment(release.When, in.Now), release.Reason())
	if releases := release.Number - part.Baseline; releases > 1 {
		origin = fmt.Sprintf("in %d deploys; the last %s", releases, origin)
	}
	made := what + " (" + origin + ")"
	if part.Unrelated {
		return "The last deploy is not likely to be to blame: " + made
	}
	return made
}

func summarized(changes []model.Difference) string {
	const most = 4
	if len(changes) > most {
		return fmt.Sprintf("%s, and %d more", podspec.Summarize(changes[:most]), len(changes)-most)
	}
	return podspec.Summarize(changes)
}

func (in Incident) began(first *incident.Incident) string {
	if len(first.Faults) == 0 {
		return Moment(first.Began, in.Now) + ", with the deploy"
	}
	return Moment(first.Began, in.Now)
}

func (in Incident) ending(began timeline.When) string {
	ended := in.Ended()
	if in.Proof() == advice.NotRecovered {
		ended = time.Time{}
	}
	length := text.Span(cmp.Or(ended, in.Now).Sub(began.Time))
	if !began.Exact {
		length = "at least " + length
	}
	if ended.IsZero() {
		return "Not yet, after " + length
	}
	return DateAndClock(ended, in.Now) + ", after " + length
}

// unwatchedStart is how much of an incident's start rolltop may miss before its report says so.
const unwatchedStart = 5 * time.Second

func (in Incident) lowest(part *incident.Incident) string {
	episode := part.Watched
	if episode == nil {
		return "Not known, as rolltop was not watching."
	}
	low := episode.Lowest
	words := fmt.Sprintf("%d of %d available", min(low.Available, low.Wanted), low.Wanted)
	switch {
	case low.Available < low.Wanted:
		words += " at " + DateAndClock(low.Time, in.Now)
	case low.Wanted == 1:
		words = "one pod stayed available"
	default:
		words = fmt.Sprintf("all %d pods stayed available", low.Wanted)
	}
	if episode.Seen.Sub(part.Began.Time) > unwatchedStart {
		words += " (watched only from " + DateAndClock(episode.Seen, in.Now) + ")"
	}
	return words
}

// Story says who did what, oldest first.
func (in Incident) Story() (lines []line.Line) {
	var entries []history.Entry
	for _, part := range in.Parts {
		for _, e := range part.Story {
			isTold := func(told history.Entry) bool {
				return e.Config != nil && told.Target == e.Target && told.When == e.When
			}
			if !slices.ContainsFunc(entries, isTold) {
				entries = append(entries, e)
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b history.Entry) int { return cmp.Compare(a.Time.Unix(), b.Time.Unix()) })
	for _, e := range entries {
		if in.OfRelease { // or each member would repeat what Helm did to them all
			e = e.Alone()
		}
		deed := NumberedDeed(e)
		if in.OfRelease || e.Config != nil {
			deed = e.Target.String() + " " + deed
		}
		if changes := Differences(e); e.Kind == timeline.Release && len(changes) > 0 {
			deed += " (" + summarized(changes) + ")"
		}
		when := line.New(themes.Muted, Moment(e.When, in.Now)+"  ").Hang()
		lines = append(lines, when.Add(themes.Plain, text.Join(", ", deed, Author(e), e.Reason())))
	}
	return lines
}
