package compare

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/text"
)

// StartUp is how long after it has started, or turned ready, a pod's errors prove nothing.
const StartUp = 30 * time.Second

// slowStartUp is for errors that say themselves that the program is still getting ready.
const slowStartUp = 75 * time.Second

var expectsToPass = regexp.MustCompile(`(?i)\b(warm|not ready|yet\b|still\b|starting|start-?up|initiali[sz]ing|` +
	`waiting|retry)`)

// What makes evidence strong. docs/old-against-new.md gives these in words.
const (
	// recently is how far back the new pods are judged, and lately is what stands for the present.
	recently = 2 * time.Minute
	lately   = 30 * time.Second
	// lasting is the least time from the first slot with failures to the last.
	lasting = 15 * time.Second
	// farAbove is how many times the old rate of a message the new one must be. wellAbove is that for a share of
	// 5xx, and for errors that take the place of others.
	farAbove, wellAbove = 8, 4
	// fewestAMinute is for each pod, and fewestLines for the side.
	fewestAMinute, fewestLines = 8, 8
	// Errors must be leastShareOfLines of the log, unless there are manyAMinute.
	leastShareOfLines, manyAMinute = 0.02, 60
	leastShareOfRequests           = 0.05
	// expectedInOld is how many failures the old sample would hold if the old pods had failed as the new ones do.
	expectedInOld = 5
	// oldTestifiesFor is how long after the old pods were last seen new failures are put down to the release.
	oldTestifiesFor = 10 * time.Minute
)

// A Signal is what shows a failure. JSON holds these names.
type Signal string

// The signals.
const (
	Errors       Signal = "errors"
	ServerErrors Signal = "5xx"
)

// A Doubt is why evidence is not strong. JSON holds these names.
type Doubt string

// The doubts, in the order in which they are looked for.
const (
	NoOldSide  Doubt = "no-old-side"
	FewPods    Doubt = "few-pods"
	TooEarly   Doubt = "too-early"
	TooRare    Doubt = "too-rare"
	OldUnclear Doubt = "old-side-unclear"
)

// A Failure is errors or 5xx that new pods go on logging, and that the old ones are not known to have had.
type Failure struct {
	Signal Signal
	// Doubt is empty if the evidence is strong.
	Doubt Doubt
	// New and Old are errors a minute for each pod, or the share of requests. New is of the pods that show it.
	New, Old float64
	// Pods names those that show it, out of the Sampled.
	Pods    []string
	Sampled int
	// Example is the most frequent message.
	Example string
	Level   logs.Level
	Since   time.Time
}

// Strong reports whether the failure is enough to call a release broken.
func (f *Failure) Strong() bool { return f != nil && f.Doubt == "" }

// Rate words how often the new pods fail, as in "12 errors a minute".
func (f *Failure) Rate() string {
	if f.Signal == ServerErrors {
		return "a 5xx for " + text.Percent(f.New) + " of requests"
	}
	return text.Amount(f.New) + " errors a minute"
}

// A trial weighs the new side's failures.
type trial struct {
	Input
	pods []*pod
	// recent is the new side, after start-up if it has got that far.
	recent tally
	// old is the whole of the old side, and oldSettled that after start-up. oldLately shows an outage that has
	// just hit both sides.
	old, oldSettled, oldLately tally
}

func newTrial(in Input, oldPods, newPods []*pod) trial {
	t := trial{Input: in, pods: newPods, old: tallyOf(oldPods, always)}
	if last := lastRead(newPods); !in.FailingSince.IsZero() && !last.IsZero() {
		t.Now = earlier(t.Now, last) // a log that cannot be read does not show that a failure is over
	}
	t.recent = settledTally(newPods, t.within())
	t.oldSettled = settledTally(oldPods, always)
	t.oldLately = tallyOf(oldPods, since(t.old.last.Add(logs.SlotLength-lately)))
	return t
}

func lastRead(pods []*pod) (last time.Time) {
	for _, p := range pods {
		for _, s := range p.streams {
			last = later(last, s.until)
		}
	}
	return last
}

func (t trial) within() period { return since(t.Now.Add(-recently)) }

func settledTally(pods []*pod, within period) tally {
	if settled := tallyOf(pods, afterStartUp(StartUp, within)); settled.last.After(settled.first) {
		return settled
	}
	return tallyOf(pods, within)
}

func (t trial) failure() *Failure {
	errors, serverErrors := t.errors(), t.serverErrors()
	if errors == nil || serverErrors.Strong() && !errors.Strong() {
		if errors != nil { // it says more than a line of an access log
			serverErrors.Example, serverErrors.Level = errors.Example, errors.Level
		}
		return serverErrors
	}
	return errors
}

// traffic is how many times busier the new pods are, going by the ordinary lines that both sides log.
func (t trial) traffic() float64 {
	oldRates := bySubject(t.old.rates)
	var before, now float64
	for k, rate := range t.recent.rates {
		if isOrdinary(k) && oldRates[k.subject()] > 0 {
			before, now = before+oldRates[k.subject()], now+rate
		}
	}
	if before == 0 && t.oldSettled.count(isOrdinary) >= fewestLines { // they have all been reworded
		before, now = t.oldSettled.rate(isOrdinary), t.recent.rate(isOrdinary)
	}
	busier := 1.0
	if before > 0 {
		busier = max(busier, now/before)
	}
	if requests := t.old.rate(isRequest); requests > 0 {
		busier = max(busier, t.recent.rate(isRequest)/requests)
	}
	return busier
}

func (t trial) errors() *Failure {
	traffic := t.traffic()
	oldRates, latelyRates, newRates := bySubject(t.old.rates), bySubject(t.oldLately.rates), bySubject(t.recent.rates)
	judgedByShare := t.old.count(isRequest) > 0
	suspect := func(k kind) bool {
		before := traffic * max(oldRates[k.subject()], latelyRates[k.subject()])
		return isError(k) && (!isServerError(k) || !judgedByShare) && newRates[k.subject()] > farAbove*before
	}
	// Errors that have stopped may be the same ones in other words.
	reworded := func(k kind) bool { return (isError(k) || isServerError(k)) && newRates[k.subject()] == 0 }
	excess, oldErrors := t.recent.rate(suspect), max(t.oldSettled.rate(isError), t.oldLately.rate(isError))
	moreThanReworded := excess > wellAbove*traffic*t.oldSettled.rate(reworded)
	aboutDoubles := excess > 0.8*traffic*t.oldSettled.rate(isError)
	if !moreThanReworded || !aboutDoubles {
		return nil
	}
	failure := &Failure{Signal: Errors, Old: oldErrors}
	lines := t.recent.rate(func(k kind) bool { return k.level != logs.Debug })
	return t.weigh(failure, evidence{
		failed:        suspect,
		frequent:      excess >= manyAMinute || excess >= fewestAMinute && excess >= leastShareOfLines*lines,
		expectedInOld: excess / traffic * t.old.minutes,
	})
}

func (t trial) serverErrors() *Failure {
	share := t.recent.share(isServerError)
	oldShare := max(t.oldSettled.share(isServerError), t.oldLately.share(isServerError))
	if share < leastShareOfRequests || share < wellAbove*oldShare {
		return nil
	}
	return t.weigh(&Failure{Signal: ServerErrors, Old: oldShare}, evidence{
		failed:        isServerError,
		frequent:      t.recent.rate(isServerError) >= fewestAMinute,
		expectedInOld: share * float64(t.old.count(isRequest)),
	})
}

type evidence struct {
	failed        filter
	frequent      bool
	expectedInOld float64
}

// weigh completes a failure, or returns nil if no pod goes on showing it.
func (t trial) weigh(failure *Failure, e evidence) *Failure {
	var showing []*pod
	for _, p := range t.pods {
		if spellOf(p, t.within(), e.failed).goesOn(t.Now) {
			showing, failure.Pods = append(showing, p), append(failure.Pods, p.Name)
			failure.Since = earlier(cmp.Or(failure.Since, t.Now), spellOf(p, always, e.failed).first)
		}
	}
	if len(showing) == 0 {
		return nil
	}
	own := settledTally(showing, t.within())
	failure.New, failure.Sampled = own.rate(isError), len(t.pods)
	if failure.Signal == ServerErrors {
		failure.New = own.share(isServerError)
	}
	failure.Example, failure.Level = t.dominant(e.failed)
	// Once it is proven, pods that restart or are added must not turn it green for a while.
	if stillFailing := !t.FailingSince.IsZero() && e.frequent; stillFailing {
		failure.Since = earlier(failure.Since, t.FailingSince)
	} else {
		failure.Doubt = t.doubt(failure, showing, e)
	}
	return failure
}

func (t trial) doubt(failure *Failure, showing []*pod, e evidence) Doubt {
	startUp := StartUp
	if expectsToPass.MatchString(failure.Example) {
		startUp = slowStartUp
	}
	lastingPods, longestLull := 0, time.Duration(0)
	for _, p := range showing {
		if settled := spellOf(p, afterStartUp(startUp, t.within()), e.failed); settled.lasts() {
			lastingPods, longestLull = lastingPods+1, max(longestLull, settled.longestLull)
		}
	}
	most := func(pods int) bool { return 2*pods > len(t.pods) }
	oldCouldHaveMissedIt := e.expectedInOld < expectedInOld || t.old.last.Sub(t.old.first) < 2*longestLull
	switch {
	case t.old.pods == 0:
		return NoOldSide
	case !most(len(showing)):
		return FewPods
	case !most(lastingPods):
		return TooEarly
	case !e.frequent || t.recent.count(e.failed) < fewestLines:
		return TooRare
	case oldCouldHaveMissedIt || failure.Since.Sub(t.old.last) > oldTestifiesFor:
		return OldUnclear
	}
	return ""
}

func (t trial) dominant(failed filter) (message string, level logs.Level) {
	most := 0
	for k, count := range t.recent.counts {
		if candidate := example(t.pods, k); failed(k) && candidate != "" &&
			cmp.Or(count-most, cmp.Compare(candidate, message), cmp.Compare(k.level, level)) > 0 {
			message, level, most = candidate, k.level, count
		}
	}
	return message, level
}

// A spell is when one pod logged failures.
type spell struct {
	lines, slots int
	// first and last are the starts of slots.
	first, last time.Time
	// longestLull is the longest time between them in which the log was read and had none.
	longestLull time.Duration
	// readUntil is the end of what has been read.
	readUntil time.Time
}

func spellOf(p *pod, within period, failed filter) (s spell) {
	failures := map[int64]int{}
	for _, stream := range p.streams {
		s.readUntil = later(s.readUntil, stream.until)
		p.each(stream, within, func(start time.Time, counted slot) {
			failures[start.Unix()] += sum(counted.counts, failed)
		})
	}
	var lull time.Duration
	for _, start := range slices.Sorted(maps.Keys(failures)) {
		if failures[start] == 0 {
			lull += logs.SlotLength
			continue
		}
		s.last = time.Unix(start, 0)
		if s.slots == 0 {
			s.first, lull = s.last, 0
		}
		s.lines, s.slots = s.lines+failures[start], s.slots+1
		s.longestLull, lull = max(s.longestLull, lull), 0
	}
	return s
}

// goesOn is false for a single burst, for failures that have stopped, and for a log that can no longer be read.
func (s spell) goesOn(now time.Time) bool {
	quiet := s.readUntil.Sub(s.last.Add(logs.SlotLength))
	return s.lines >= 3 && s.slots >= 2 && quiet <= 2*logs.SlotLength+s.longestLull && now.Sub(s.readUntil) <= lately
}

func (s spell) lasts() bool { return s.slots >= 3 && s.last.Sub(s.first) >= lasting }
