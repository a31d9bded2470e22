package index

import (
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
)

// removals has the events that tell when a pod came and why it was taken away, since they matter after it has gone.
// An event does not name the pod's owner, so they go by the start of the pod's name, which is the owner's.
type removals map[model.Ref][]*model.Event

func outlivesItsPod(e *model.Event) bool {
	return e.Kind == model.PodKind && messages.TellsOfComingOrGoing(e.Reason)
}

func podsNamedAfter(namespace, owner string) model.Ref {
	return model.Ref{Kind: model.PodKind, Namespace: namespace, Name: owner}
}

func removalKey(e *model.Event) model.Ref {
	return podsNamedAfter(e.Namespace, e.Name[:max(0, strings.LastIndex(e.Name, "-"))])
}

func (all removals) add(e *model.Event) {
	if outlivesItsPod(e) {
		all[removalKey(e)] = append(all[removalKey(e)], e)
	}
}

func (all removals) remove(e *model.Event) {
	if outlivesItsPod(e) {
		drop(all, removalKey(e), e)
	}
}

// RemovalEventsOf returns the events of the coming and going of a rollout's pods, whether or not they still exist.
func (x *Index) RemovalEventsOf(r *model.Rollout) (events []*model.Event) {
	owner := r.Name
	if r.RevisionsOwnPods && r.New != nil {
		owner = r.New.Name
	}
	for _, e := range x.removals[podsNamedAfter(r.Namespace, owner)] {
		// A pod that is still there shows by itself when it came.
		if e.Reason != messages.Scheduled || x.pods[e.About] == nil {
			events = append(events, e)
		}
	}
	return events
}
