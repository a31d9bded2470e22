package compare

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/logs"
)

// Together adds up the comparisons of several workloads, by their names. It has their course, routes and errors, and
// the sides and the failure of the first. What a caller has counted is left out where that caller is among them.
func Together(names []string, of map[string]Comparison) (whole Comparison) {
	slots := map[time.Time]Slot{}
	var ends []time.Time
	for i, name := range names {
		c := of[name]
		if i == 0 {
			whole.Old, whole.New = c.Old, c.New
		}
		whole.Failure = cmp.Or(whole.Failure, c.Failure)
		for _, pattern := range c.Patterns {
			pattern.Example = name + ": " + pattern.Example
			whole.Patterns = append(whole.Patterns, pattern)
		}
		for _, route := range c.Routes {
			if !slices.ContainsFunc(whole.Routes, func(known Route) bool { return known.Route == route.Route }) {
				whole.Routes = append(whole.Routes, route)
			}
		}
		if caller := of[c.Witness.Caller]; len(caller.Course) > 0 && caller.Witness.Caller == "" {
			continue
		}
		if len(c.Course) > 0 {
			ends = append(ends, c.Course[len(c.Course)-1].Start)
		}
		for _, slot := range c.Course {
			start := slot.Start.UTC()
			slots[start] = Slot{Start: start, Counts: slots[start].Plus(slot.Counts)}
		}
	}
	end := commonEnd(ends)
	maps.DeleteFunc(slots, func(start time.Time, _ Slot) bool { return start.After(end) })
	whole.Course = slices.SortedFunc(maps.Values(slots), func(a, b Slot) int { return a.Start.Compare(b.Start) })
	slices.SortStableFunc(whole.Routes, firstIf(func(r Route) bool { return r.Failure != nil }))
	slices.SortStableFunc(whole.Patterns, firstIf(Pattern.Grave))
	return whole
}

// commonEnd is the last slot that all have been sampled for, but for those that have fallen silent. A later one would
// be of some workloads only.
func commonEnd(ends []time.Time) (end time.Time) {
	const silentAfter = 4 * logs.SlotLength
	slices.SortFunc(ends, time.Time.Compare)
	for _, each := range slices.Backward(ends) {
		if ends[len(ends)-1].Sub(each) <= silentAfter {
			end = each
		}
	}
	return end
}

func firstIf[T any](holds func(T) bool) func(a, b T) int {
	rank := map[bool]int{true: 0, false: 1}
	return func(a, b T) int { return rank[holds(a)] - rank[holds(b)] }
}
