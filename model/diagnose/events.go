package diagnose

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
)

// EventsOf returns the events about an object that meet a condition. The verdict is provisional until events are in.
func (pass *Pass) EventsOf(about types.UID, meets func(*model.Event) bool) (events []*model.Event) {
	pass.Await(pass.Visibility.Events)
	for _, e := range pass.Events[about] {
		if meets(e) {
			events = append(events, e)
		}
	}
	return events
}

// UnlessEventsAreComing holds back a fault that an event could explain, while the events are still being read.
func (pass *Pass) UnlessEventsAreComing(x *Finding) *Finding {
	if pass.Visibility.Events == model.Pending {
		x.Effect, pass.incomplete = Waits, true
	}
	return x
}

// NewestEvent returns the latest of the events about an object that meet a condition, or nil.
func (pass *Pass) NewestEvent(about types.UID, meets func(*model.Event) bool) *model.Event {
	return model.LatestEvent(pass.EventsOf(about, meets))
}

// Because matches the events that have one of some reasons.
func Because(reasons ...string) func(*model.Event) bool {
	return func(e *model.Event) bool { return slices.Contains(reasons, e.Reason) }
}

// Saying matches a container's events by their message.
func Saying(c *model.Container, matches func(message string) bool) func(*model.Event) bool {
	return func(e *model.Event) bool { return e.Container == c.Name && matches(e.Message) }
}
