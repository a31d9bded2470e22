package store

import (
	"slices"

	"github.com/rolltop/rolltop/model"
)

// keptStrays bounds the events of pods and ReplicaSets that do not exist. The cluster keeps them all for an hour,
// but only the latest matter: their object may be about to arrive, or they may say why it went.
const keptStrays = 200

func (s *Store) dropOldStrays() {
	x := s.index
	if x.newEvents < keptStrays || slices.ContainsFunc(s.tables(), func(t model.Subject) bool { return s.answers[t].Status == model.Pending }) {
		return
	}
	x.newEvents = 0
	var strays []*model.Event
	for uid, events := range x.eventsOf {
		if events[0].Kind != model.Claim && x.pods[uid] == nil && x.objects[uid] == nil && !s.isEvidence(uid) {
			strays = append(strays, events...)
		}
	}
	slices.SortFunc(strays, func(a, b *model.Event) int { return b.Last.Compare(a.Last) })
	for _, event := range strays[min(len(strays), keptStrays):] {
		x.remove(event.UID, true)
	}
}
