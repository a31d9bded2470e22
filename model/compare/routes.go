package compare

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/requests"
)

// A Route is one route's requests on both sides.
type Route struct {
	Route    requests.Route
	Old, New requests.Counts
	// Failure is nil if nothing is wrong with it.
	Failure *Failure
}

// A Slot is the requests of one logs.SlotLength.
type Slot struct {
	Start time.Time
	requests.Counts
}

const maxRoutes = 20

func courseOf(seen testimony) (course []Slot) {
	all := slices.Concat(seen.before[AllRoutes], seen.after[AllRoutes])
	slices.SortStableFunc(all, func(a, b count) int { return a.start.Compare(b.start) })
	for _, c := range all {
		if last := len(course) - 1; last >= 0 && course[last].Start.Equal(c.start) {
			course[last].Counts = course[last].Plus(c.Counts)
		} else if c.Total > 0 {
			course = append(course, Slot{c.start, c.Counts})
		}
	}
	if last := len(course) - 1; last > 0 && 2*course[last].Total < course[last-1].Total {
		return course[:last] // it has only begun, and could pass for a recovery
	}
	return course
}

// clearest picks the testimony to show: that of the failure, or else one that has both sides, and of those one that
// tells routes apart. ok is false if no request was seen.
func clearest(all []testimony, failure *Failure) (seen testimony, ok bool) {
	rank := func(seen testimony) int {
		isTheFailures := failure != nil && failure.Route != "" && failure.Witness == seen.Witness
		hasBoth, hasRoutes := len(seen.before) > 0, len(seen.after) > 1
		return slices.Index([]bool{isTheFailures, hasBoth && hasRoutes, hasBoth, hasRoutes, true}, true)
	}
	if len(all) == 0 {
		return testimony{}, false
	}
	return slices.MinFunc(all, func(a, b testimony) int { return rank(a) - rank(b) }), true
}

// showRequests gives a comparison the figures of one testimony. Those of the new side are from when it began to fail.
func (t trial) showRequests(c *Comparison, seen testimony, failures []*Failure) {
	from := t.Now.Add(-recently)
	if c.Failure.IsNews() && c.Failure.Route != "" {
		from = later(from, c.Failure.Since.Truncate(logs.SlotLength))
	}
	usual := t.baseline(seen.before[AllRoutes].series(failed.among))
	if t.Old != t.Sound && !t.untouched && seen.Caller == "" {
		usual = seen.before[AllRoutes].series(failed.among)
	}
	c.Witness, c.Course = seen.Witness, courseOf(seen)
	c.Old.showRequests(seen.before[AllRoutes], seen.before[AllRoutes].during(usual), seen.Witness)
	c.New.showRequests(seen.after[AllRoutes], seen.after[AllRoutes].since(from), seen.Witness)
	for route := range merged(seen.before, seen.after) {
		row := Route{Route: route, Old: seen.before[route].during(usual).sum(), New: seen.after[route].since(from).sum()}
		for _, f := range failures {
			if f.Route == route && (row.Failure == nil || tellsMore(f, row.Failure) < 0) {
				row.Failure = f
			}
		}
		if route != AllRoutes && row.Old.Total+row.New.Total > 0 {
			c.Routes = append(c.Routes, row)
		}
	}
	rank := func(r Route) int {
		return slices.Index([]bool{r.Failure.Strong(), r.Failure != nil, r.Old.FailedShare() >= notableShare, true}, true)
	}
	slices.SortFunc(c.Routes, func(a, b Route) int {
		return cmp.Or(rank(a)-rank(b), b.New.Total+b.Old.Total-a.New.Total-a.Old.Total, cmp.Compare(a.Route, b.Route))
	})
	c.Routes = c.Routes[:min(len(c.Routes), maxRoutes)]
}

// showOldAlone is for while the new side has had no request, so that the old one's figures do not go blank meanwhile.
func showOldAlone(c *Comparison, in Input, pods []*pod) {
	t, old := trial{Input: in}, side{pods: pods, within: always}
	seen := testimony{before: t.collect(old, (*pod).accessLog, isServed)}
	if len(seen.before) == 0 {
		seen = testimony{Witness: Witness{Metrics: true}, before: t.collect(old, (*pod).scraped, isServed)}
	}
	if seen.foldRareRoutes(); len(seen.before) > 0 {
		all := seen.before[AllRoutes]
		c.Witness, c.Course = seen.Witness, courseOf(seen)
		c.Old.showRequests(all, all.since(all[len(all)-1].start.Add(-recently)), seen.Witness)
	}
}

// showRequests takes its figures from the counts that were judged, and its series from all.
func (s *Side) showRequests(all, judged counts, witness Witness) {
	if len(all) == 0 {
		return
	}
	steps := all.inSteps()
	s.Requests, s.Shares = judged.sum(), map[Signal]Measure{}
	for _, outcome := range Outcomes {
		share := Measure{Value: outcome.ShareOf(s.Requests)}
		for _, step := range steps {
			share.Series = append(share.Series, outcome.ShareOf(step))
		}
		s.Shares[outcome.Signal] = share
	}
	s.Latency.Value = s.Requests.About(0.9).Seconds()
	for _, step := range steps {
		if took := step.About(0.9); took > 0 {
			s.Latency.Series = append(s.Latency.Series, took.Seconds())
		}
	}
	s.PerSecond = judged.perSecond()
	if witness.Caller == "" && s.Sampled > 0 {
		s.PerSecond *= max(1, float64(s.Pods)/float64(s.Sampled))
	}
}

// inSteps sums the counts into at most SeriesLength stretches of one length, oldest first.
func (all counts) inSteps() (steps []requests.Counts) {
	first, last := all[0].start, all[len(all)-1].start
	length := (last.Sub(first)/logs.SlotLength + SeriesLength) / SeriesLength * logs.SlotLength
	for rest := all; len(rest) > 0; {
		step := rest.since(rest[len(rest)-1].start.Add(logs.SlotLength - length))
		rest, steps = rest[:len(rest)-len(step)], append(steps, step.sum())
	}
	slices.Reverse(steps)
	return steps
}

// perSecond leaves out a first scrape, whose requests are of a time that is not known here.
func (all counts) perSecond() float64 {
	var total float64
	var first, last time.Time
	for _, c := range all {
		if !c.sinceStart {
			total, first, last = total+float64(c.Total)*c.scale, cmp.Or(first, c.start), c.start
		}
	}
	return total / (last.Sub(first) + logs.SlotLength).Seconds()
}
