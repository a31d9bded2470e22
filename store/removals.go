package store

import (
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
)

// removals has the events that tell why a pod was taken away, since they matter after it has gone. An event does not
// name the pod's owner, so they go by the start of the pod's name, which is the owner's.
type removals map[model.Ref][]*model.Event

func tellsOfRemoval(e *model.Event) bool {
	return e.Kind == model.PodKind && (e.Reason == messages.Preempted || messages.IsDiscardReason(e.Reason))
}

func podsNamedAfter(namespace, owner string) model.Ref {
	return model.Ref{Kind: model.PodKind, Namespace: namespace, Name: owner}
}

func removalKey(e *model.Event) model.Ref {
	return podsNamedAfter(e.Namespace, e.Name[:max(0, strings.LastIndex(e.Name, "-"))])
}

func (all removals) add(e *model.Event) {
	if tellsOfRemoval(e) {
		all[removalKey(e)] = append(all[removalKey(e)], e)
	}
}

func (all removals) remove(e *model.Event) { drop(all, removalKey(e), e) }

// of returns those of the pods of a rollout that lacks some.
func (all removals) of(r *model.Rollout) []*model.Event {
	if len(all) == 0 || r.ReportedDone() {
		return nil
	}
	owner := r.Name
	if r.RevisionsOwnPods && r.New != nil {
		owner = r.New.Name
	}
	return slices.Clone(all[podsNamedAfter(r.Namespace, owner)])
}
