package model

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/text"
)

// A Moment is a line of a timeline.
type Moment struct {
	Time    time.Time
	Text    string
	Warning bool
}

// Timeline tells the rollout's story, oldest first, from its objects and events and from what rolltop saw and did.
func (v *Verdict) Timeline() []Moment {
	var moments []Moment
	for _, action := range v.Actions {
		moments = append(moments, Moment{action.Time, "you: " + action.String(), action.Outcome != Applied})
	}
	began := v.Began()
	if v.New != nil {
		moments = append(moments, Moment{Time: began, Text: v.New.Label() + " began"})
	}
	for _, e := range FoldEvents(v.AllEvents()) {
		scaling := e.Reason == "ScalingReplicaSet"
		// Nearly every pod fails a probe as it starts, so those count only where a cause rests on them.
		if e.Last.Before(began) || !e.Warning && !scaling || e.Reason == "Unhealthy" && !v.cites(e.Reason) {
			continue
		}
		message, _, _ := strings.Cut(text.Excerpt(mask.Text(e.Message), 200), " in pod "+e.Name)
		if scaling {
			message = v.shortenScaling(message)
		} else if e.Count > 1 {
			message = fmt.Sprintf("%s (×%d, %s)", message, e.Count, text.Count(len(e.Objects), e.Kind.Lower()))
		}
		moments = append(moments, Moment{e.Last, message, e.Warning})
	}
	if casualties := v.Casualties(); len(casualties) > 0 && casualties[0].Suspect().Failure() != nil {
		exit := casualties[0].Suspect().Failure()
		moments = append(moments, Moment{exit.FinishedAt.Time, fmt.Sprintf("%s in %s", ExitOf(exit).Brief(), casualties[0].Name), true})
	}
	moments = append(moments, v.History...)
	// The cluster's times are whole seconds, so ours must not sort after them merely for being finer.
	slices.SortStableFunc(moments, func(a, b Moment) int { return int(a.Time.Unix() - b.Time.Unix()) })
	return moments
}

func (v *Verdict) shortenScaling(message string) string {
	for _, revision := range v.Revisions() {
		message = strings.Replace(message, "replica set "+revision.Name+" ", revision.Label()+" ", 1)
	}
	return message
}

func (v *Verdict) cites(reason string) bool {
	return v.State.Failing() && slices.ContainsFunc(v.Causes, func(c Cause) bool { return strings.Contains(strings.Join(c.Evidence, " "), "event "+reason) })
}
