package store

import (
	"slices"

	"github.com/rolltop/rolltop/model"
)

// keptOrphanEvents bounds the events of pods and ReplicaSets that do not exist. The cluster keeps them all for an hour,
// but only the latest matter: their object may be about to arrive, or they may say why it went.
const keptOrphanEvents = 200

func (s *Store) dropOldOrphanEvents() {
	x := s.index
	if x.newEvents < keptOrphanEvents || !s.answered(s.watches()...) {
		return
	}
	x.newEvents = 0
	var orphans []*model.Event
	for uid, events := range x.eventsOf {
		if events[0].Kind != model.Claim && x.pods[uid] == nil && x.objects[uid] == nil && !s.isEvidence(uid) {
			orphans = append(orphans, events...)
		}
	}
	slices.SortFunc(orphans, func(a, b *model.Event) int { return b.Last.Compare(a.Last) })
	for _, event := range orphans[min(len(orphans), keptOrphanEvents):] {
		x.remove(event.UID, true)
	}
}
