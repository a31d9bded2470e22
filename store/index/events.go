package index

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// EventsAbout gathers the events of a rollout's objects, and of the claims that its pending pods wait for.
func (x *Index) EventsAbout(r *model.Rollout) map[types.UID][]*model.Event {
	events := map[types.UID][]*model.Event{}
	add := func(uid types.UID) {
		if about := x.eventsOf[uid]; len(about) > 0 && uid != "" {
			events[uid] = slices.Clone(about)
		}
	}
	add(r.UID())
	if slices.ContainsFunc(events[r.UID()], model.TellsOfFailedPod) { // those pods are gone, but not the word on why
		for _, event := range x.events {
			if event.Kind == model.PodKind && event.Warning && event.Namespace == r.Namespace && x.pods[event.About] == nil && strings.HasPrefix(event.Name, r.Name+"-") {
				add(event.About)
			}
		}
	}
	for _, pod := range r.Gone {
		add(pod.UID)
	}
	for _, part := range r.Parts {
		add(part.Object.GetUID())
	}
	for _, revision := range r.Revisions() {
		add(revision.UID())
		for _, pod := range revision.Pods {
			add(pod.UID)
			if pod.Phase == corev1.PodPending && pod.Full != nil {
				for _, claim := range podspec.ClaimsOfPod(pod.Full) {
					add(x.claims[claim])
				}
			}
		}
	}
	return events
}

// keptOrphanEvents bounds the events of pods and ReplicaSets that do not exist. The cluster keeps them all for an hour,
// but only the latest matter: their object may be about to arrive, or they may say why it went.
const keptOrphanEvents = 200

// HasManyNewEvents reports whether DropOldOrphanEvents is worth its search.
func (x *Index) HasManyNewEvents() bool { return x.newEvents >= keptOrphanEvents }

// DropOldOrphanEvents keeps the latest events of objects that do not exist, and all those of a pod that is evidence.
func (x *Index) DropOldOrphanEvents(isEvidence func(pod types.UID) bool) {
	x.newEvents = 0
	var orphans []*model.Event
	for uid, events := range x.eventsOf {
		if events[0].Kind != model.Claim && x.pods[uid] == nil && x.objects[uid] == nil && !isEvidence(uid) {
			orphans = append(orphans, events...)
		}
	}
	slices.SortFunc(orphans, func(a, b *model.Event) int { return b.Last.Compare(a.Last) })
	for _, event := range orphans[min(len(orphans), keptOrphanEvents):] {
		x.Remove(event.UID, true)
	}
}
