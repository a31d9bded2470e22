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
		if e.Last.Before(began) || !e.Warning && !scaling {
			continue
		}
		message := text.Excerpt(mask.Text(e.Message), 200)
		if scaling {
			message = v.shortenScaling(message)
		} else if e.Count > 1 {
			message = fmt.Sprintf("×%d %s", e.Count, message)
		}
		moments = append(moments, Moment{e.Last, message, e.Warning})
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
