package wording

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// A moment is a line of a rollout's story.
type moment struct {
	Time    time.Time
	Text    string
	Warning bool
}

// moments tells the rollout's story, oldest first, from its objects and events and from what rolltop saw and did.
func moments(v *model.Verdict) []moment {
	var told []moment
	for _, action := range v.Actions {
		told = append(told, moment{
			Time: action.Time, Text: "you: " + action.String(), Warning: action.Outcome != model.Applied,
		})
	}
	told = append(told, pastFaults(v)...)
	began := v.Began()
	if v.New != nil {
		told = append(told, moment{Time: began, Text: v.New.Label() + " began"})
	}
	for _, e := range model.FoldEvents(v.AllEvents()) {
		// Nearly every pod fails a probe as it starts, so those count only where a cause rests on them.
		if e.Last.Before(began) || !e.Warning || e.Reason == "Unhealthy" && !cites(v, e.Reason) {
			continue
		}
		message, _, _ := strings.Cut(text.Excerpt(e.Message, 200), " in pod "+e.Name)
		if e.Count > 1 {
			message = fmt.Sprintf("%s (×%d, %s)", message, e.Count, text.Count(len(e.Objects), e.Kind.Lower()))
		}
		told = append(told, moment{Time: e.Last, Text: message, Warning: e.Warning})
	}
	if failed := v.FailedPods(); len(failed) > 0 && failed[0].Suspect().Failure() != nil {
		exit := failed[0].Suspect().Failure()
		words := model.ExitOf(exit).Brief() + " in " + failed[0].Name
		told = append(told, moment{Time: exit.FinishedAt.Time, Text: words, Warning: true})
	}
	// The cluster's times are whole seconds, so ours must not sort after them merely for being finer.
	slices.SortStableFunc(told, func(a, b moment) int { return int(a.Time.Unix() - b.Time.Unix()) })
	return told
}

// pastFaults tells what the last incident has left behind it: the faults of earlier revisions, and its end.
func pastFaults(v *model.Verdict) (told []moment) {
	if v.Incident == nil {
		return nil
	}
	for _, fault := range v.Faults {
		isPast := !v.Incident.Lasts() || v.New != nil && fault.Number != v.New.Number
		if isPast && fault.Number > 0 && !fault.Seen.Before(v.Incident.Seen) {
			words := fmt.Sprintf("revision %d %s: %s", fault.Number, fault.State, fault.Causes[0].Brief)
			told = append(told, moment{Time: fault.Since, Text: words, Warning: true})
		}
	}
	if !v.Incident.Lasts() {
		told = append(told, moment{Time: v.Incident.Ended, Text: "complete again"})
	}
	return told
}

func cites(v *model.Verdict, reason string) bool {
	return v.State.Failing() && slices.ContainsFunc(v.Causes, func(c model.Cause) bool {
		return slices.Contains(c.EventReasons, reason)
	})
}

// Timeline gives a rollout's moments, oldest first.
func Timeline(v *model.Verdict, now time.Time) (lines []line.Line) {
	for _, m := range moments(v) {
		tone := themes.Plain
		if m.Warning {
			tone = themes.Warning
		}
		lines = append(lines, line.New(themes.Muted, Clock(m.Time, now)+"  ").Hang().Add(tone, m.Text))
	}
	return lines
}

// Clock gives a time of day in now's zone, or the date if it is long past.
func Clock(t, now time.Time) string {
	if now.Sub(t) > 20*time.Hour {
		return t.In(now.Location()).Format("Jan _2  ")
	}
	return t.In(now.Location()).Format(time.TimeOnly)
}
