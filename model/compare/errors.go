package compare

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/logs"
)

// docs/reference/checks.md gives these in words.
const (
	// Errors must be above fewestAMinute, summed over the pods. For killed workers, that is fewestKills.
	fewestAMinute, fewestKills = 6.0, 1.5
	// In a busy log they must also be shareOfLines of it, unless they are manyAMinute in each pod.
	shareOfLines, manyAMinute = 0.02, 30.0
	// With no baseline, they must be shareWithoutBaseline of it.
	shareWithoutBaseline = 0.05
)

// A gravity is what an error says of itself.
type gravity int

const (
	// killed is a worker process or a handler that has died, with the request that it had.
	killed gravity = iota
	// thrown is an exception with its stack trace.
	thrown
	loginRefused
	ordinary
	// aboutTelemetry is a failure to send traces or metrics, which no user notices.
	aboutTelemetry
	gravities
)

var (
	saysKilled = regexp.MustCompile(`(?i)worker timeout|panic serving|` +
		`\b(worker|child)\b.*\b(sig(kill|segv|abrt)|killed|died|(on|to|by) signal)`)
	saysThrown = regexp.MustCompile(`(?i)\b(unhandled|uncaught)[ _]?(exception|error|rejection|promise)|\bpanic\b`)
	saysLogin  = regexp.MustCompile(`(?i)authentication (failed|failure)|failed to authenticate|access denied for user|` +
		`login failed for user|\b(wrongpass|noauth|access_refused)\b|invalid (credentials|password)`)
	saysTelemetry = regexp.MustCompile(`(?i)\b(otel|otlp|jaeger|zipkin|statsd|dd-?trace|datadog|sentry|new ?relic|apm)|` +
		`telemetry|\btrac(er|ing)\b|\b(export|send|flush|push|upload|report)\w*\b.{0,20}\b(spans?|traces|metrics)\b|` +
		`\b(spans?|traces?|metrics)\b.{0,3}(export|upload)`)
	expectsToPass = regexp.MustCompile(`(?i)\b(warm|not ready|yet\b|still\b|starting|start-?up|initiali[sz]ing|waiting|retry)`)
)

var saysKilledFromOutside = regexp.MustCompile(`(?i)sigkill|signal 9\b|out of memory`)

// MayBeOutOfMemory reports whether its error is that of a process which the kernel may have killed.
func (f *Failure) MayBeOutOfMemory() bool { return saysKilledFromOutside.MatchString(f.Example) }

// IsAboutTelemetry reports whether an error is about sending traces or metrics.
func IsAboutTelemetry(message string) bool { return saysTelemetry.MatchString(message) }

func gravityOf(seen specimen) gravity {
	switch {
	case IsAboutTelemetry(seen.example):
		return aboutTelemetry
	case saysKilled.MatchString(seen.example):
		return killed
	case len(seen.trace) > 0 || saysThrown.MatchString(seen.example):
		return thrown
	case saysLogin.MatchString(seen.example):
		return loginRefused
	}
	return ordinary
}

// lines has a point for each slot of each container. Its exposure is in minutes of a pod.
func (s side) lines(chosen filter) (all series) {
	for _, p := range s.pods {
		for _, log := range p.streams {
			p.each(log, s.within, func(start time.Time, seen slot) {
				minutes := seen.covered.Minutes() / float64(len(p.streams))
				all = append(all, point{start, p.Name, s.age(p, start), float64(sum(seen.counts, chosen)), minutes})
			})
		}
	}
	slices.SortFunc(all, func(a, b point) int { return a.start.Compare(b.start) })
	return all
}

// errorsTrial sets the errors of both sides against each other, topic by topic, so that old noise hides no new one.
type errorsTrial struct {
	trial
	old, recent tally
	// busier is how many times as much work the new pods have.
	busier float64
	// novel are the kinds of error that are new, or far more frequent than they were.
	novel []kind
}

func (t trial) compareErrors() errorsTrial {
	recent := func(p *pod, start time.Time) bool {
		return t.after.within(p, start) && !start.Before(t.Now.Add(-recently))
	}
	e := errorsTrial{trial: t, old: tallyOf(t.before.pods, t.before.within), recent: tallyOf(t.after.pods, recent)}
	e.busier = busier(e.old, e.recent)
	areRequestsCounted := slices.ContainsFunc(t.after.pods, func(p *pod) bool { return p.accessLog() != nil })
	rates := bySubject(e.recent.rates)
	for k := range e.recent.counts {
		if !isError(k) || isRequest(k) && areRequestsCounted {
			continue
		}
		if rates[k.subject()] > margin*e.busier*t.baseline(t.before.lines(about(k))).rate() {
			e.novel = append(e.novel, k)
		}
	}
	slices.SortFunc(e.novel, func(a, b kind) int {
		return cmp.Or(cmp.Compare(e.gravity(a), e.gravity(b)), e.recent.counts[b]-e.recent.counts[a], int(a.topic-b.topic))
	})
	return e
}

// about chooses the lines that say the same as some kinds, at any level.
func about(kinds ...kind) filter {
	return func(k kind) bool {
		return slices.ContainsFunc(kinds, func(other kind) bool { return other.subject() == k.subject() })
	}
}

func (e errorsTrial) gravity(k kind) gravity { return specimenOf(e.after.pods, k).gravity }

// busier goes by the requests, and by the ordinary lines that both sides log. It is at least one.
func busier(old, recent tally) float64 {
	oldRates := bySubject(old.rates)
	var before, now float64
	for k, rate := range recent.rates {
		if isOrdinary(k) && oldRates[k.subject()] > 0 {
			before, now = before+oldRates[k.subject()], now+rate
		}
	}
	if before == 0 && old.count(isOrdinary) >= fewestRequests { // they have all been reworded
		before, now = old.rate(isOrdinary), recent.rate(isOrdinary)
	}
	busier := 1.0
	if before > 0 {
		busier = max(busier, now/before)
	}
	if requests := old.rate(isRequest); requests > 0 {
		busier = max(busier, recent.rate(isRequest)/requests)
	}
	return busier
}

// failures weighs the novel errors of each gravity together.
func (e errorsTrial) failures() (failures []*Failure) {
	for g := range gravities {
		kinds := slices.DeleteFunc(slices.Clone(e.novel), func(k kind) bool { return e.gravity(k) != g })
		if len(kinds) == 0 {
			continue
		}
		s := e.suspect(g, kinds)
		if s.Doubt == "" && e.requestsWork(g == killed) {
			s.Doubt = RequestsWork
		}
		f := e.weigh(s)
		if f == nil {
			continue
		}
		if s.Since = f.Since; f.Strong() && g == ordinary && (f.Blame == Shared || s.isLongAfterOldSide()) {
			f.Doubt = OldUnclear
		}
		failures = append(failures, f)
	}
	return failures
}

func (e errorsTrial) suspect(g gravity, kinds []kind) suspicion {
	s := suspicion{old: e.before.lines(about(kinds...)), short: TooRare, warmUp: errorsWarmUp}
	s.new = e.after.lines(func(k kind) bool { return slices.Contains(kinds, k) })
	baseline := e.baseline(s.old)
	s.Signal, s.Old, s.HasBaseline = Errors, baseline.rate(), len(baseline.bySlot()) >= 2
	if s.quote(specimenOf(e.after.pods, kinds[0]), kinds[0]); expectsToPass.MatchString(s.Example) {
		s.warmUp = LongestWarmUp
	}
	pods, lines := float64(len(e.after.pods)), e.recent.rate(func(k kind) bool { return k.level != logs.Debug })
	floor := max(fewestAMinute/pods, min(manyAMinute, shareOfLines*lines))
	if g == killed {
		floor, s.warmUp = fewestKills/pods, requestsWarmUp
	}
	s.usual = max(margin*e.busier*s.Old, fewestKills/pods/margin)
	switch {
	case s.HasBaseline:
		limit := max(s.usual, e.busier*baseline.highestLikelyRate())
		if s.bars = []bar{{limit: max(floor, limit)}}; limit > floor {
			s.short = OldUnclear
		}
	case g == ordinary:
		s.Doubt = NoOldSide
	}
	if wasAbsent := baseline.bad() == 0; g < ordinary && wasAbsent {
		if g != killed {
			floor = max(floor, shareWithoutBaseline*lines)
		}
		s.bars = append(s.bars, bar{limit: floor})
	}
	switch {
	case g == aboutTelemetry:
		s.Doubt = Telemetry
	case e.untouched && g > thrown: // a database logs the mistakes of its clients
		s.Doubt = NotDeployed
	case g == ordinary && e.mayBeReworded(s.new.since(e.Now.Add(-recently)).rate()):
		s.Doubt = OldUnclear
	}
	return s
}

// mayBeReworded reports whether about as many errors have stopped with the old pods as have begun with the new.
func (e errorsTrial) mayBeReworded(rate float64) bool {
	rates := bySubject(e.recent.rates)
	stopped := func(k kind) bool { return (isError(k) || isServerError(k)) && rates[k.subject()] == 0 }
	return rate <= margin*e.busier*e.baseline(e.before.lines(stopped)).rate()
}

func (f *Failure) quote(seen specimen, k kind) {
	f.Example, f.Trace, f.Level = seen.example, seen.trace, k.level
}

// explain gives a failure the error that most likely goes with it.
func (e errorsTrial) explain(f *Failure) {
	if f.Example == "" && len(e.novel) > 0 && e.gravity(e.novel[0]) != aboutTelemetry {
		f.quote(specimenOf(e.after.pods, e.novel[0]), e.novel[0])
	}
	for _, k := range e.novel[:min(len(e.novel), 5)] {
		if seen := specimenOf(e.after.pods, k); seen.example != f.Example && seen.gravity != aboutTelemetry {
			f.OtherErrors = append(f.OtherErrors, seen.example)
		}
	}
}
