package compare

import (
	"cmp"
	"time"

	"github.com/rolltop/rolltop/model/logs"
)

// A period chooses the slots of a pod that count, by the time at which they start.
type period func(p *pod, start time.Time) bool

func always(*pod, time.Time) bool { return true }

func since(from time.Time) period {
	return func(_ *pod, start time.Time) bool { return !start.Before(from) }
}

// until chooses the slots that had ended by some moment.
func until(end time.Time) period {
	return func(_ *pod, start time.Time) bool { return !start.Add(logs.SlotLength).After(end) }
}

func afterStartUp(startUp time.Duration, within period) period {
	return func(p *pod, start time.Time) bool { return !start.Before(p.Started.Add(startUp)) && within(p, start) }
}

// each visits a stream's slots in a period, but none from when the pod was shutting down.
func (p *pod) each(s *stream, within period, visit func(start time.Time, counted slot)) {
	for unix, counted := range s.slots {
		start := time.Unix(unix, 0)
		leaving := !p.Left.IsZero() && start.Add(logs.SlotLength).After(p.Left)
		if !leaving && within(p, start) {
			visit(start, counted)
		}
	}
}

// A filter chooses lines.
type filter func(kind) bool

func anyLine(kind) bool { return true }

// isError leaves out a request that was refused: that is the client's error, at whatever level it is logged.
func isError(k kind) bool { return k.level == logs.Error && k.statusClass != 4 }

func isOrdinary(k kind) bool    { return k.level == logs.Info }
func isRequest(k kind) bool     { return k.statusClass != 0 }
func isServerError(k kind) bool { return k.statusClass == 5 }

// A tally is what some pods logged in a period.
type tally struct {
	counts map[kind]int
	// rates are lines a minute for each pod.
	rates map[kind]float64
	// pods counts those of which something was read, and minutes sums the time that was read of them.
	pods        int
	minutes     float64
	first, last time.Time
}

func tallyOf(pods []*pod, within period) tally {
	t := tally{counts: map[kind]int{}, rates: map[kind]float64{}}
	for _, p := range pods {
		var leastCovered time.Duration
		for _, s := range p.streams {
			covered := t.addStream(p, s, within)
			if covered > 0 && (leastCovered == 0 || covered < leastCovered) {
				leastCovered = covered
			}
		}
		if leastCovered > 0 {
			t.pods++
			t.minutes += leastCovered.Minutes()
		}
	}
	for k := range t.rates {
		t.rates[k] /= float64(t.pods)
	}
	return t
}

func (t *tally) addStream(p *pod, s *stream, within period) (covered time.Duration) {
	counts := map[kind]int{}
	p.each(s, within, func(start time.Time, counted slot) {
		covered += counted.covered
		if t.first.IsZero() || start.Before(t.first) {
			t.first = start
		}
		t.last = later(t.last, start)
		for k, count := range counted.counts {
			counts[k] += count
		}
	})
	for k, count := range counts {
		t.counts[k] += count
		t.rates[k] += float64(count) / covered.Minutes()
	}
	return covered
}

func sum[N int | float64](byKind map[kind]N, chosen filter) (total N) {
	for k, n := range byKind {
		if chosen(k) {
			total += n
		}
	}
	return total
}

func (t tally) count(chosen filter) int    { return sum(t.counts, chosen) }
func (t tally) rate(chosen filter) float64 { return sum(t.rates, chosen) }

// A subject is a topic with the class of its status, at any level.
type subject struct {
	topic       topic
	statusClass int
}

func (k kind) subject() subject { return subject{k.topic, k.statusClass} }

func bySubject[N int | float64](byKind map[kind]N) map[subject]N {
	totals := map[subject]N{}
	for k, n := range byKind {
		totals[k.subject()] += n
	}
	return totals
}

// specimenOf returns a line of a kind, and one with a stack trace if it can.
func specimenOf(pods []*pod, k kind) specimen {
	best := specimen{gravity: ordinary}
	for _, p := range pods {
		for _, s := range p.streams {
			// Any would do, but it must be the same one each time.
			if seen := s.specimens[k]; k.topic != unnamed && cmp.Or(len(seen.trace)-len(best.trace), cmp.Compare(seen.example, best.example)) > 0 {
				best = seen
			}
		}
	}
	return best
}
