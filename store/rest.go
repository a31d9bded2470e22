package store

import (
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
)

// restingGap is for an idle list, which shows whole minutes and is not worth drawing every second.
const restingGap = 20 * time.Second

// StillShows reports whether a snapshot can stay on screen, although time has passed. It judges what is due, which
// costs far less than another snapshot and another frame would.
func (s *Store) StillShows(shown *Snapshot, now time.Time) bool {
	if shown == nil || shown.Link != s.link || now.Sub(shown.Now).Abs() >= restingGap || !shown.isResting() {
		return false
	}
	s.judgeAll(now)
	return slices.EqualFunc(shown.Verdicts, s.order, haveTheSameRow)
}

// isResting reports whether nobody is looking closely, no age counts seconds, and no deploy is running out of time.
func (s *Snapshot) isResting() bool {
	isYoung := func(since time.Time) bool { return s.Now.Sub(since) < time.Minute }
	// Releases are judged only for a snapshot.
	mayChange := func(r *model.Release) bool { return isYoung(r.Since) || r.ToolState == model.Progressing }
	return s.Link.State == Live && s.Final() &&
		!slices.ContainsFunc(s.Verdicts, func(v *model.Verdict) bool { return v.Detailed || isYoung(v.Since) }) &&
		!slices.ContainsFunc(s.Releases, mayChange)
}

func haveTheSameRow(a, b *model.Verdict) bool {
	return a == b || a.Ref == b.Ref && a.State == b.State && a.Since.Equal(b.Since) && a.Brief == b.Brief &&
		a.Provisional == b.Provisional && a.Available == b.Available && maps.Equal(a.PodStates, b.PodStates)
}
