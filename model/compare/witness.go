package compare

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/requests"
)

// A Witness is where requests were counted. The zero value is the pods' own access logs.
type Witness struct {
	// Metrics says that the pods' metrics counted them, or those of a mesh's sidecar.
	Metrics bool
	// Caller is the name of a workload whose logs did.
	Caller string
}

// String follows "seen in".
func (w Witness) String() string {
	switch {
	case w.Metrics:
		return "the pods' metrics"
	case w.Caller != "":
		return "the logs of " + w.Caller
	}
	return "the pods' logs"
}

// A Caller is a workload that sends requests to the one that is compared, and that the deploy has not restarted.
type Caller struct {
	Name, Revision string
	History        *History
	// Reaches says whether the caller's log or config shows that some requests go to the compared workload. For those
	// of which it is silent, a proxy is believed if the workload's own pods serve the same route.
	Reaches func(requests.Key) (reaches, isKnown bool)
}

// A count is the requests of one route in one slot of one pod.
type count struct {
	point
	requests.Counts
	// scale allows for the part of the slot that was not read.
	scale float64
	// sinceStart says that it has all that a pod's metrics had counted when they were first read.
	sinceStart bool
}

// counts are oldest first.
type counts []count

func (all counts) series(read func(requests.Counts) (bad, exposure int)) (s series) {
	for _, c := range all {
		if bad, exposure := read(c.Counts); exposure > 0 {
			c.bad, c.exposure = float64(bad), float64(exposure)
			s = append(s, c.point)
		}
	}
	return s
}

func (all counts) sum() (sum requests.Counts) {
	for _, c := range all {
		sum = sum.Plus(c.Counts)
	}
	return sum
}

func (all counts) since(from time.Time) counts {
	i, _ := slices.BinarySearchFunc(all, from, func(c count, at time.Time) int { return c.start.Compare(at) })
	return all[i:]
}

// during keeps the slots that a series has.
func (all counts) during(s series) counts {
	return slices.DeleteFunc(slices.Clone(all), func(c count) bool {
		i := s.index(c.start)
		return i == len(s) || !s[i].start.Equal(c.start)
	})
}

// byRoute also has the sum of the routes, under AllRoutes.
type byRoute map[requests.Route]counts

// A testimony is what one witness saw of both sides. No request is in two of its counts but AllRoutes.
type testimony struct {
	Witness
	before, after byRoute
}

func isServed(key requests.Key) bool { return !key.Outgoing }

// hearWitnesses returns those that saw any request after the deploy, the pods' own first.
func (t trial) hearWitnesses() (all []testimony) {
	add := func(witness Witness, before, after side, streamOf func(*pod) *stream, counted func(requests.Key) bool) {
		seen := testimony{witness, t.collect(before, streamOf, counted), t.collect(after, streamOf, counted)}
		if seen.foldRareRoutes(); len(seen.after) > 0 {
			all = append(all, seen)
		}
	}
	add(Witness{}, t.before, t.after, (*pod).accessLog, isServed)
	add(Witness{Metrics: true}, t.before, t.after, (*pod).scraped, isServed)
	own := slices.Clone(all)
	for _, caller := range t.Callers {
		reaches := func(key requests.Key) bool {
			reaches, isKnown := caller.Reaches(key)
			isOwnRoute := func(seen testimony) bool { return len(seen.after[key.Route]) > 0 }
			return reaches || !isKnown && len(key.Route.Path()) > 1 && slices.ContainsFunc(own, isOwnRoute)
		}
		pods := cmp.Or(caller.History.find(caller.Revision), &revision{}).pods
		after := side{pods, since(t.tookEffect.Truncate(logs.SlotLength)), t.deploy.LastStart, t.deploy.Undone}
		if t.untouched {
			after.within = t.after.within
		}
		add(Witness{Caller: caller.Name}, side{pods: pods, within: until(t.deploy.Began)}, after, (*pod).accessLog, reaches)
	}
	return all
}

// accessLog is the stream with the most lines about requests. A log that has only the failed ones is not one.
func (p *pod) accessLog() (best *stream) {
	for _, container := range slices.Sorted(maps.Keys(p.streams)) {
		if s := p.streams[container]; s.logsRequests && (best == nil || s.requestsLately() > best.requestsLately()) {
			best = s
		}
	}
	return best
}

func (s *stream) requestsLately() (total int) {
	for _, counted := range s.slots {
		total += sum(counted.counts, isRequest)
	}
	return total
}

func (t trial) collect(s side, streamOf func(*pod) *stream, counted func(requests.Key) bool) byRoute {
	routes, isCounted := byRoute{}, map[requests.Key]bool{}
	for _, p := range s.pods {
		log := streamOf(p)
		if log == nil {
			continue
		}
		probes := log.probeRoutes(t.Probes)
		p.each(log, s.within, func(start time.Time, seen slot) {
			c := count{point: point{start: start, pod: p.Name, age: s.age(p, start)}, scale: 1, sinceStart: seen.sinceStart}
			if log.partial {
				c.scale = float64(logs.SlotLength) / float64(seen.covered)
			}
			if seen.sinceStart {
				c.age = 0
			}
			for key, counts := range seen.requests {
				if _, isKnown := isCounted[key]; !isKnown {
					isCounted[key] = key.Route != requests.Probe && counted(key)
				}
				if c.Counts = counts; isCounted[key] && !probes[key.Route.Path()] {
					routes[key.Route], routes[AllRoutes] = append(routes[key.Route], c), append(routes[AllRoutes], c)
				}
			}
		})
	}
	delete(routes, requests.Unnamed)
	for _, all := range routes {
		all.sort()
	}
	return routes
}

func (all counts) sort() {
	slices.SortFunc(all, func(a, b count) int { return a.start.Compare(b.start) })
}

// probeRoutes finds the paths that get no more requests than their probes make, in a log that does not name clients.
func (s *stream) probeRoutes(perSecond map[string]float64) map[string]bool {
	totals, covered := map[string]float64{}, time.Duration(0)
	for _, seen := range s.slots {
		covered += seen.covered
		for key, counts := range seen.requests {
			totals[key.Route.Path()] += float64(counts.Total)
		}
	}
	probes := map[string]bool{}
	for path, rate := range perSecond {
		probes[path] = totals[string(requests.Probe)] == 0 && totals[path] <= 1.5*rate*covered.Seconds()+surprising
	}
	return probes
}

// foldRareRoutes sums the routes that differ in a name, such as /users/ann and /users/bob, where each is too rare to judge.
func (seen testimony) foldRareRoutes() {
	rare := map[requests.Route][]requests.Route{}
	for route := range merged(seen.before, seen.after) {
		if len(seen.before[route])+len(seen.after[route]) < 3 && route.Wider() != route {
			rare[route.Wider()] = append(rare[route.Wider()], route)
		}
	}
	for wider, routes := range rare {
		for _, side := range []byRoute{seen.before, seen.after} {
			for _, route := range routes {
				if len(routes) >= 3 && len(side[route]) > 0 {
					side[wider] = append(side[wider], side[route]...)
					delete(side, route)
				}
			}
			side[wider].sort()
		}
	}
}

func merged(a, b byRoute) byRoute {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}
