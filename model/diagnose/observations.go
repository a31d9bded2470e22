package diagnose

import (
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/upstream"
)

// secondLook is how long an observation must outlast the first sight of it. Watches of different kinds are not in
// step, and some changes leave no timestamp, so an old timestamp alone proves nothing.
const secondLook = time.Second

// ObservedSince returns since when an observation has held, given the last time that the objects show any activity. It
// is for faults that leave no timestamp of their own.
func (pass *Pass) ObservedSince(observation model.Observation, lastActivity time.Time) time.Time {
	seen, seenBefore := pass.FirstSeen[observation]
	if !seenBefore {
		seen = model.FirstSeen{Time: pass.Now, AtFirstLook: pass.FirstSeen == nil}
	}
	pass.firstSeen[observation] = seen
	if !seen.AtFirstLook {
		return model.Latest(seen.Time, lastActivity)
	}
	needsSecondLook := pass.Age(seen.Time) < secondLook && pass.Age(lastActivity) > WorthAsking
	if needsSecondLook && !pass.Lease(upstream.ControllerManager).Lapsed {
		pass.incomplete = true
		return pass.Now
	}
	return lastActivity
}
