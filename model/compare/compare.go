package compare

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/logs"
)

// Input says what to compare.
type Input struct {
	// Old and New name revisions. Old may be empty.
	Old, New string
	Now      time.Time
	// FailingSince is when a failure that was strong at the last look began, or zero.
	FailingSince time.Time
}

// A Comparison is two revisions side by side.
type Comparison struct {
	Old, New Side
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
	// LinesRead and RequestsRead are how much was seen of them all.
	LinesRead, RequestsRead int
	// Until is when its last pod was seen, or zero if it still has some.
	Until time.Time
	// Partial says that it logs more than is read, so its rates are estimates.
	Partial bool
	// Lines and Errors are by the minute. ServerErrors and ClientErrors are shares of the requests.
	Lines, Errors, ServerErrors, ClientErrors, Memory, MilliCPU Measure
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
	// GoesOn says that the new pods still logged it at the end of what was read, and not only as they started.
	GoesOn bool
}

// Grave reports whether the lines are errors or 5xx.
func (p Pattern) Grave() bool {
	return p.Level == logs.Error && p.StatusClass != 4 || p.StatusClass == 5
}

// Compare sets the pods that the new revision has now against all that were sampled of the old one.
func (h *History) Compare(in Input) Comparison {
	before, after := cmp.Or(h.find(in.Old), &revision{}), cmp.Or(h.find(in.New), &revision{name: in.New})
	newPods := slices.DeleteFunc(slices.Clone(after.pods), func(p *pod) bool { return !p.present })
	t := newTrial(in, before.pods, newPods)
	return Comparison{
		Old: before.side(before.pods, t.oldSettled), New: after.side(newPods, t.recent),
		Patterns: patterns(before.pods, newPods), Failure: t.failure(), Climb: climbOf(before.pods, newPods, in.Now),
	}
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
	side.LinesRead, side.RequestsRead = whole.count(anyLine), whole.count(isRequest)
	side.Lines.Value, side.Errors.Value = judged.rate(anyLine), judged.rate(isError)
	side.ServerErrors.Value, side.ClientErrors.Value = judged.share(isServerError), judged.share(isClientError)
	for _, step := range steps(pods) {
		side.Lines.Series = append(side.Lines.Series, step.rate(anyLine))
		side.Errors.Series = append(side.Errors.Series, step.rate(isError))
		if judged.count(isRequest) > 0 {
			side.ServerErrors.Series = append(side.ServerErrors.Series, step.share(isServerError))
			side.ClientErrors.Series = append(side.ClientErrors.Series, step.share(isClientError))
		}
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
	atEnd := tallyOf(newPods, since(after.last.Add(-2*logs.SlotLength)))
	notable := func(k kind) bool { return k.level.Troubled() || isServerError(k) }
	for k, count := range after.counts {
		isNews := before.pods > 0 && oldLines[k.subject()] == 0 && k.level == logs.Info && count > len(newPods)
		if notable(k) || isNews {
			all = append(all, Pattern{
				Level: k.level, StatusClass: k.statusClass, Example: example(newPods, k),
				OldLines: oldLines[k.subject()], OldRate: oldRates[k.subject()], NewLines: count, NewRate: after.rates[k],
				GoesOn: atEnd.counts[k] > 0 && after.last.Sub(after.first) >= lasting,
			})
		}
	}
	for k, count := range before.counts {
		if notable(k) && newLines[k.subject()] == 0 {
			all = append(all, Pattern{
				Level: k.level, StatusClass: k.statusClass, Example: example(oldPods, k),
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
