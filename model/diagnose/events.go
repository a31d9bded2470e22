package diagnose

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
)

// events returns an object's events that meet a condition.
func (f *facts) events(about types.UID, meets func(*model.Event) bool) (events []*model.Event) {
	f.await(f.Visibility.Events)
	for _, e := range f.Events[about] {
		if meets(e) {
			events = append(events, e)
		}
	}
	return events
}

// unlessEventsAreComing holds back a fault that an event could excuse, while the events are still being read.
func (f *facts) unlessEventsAreComing(x *finding) *finding {
	if f.Visibility.Events == model.Pending {
		x.effect, f.incomplete = Waits, true
	}
	return x
}

// newest returns the latest of those, or nil.
func (f *facts) newest(about types.UID, meets func(*model.Event) bool) *model.Event {
	return model.LatestEvent(f.events(about, meets))
}

func because(reasons ...string) func(*model.Event) bool {
	return func(e *model.Event) bool { return slices.Contains(reasons, e.Reason) }
}

// saying matches a container's events by their message.
func saying(c *model.Container, matches func(message string) bool) func(*model.Event) bool {
	return func(e *model.Event) bool { return e.Container == c.Name && matches(e.Message) }
}
