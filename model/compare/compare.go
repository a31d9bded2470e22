package compare

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/requests"
)

// Input says what to compare.
type Input struct {
	// Old and New name the revisions that are shown. Sound names the one that New is judged against, which may be
	// another than Old, or New itself with the pods that it had before. Old and Sound may be empty.
	Old, Sound, New string
	Now             time.Time
	// Began is when the deploy began that brought the new revision. It is zero if that has no bearing any more.
	Began time.Time
	// Beside is a later deploy of the same release that left these pods alone. It is zero if there is none.
	Beside Deploy
	// Earlier is a deploy before that one, which left them alone too, or zero. It has a trial of its own, or what it
	// broke would become the usual with the next.
	Earlier Deploy
	Callers []Caller
	// Probes has the paths that the kubelet asks for, with how often a second it does.
	Probes map[string]float64
	// PassesOn returns the Service that a proxy sends a route to, if any. It may be nil.
	PassesOn func(requests.Route) string
	// Proven is the failure of the last look, or nil.
	Proven *Failure
	// OldFailedSince is when the replaced pods began to fail through no fault of their revision, or zero. What they did
	// from then on is not the usual.
	OldFailedSince time.Time
}

// A Deploy is one that has changed other workloads.
type Deploy struct {
	// LastStart is when the last of their new pods began to serve, or else when it ended.
	Began, LastStart time.Time
	// Undone is when its undo began, or zero. LastStart is then that of the undo.
	Undone time.Time
}

// A Comparison is two revisions side by side.
type Comparison struct {
	Old, New Side
	// Witness is where the sides' requests and the Routes were counted. Routes has those that fail first.
	Witness Witness
	Routes  []Route
	// Course is how all the requests went, before and after, oldest first.
	Course []Slot
	// SpeedCompared says that requests which had become much slower would have been noticed.
	SpeedCompared bool
	// Patterns has the gravest first, and of those the new.
	Patterns []Pattern
	// Failure and Climb are nil if there is none.
	Failure *Failure
	Climb   *Climb
}

// A Side is what was sampled of a revision. Its measures are for each pod.
type Side struct {
	Revision string
	// Pods and Restarts are the most that it was seen to have. Sampled counts the pods whose logs were read.
	Pods, Restarts, Sampled int
	// LinesRead is how much was seen of them all.
	LinesRead int
	// Requests are those that were judged, and PerSecond is their rate. Both are for the side as a whole.
	Requests  requests.Counts
	PerSecond float64
	// Until is when its last pod was seen, or zero if it still has some.
	Until time.Time
	// Partial says that it logs more than is read, so its rates are estimates.
	Partial bool
	// Lines and Errors are by the minute. Latency is the requests' 90th percentile in seconds.
	Lines, Errors, Latency, Memory, MilliCPU Measure
	// Shares has the share of the requests that had each of the Outcomes.
	Shares map[Signal]Measure
}

// A Measure is a figure, and how it went over time.
type Measure struct {
	Value float64
	// Series is oldest first, with up to SeriesLength points. It is empty if nothing was measured.
	Series []float64
}

// SeriesLength is the most points that a series has.
const SeriesLength = 12

// Seen reports whether there is a figure.
func (m Measure) Seen() bool { return len(m.Series) > 0 }

// A Pattern is the lines that say much the same.
type Pattern struct {
	Level       logs.Level
	StatusClass int
	Example     string
	// OldLines and NewLines are those that were read. OldRate and NewRate are by the minute, for each pod.
	OldLines, NewLines int
	OldRate, NewRate   float64
}

// Grave reports whether the lines are errors or 5xx.
func (p Pattern) Grave() bool {
	return p.Level == logs.Error && p.StatusClass != 4 || p.StatusClass == 5
}

// Compare sets the pods that the new revision has now against all that were sampled of the old one.
func (h *History) Compare(in Input) Comparison {
	before, after := cmp.Or(h.find(in.Old), &revision{}), cmp.Or(h.find(in.New), &revision{name: in.New})
	newPods := slices.DeleteFunc(slices.Clone(after.pods), func(p *pod) bool { return !p.present })
	if last := lastRead(newPods); in.Proven.Strong() && !last.IsZero() {
		in.Now = earlier(in.Now, last) // a log that cannot be read does not show that a failure is over
	}
	c := Comparison{
		Old:      before.side(before.pods, settledTally(before.pods, always)),
		New:      after.side(newPods, settledTally(newPods, since(in.Now.Add(-recently)))),
		Patterns: patterns(before.pods, newPods), Climb: climbOf(before.pods, newPods, in.Now),
	}
	if len(newPods) == 0 {
		showOldAlone(&c, in, before.pods)
		return c
	}

	var trials []trial
	if !in.Began.IsZero() || in.Beside.Began.IsZero() {
		trials = append(trials, ownTrial(in, h.soundPods(in), newPods))
	}
	if !in.Beside.Began.IsZero() {
		trials = append(trials, untouchedTrial(in, in.Beside, after.pods, newPods))
	}
	if !in.Earlier.Began.IsZero() {
		t := untouchedTrial(in, in.Earlier, after.pods, newPods)
		t.isEarlier = true
		trials = append(trials, t)
	}
	var failures []*Failure
	for _, t := range trials {
		failures = append(failures, t.failures()...)
	}
	c.Failure, c.SpeedCompared = mostTelling(failures), slices.ContainsFunc(trials, trial.comparesSpeed)

	shown := trials[0]
	if f := c.Failure; f != nil && f.Untouched {
		shown = trials[slices.IndexFunc(trials, func(t trial) bool { return t.untouched && t.isEarlier == f.OutlastsDeploy })]
	} else if in.Old != in.Sound && !shown.untouched {
		shown = ownTrial(in, before.pods, newPods)
	}
	if seen, ok := clearest(shown.testimonies, c.Failure); ok {
		shown.showRequests(&c, seen, failures)
	} else {
		showOldAlone(&c, in, before.pods)
	}
	return c
}

func (t trial) failures() (failures []*Failure) {
	errors := t.compareErrors()
	for _, seen := range t.testimonies {
		failures = append(failures, t.requestFailures(seen)...)
	}
	failures = append(failures, errors.failures()...)
	for _, f := range failures {
		errors.explain(f)
		sustain(t.Proven, f)
	}
	if !t.isEarlier {
		return failures
	}
	// All else is for the trial of the latest deploy to tell.
	return slices.DeleteFunc(failures, func(f *Failure) bool { return !f.HasBaseline || !f.IsNews() })
}

// soundPods are those that the new ones are judged against.
func (h *History) soundPods(in Input) []*pod {
	pods := cmp.Or(h.find(in.Sound), &revision{}).pods
	return slices.DeleteFunc(slices.Clone(pods), func(p *pod) bool { return in.Sound == in.New && p.present })
}

func lastRead(pods []*pod) (last time.Time) {
	for _, p := range pods {
		for _, s := range p.streams {
			last = later(last, s.until)
		}
		for _, c := range p.counters {
			last = later(last, c.until)
		}
	}
	return last
}

// settledTally leaves out the pods' start, if they have got beyond it.
func settledTally(pods []*pod, within period) tally {
	if settled := tallyOf(pods, afterStartUp(requestsWarmUp, within)); settled.last.After(settled.first) {
		return settled
	}
	return tallyOf(pods, within)
}

// side takes its figures from the tally that was judged, and its series from all that was read.
func (r *revision) side(pods []*pod, judged tally) Side {
	side := Side{Revision: r.name, Pods: r.mostPods, Restarts: r.restarts}
	for _, p := range pods {
		if len(p.streams) > 0 {
			side.Sampled++
		}
		for _, s := range p.streams {
			side.Partial, side.Until = side.Partial || s.partial, later(side.Until, cmp.Or(p.Left, s.until))
		}
	}
	if slices.ContainsFunc(pods, func(p *pod) bool { return p.present && p.Left.IsZero() }) {
		side.Until = time.Time{}
	}
	whole := tallyOf(pods, always)
	side.LinesRead = whole.count(anyLine)
	side.Lines.Value, side.Errors.Value = judged.rate(anyLine), judged.rate(isError)
	for _, step := range steps(pods) {
		side.Lines.Series = append(side.Lines.Series, step.rate(anyLine))
		side.Errors.Series = append(side.Errors.Series, step.rate(isError))
	}
	side.Memory = usage(pods, func(r Reading) int64 { return r.Memory })
	side.MilliCPU = usage(pods, func(r Reading) int64 { return r.MilliCPU })
	return side
}

// steps cuts what was read into equal times, and leaves out those of which nothing was.
func steps(pods []*pod) (tallies []tally) {
	whole := tallyOf(pods, always)
	if whole.pods == 0 {
		return nil
	}
	slots := whole.last.Sub(whole.first)/logs.SlotLength + 1
	length := (slots + SeriesLength - 1) / SeriesLength * logs.SlotLength
	for end := whole.last; !end.Before(whole.first); end = end.Add(-length) {
		step := tallyOf(pods, func(_ *pod, start time.Time) bool {
			return start.After(end.Add(-length)) && !start.After(end)
		})
		if step.pods > 0 {
			tallies = append(tallies, step)
		}
	}
	slices.Reverse(tallies)
	return tallies
}

// usage sums each pod's containers and averages the pods, counting back from their last readings.
func usage(pods []*pod, amount func(Reading) int64) (m Measure) {
	for back := range SeriesLength {
		var total, measured float64
		for _, p := range pods {
			counted := false
			for _, readings := range p.readings {
				if back < len(readings) {
					total, counted = total+float64(amount(readings[len(readings)-1-back])), true
				}
			}
			if counted {
				measured++
			}
		}
		if measured > 0 {
			m.Series = slices.Insert(m.Series, 0, total/measured)
			m.Value = m.Series[len(m.Series)-1]
		}
	}
	return m
}

const maxPatterns = 20

// patterns lists the warnings and errors of both sides, and the ordinary lines that only the new side has.
func patterns(oldPods, newPods []*pod) (all []Pattern) {
	before, after := tallyOf(oldPods, always), tallyOf(newPods, always)
	oldLines, oldRates, newLines := bySubject(before.counts), bySubject(before.rates), bySubject(after.counts)
	notable := func(k kind) bool { return k.level.Troubled() || isServerError(k) }
	for k, count := range after.counts {
		isNews := before.pods > 0 && oldLines[k.subject()] == 0 && k.level == logs.Info && !isRequest(k) && count > len(newPods)
		if notable(k) || isNews {
			all = append(all, Pattern{
				Level: k.level, StatusClass: k.statusClass, Example: specimenOf(newPods, k).example,
				OldLines: oldLines[k.subject()], OldRate: oldRates[k.subject()], NewLines: count, NewRate: after.rates[k],
			})
		}
	}
	for k, count := range before.counts {
		if notable(k) && newLines[k.subject()] == 0 {
			all = append(all, Pattern{
				Level: k.level, StatusClass: k.statusClass, Example: specimenOf(oldPods, k).example,
				OldLines: count, OldRate: before.rates[k],
			})
		}
	}
	slices.SortFunc(all, func(a, b Pattern) int {
		return cmp.Or(a.rank()-b.rank(), b.NewLines-a.NewLines, b.OldLines-a.OldLines,
			cmp.Compare(a.Example, b.Example), cmp.Compare(a.Level, b.Level), a.StatusClass-b.StatusClass)
	})
	return all[:min(len(all), maxPatterns)]
}

func (p Pattern) rank() int {
	onlyNew, inBoth := p.OldLines == 0, p.OldLines > 0 && p.NewLines > 0
	return slices.Index([]bool{
		p.Grave() && onlyNew, p.Grave() && inBoth, p.Level.Troubled() && onlyNew, inBoth, onlyNew, true,
	}, true)
}
