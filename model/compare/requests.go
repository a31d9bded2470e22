package compare

import (
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/requests"
)

// docs/reference/checks.md gives these in words.
const (
	// fewestRequests is the least that shows how a route did.
	fewestRequests = 10
	// Below notableShare of failed requests, a route works.
	notableShare = 0.05
	// Above unusualShare of all requests, 4xx or hangs are suspect though the time before was not seen.
	unusualShare = 0.2
	// A request is much slower if it takes margin times the old 90th percentile, and slowerBy more than that.
	slowerBy = 250 * time.Millisecond
)

var (
	// mostRequests needs no baseline, only that none shows the same.
	mostRequests = bar{limit: 0.2, seen: 0.5}
	// mostRefused is for the 4xx of one route. Their sum needs nearlyAll, since clients ask for routes that never existed.
	mostRefused, nearlyAll = bar{limit: 0.25, seen: 0.5}, bar{limit: 0.25, seen: 0.9}
	// manyUnanswered is high, since some clients always leave early.
	manyUnanswered = bar{limit: 0.1, seen: 0.2}
	// someRequests is the least that counts against a baseline without failures.
	someRequests = bar{limit: 0.02, seen: notableShare}
)

// requestFailures weighs each route of a testimony, and their sum.
func (t trial) requestFailures(seen testimony) (failures []*Failure) {
	if seen.Caller != "" { // it would hold the failures of the old pods that are left against the new ones
		t.OldFailedSince = time.Time{}
	}
	for _, route := range slices.Sorted(maps.Keys(seen.after)) {
		before, after := seen.before[route], seen.after[route]
		for _, f := range []*Failure{t.serverErrors(seen.Witness, before, after), t.clientErrors(seen.Witness, route, before, after),
			t.hangs(seen.Witness, route, before, after), t.redirects(seen.Witness, before, after), t.slowness(seen.Witness, before, after)} {
			if f != nil {
				f.Route = route
				failures = append(failures, f)
			}
		}
	}
	failures = append(failures, t.unusualWithoutBaseline(seen)...)
	if seen.Caller == "" {
		t.excuseProxy(failures)
	}
	return failures
}

// excuseProxy leaves a failure to the workload that the route is passed on to, unless it began with the proxy's own
// new revision.
func (t trial) excuseProxy(failures []*Failure) {
	upstreams := map[Signal]string{}
	for _, f := range failures {
		if f.Route != AllRoutes && t.PassesOn != nil {
			f.Upstream = t.PassesOn(f.Route)
			upstreams[f.Signal] = max(upstreams[f.Signal], f.Upstream)
		}
	}
	for _, f := range failures {
		if f.Route == AllRoutes {
			f.Upstream = upstreams[f.Signal]
		}
		if f.Upstream != "" && f.Doubt != AsBefore && (t.untouched || !f.AtStart) {
			f.Doubt = PassedOn
		}
	}
}

// suspect starts a suspicion about one route.
func (t trial) suspect(signal Signal, witness Witness, before, after series) (s suspicion, baseline series) {
	baseline = t.baseline(before)
	s = suspicion{old: before, new: after, short: TooRare, warmUp: requestsWarmUp}
	s.Signal, s.Witness, s.Old = signal, witness, baseline.rate()
	s.HasBaseline = baseline.exposure() >= fewestRequests || baseline.bad() >= 3
	return s, baseline
}

// wellAbove is margin times a share, or halfway to all where that is less.
func wellAbove(share float64) float64 { return min(margin*share, (1+share)/2) }

func (t trial) serverErrors(witness Witness, before, after counts) *Failure {
	recent := after.since(t.Now.Add(-recently))
	seen := recent.sum()
	if seen.Failed == 0 {
		return nil
	}
	s, baseline := t.suspect(ServerErrors, witness, before.series(failed.among), after.series(failed.among))
	if 2*seen.Unavailable > seen.Failed {
		s.warmUp = LongestWarmUp
	}
	s.usual, s.bars, s.short = someRequests.limit, []bar{mostRequests}, NoOldSide
	if !s.HasBaseline {
		return t.weigh(s)
	}
	chronic := s
	s.usual, s.short = max(someRequests.limit, wellAbove(s.Old)), TooRare
	if s.Old >= mostRequests.limit/2 {
		s.bars = nil
	}
	s.bars = append(s.bars, bar{max(s.usual, baseline.highestLikelyRate()), someRequests.seen})
	if seen.FailedShare() >= someRequests.seen {
		s.short = OldUnclear
	}
	if f := t.weigh(s); f != nil || s.Old < notableShare || seen.FailedShare() < notableShare {
		return f
	}
	f := t.weigh(chronic)
	if f != nil {
		f.Doubt, f.Blame = AsBefore, Unknown
	}
	return f
}

// clientErrors finds a route that worked and that is now refused, as after a rename or with a wrong key.
func (t trial) clientErrors(witness Witness, route requests.Route, before, after counts) *Failure {
	s, _ := t.suspect(ClientErrors, witness, before.series(refused.among), after.series(refused.among))
	if !s.HasBaseline || s.Old >= mostRefused.limit/2 {
		return nil
	}
	s.usual, s.bars = mostRefused.limit, []bar{mostRefused}
	if route == AllRoutes {
		s.bars = []bar{nearlyAll}
	}
	if f := t.weigh(s); f != nil && f.New >= mostRefused.seen {
		return f
	}
	return nil
}

// hangs finds a route that used to answer, and whose clients now give up waiting. Those of a long poll always did.
func (t trial) hangs(witness Witness, route requests.Route, before, after counts) *Failure {
	s, baseline := t.suspect(Hangs, witness, before.series(unanswered.among), after.series(unanswered.among))
	share := unanswered.ShareOf(after.since(t.Now.Add(-recently)).sum())
	mayBeANewLongPoll := route == AllRoutes && share < nearlyAll.seen
	if !s.HasBaseline || s.Old >= manyUnanswered.seen || mayBeANewLongPoll {
		return nil
	}
	s.usual, s.warmUp = max(manyUnanswered.limit, wellAbove(s.Old)), slownessWarmUp
	s.bars = []bar{{max(s.usual, baseline.highestLikelyRate()), manyUnanswered.seen}}
	if share >= manyUnanswered.seen {
		s.short = OldUnclear
	}
	return t.weigh(s)
}

// unusualWithoutBaseline finds many requests that are refused, hang or are redirected, after a deploy whose time before no
// witness saw. That proves nothing, but nor does it show that the release works.
func (t trial) unusualWithoutBaseline(seen testimony) (failures []*Failure) {
	sawBefore := func(other testimony) bool { return other.before[AllRoutes].sum().Total >= fewestRequests }
	if t.deploy.Began.IsZero() || slices.ContainsFunc(t.testimonies, sawBefore) {
		return nil
	}
	for _, outcome := range []Outcome{refused, unanswered, redirected} {
		s, _ := t.suspect(outcome.Signal, seen.Witness, nil, seen.after[AllRoutes].series(outcome.among))
		s.Route, s.usual, s.Doubt = AllRoutes, unusualShare, NoOldSide
		least := unusualShare
		if outcome.Signal == Redirects { // a site may redirect after each form, and at each login
			least, s.Doubt = nearlyAll.seen, MayBeMeant
		}
		if f := t.weigh(s); f != nil && f.New >= least {
			failures = append(failures, f)
		}
	}
	return failures
}

// redirects finds a route that gave its own answer, and now sends nearly everyone elsewhere. No log tells whether they arrive.
func (t trial) redirects(witness Witness, before, after counts) *Failure {
	s, _ := t.suspect(Redirects, witness, before.series(redirected.among), after.series(redirected.among))
	if !s.HasBaseline || s.Old >= nearlyAll.limit/2 {
		return nil
	}
	s.usual, s.Doubt = nearlyAll.limit, MayBeMeant
	if f := t.weigh(s); f != nil && f.New >= nearlyAll.seen {
		return f
	}
	return nil
}

// usualSpeed returns the requests of the time before, and whether they show how long one took.
func (t trial) usualSpeed(before counts) (old requests.Counts, isKnown bool) {
	timed := func(c requests.Counts) (bad, exposure int) { return 0, c.SlowerThan(0) }
	old = before.during(t.baseline(before.series(timed))).sum()
	_, usual := old.Quantile(0.9)
	return old, old.SlowerThan(0) >= fewestRequests && usual <= time.Hour
}

// comparesSpeed reports whether some witness has durations from both before and after.
func (t trial) comparesSpeed() bool {
	return slices.ContainsFunc(t.testimonies, func(seen testimony) bool {
		_, isKnown := t.usualSpeed(seen.before[AllRoutes])
		return isKnown && seen.after[AllRoutes].sum().SlowerThan(0) > 0
	})
}

func (t trial) slowness(witness Witness, before, after counts) *Failure {
	old, isKnown := t.usualSpeed(before)
	if !isKnown {
		return nil
	}
	_, usual := old.Quantile(0.9)
	slow := func(c requests.Counts) (bad, exposure int) {
		return c.SlowerThan(max(margin*usual, usual+slowerBy)), c.SlowerThan(0)
	}
	s, _ := t.suspect(Slowness, witness, before.series(slow), after.series(slow))
	s.usual, s.bars, s.warmUp = mostRequests.limit, []bar{mostRequests}, slownessWarmUp
	f := t.weigh(s)
	if f != nil {
		f.OldTook, f.NewTook = old.About(0.5), after.since(f.Since).sum().About(1-min(f.New, 1)/2)
	}
	return f
}

// RequestsWork reports whether enough of the new side's requests were seen, and nearly all of them were answered.
func (c Comparison) RequestsWork() bool {
	return c.New.Requests.Total >= fewestRequests && c.New.Requests.FailedShare() < notableShare
}

// requestsWork reports whether enough requests were seen of late, and nearly all of them were answered. A pod does not
// log a request that it dies of, so where that is in question only a caller can tell.
func (t trial) requestsWork(onlyCallers bool) bool {
	work := false
	for _, seen := range t.testimonies {
		recent := seen.after[AllRoutes].since(t.Now.Add(-lately)).sum()
		if recent.FailedShare() >= notableShare {
			return false
		}
		work = work || recent.Total >= fewestRequests && (seen.Caller != "" || !onlyCallers)
	}
	return work
}
