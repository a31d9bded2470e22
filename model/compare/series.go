package compare

import (
	"math"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/logs"
)

// A point is how many bad things happened in one slot of one pod, and in how much: in so many requests, or minutes.
type point struct {
	start time.Time
	pod   string
	// age is how long the pod had been serving.
	age           time.Duration
	bad, exposure float64
}

// A series is oldest first. Requests and log lines are judged alike, as one of these.
type series []point

func (s series) where(keep func(point) bool) (kept series) {
	for _, p := range s {
		if keep(p) {
			kept = append(kept, p)
		}
	}
	return kept
}

func (s series) index(at time.Time) int {
	i, _ := slices.BinarySearchFunc(s, at, func(p point, at time.Time) int { return p.start.Compare(at) })
	return i
}

func (s series) since(from time.Time) series { return s[s.index(from):] }
func (s series) before(end time.Time) series { return s[:s.index(end)] }

func (s series) sum() (bad, exposure float64) {
	for _, p := range s {
		bad, exposure = bad+p.bad, exposure+p.exposure
	}
	return bad, exposure
}

func (s series) bad() float64 {
	bad, _ := s.sum()
	return bad
}

func (s series) exposure() float64 {
	_, exposure := s.sum()
	return exposure
}

func (s series) rate() float64 {
	if bad, exposure := s.sum(); exposure > 0 {
		return bad / exposure
	}
	return 0
}

// highestLikelyRate allows for chance: none bad in 30 requests still leaves one in ten possible.
func (s series) highestLikelyRate() float64 {
	bad, exposure := s.sum()
	return (bad + 2*math.Sqrt(bad) + 3) / exposure
}

// oddsAbove is the one test. It weighs the claim that the rate is at most limit against rates 1.5 to 32 times as high,
// as the mean of their Poisson likelihood ratios. While the claim holds and events are independent, the odds on a
// growing series ever reach 100 with a chance of at most 1%, however often they are read (Ville's inequality).
func (s series) oddsAbove(limit float64) (odds float64) {
	bad, exposure := s.sum()
	factors := []float64{1.5, 2, 4, 8, 32}
	for _, factor := range factors {
		odds += math.Exp(bad*math.Log(factor)-(factor-1)*limit*exposure) / float64(len(factors))
	}
	return odds
}

// bySlot sums over the pods.
func (s series) bySlot() (slots series) {
	for _, p := range s {
		if last := len(slots) - 1; last >= 0 && slots[last].start.Equal(p.start) {
			slots[last].bad, slots[last].exposure = slots[last].bad+p.bad, slots[last].exposure+p.exposure
		} else {
			slots = append(slots, p)
		}
	}
	return slots
}

func (s series) badSlots() series { return s.bySlot().where(func(p point) bool { return p.bad > 0 }) }

// sinceRise returns the end of the series, from the slot at which its rate most likely rose above the usual one. It
// is empty if there was no rise.
func (s series) sinceRise(usual float64) (spell series) {
	var bad, exposure, best float64
	for _, slot := range slices.Backward(s.bySlot()) {
		bad, exposure = bad+slot.bad, exposure+slot.exposure
		expected := usual * exposure
		if likelihood := bad*math.Log(bad/expected) - (bad - expected); slot.bad > 0 && bad > expected && likelihood > best {
			best, spell = likelihood, s.since(slot.start)
		}
	}
	return spell
}

// surprising is how many bad things must have failed to happen for a quiet time to mean something.
const surprising = 5

// goesOn is false once a spell has been quiet for longer than chance, or its own rhythm, explains.
func (s series) goesOn(surprising float64) bool {
	bad := s.badSlots()
	if len(bad) < 2 {
		return false
	}
	var longestLull time.Duration
	for i := 1; i < len(bad); i++ {
		lull := s.since(bad[i-1].start).before(bad[i].start).bySlot()
		longestLull = max(longestLull, time.Duration(len(lull)-1)*logs.SlotLength)
	}
	end := bad[len(bad)-1].start.Add(logs.SlotLength)
	quiet := s.since(end)
	return s.before(end).rate()*quiet.exposure() < surprising || s[len(s)-1].start.Sub(end) <= longestLull
}

// length is the time from the first slot with something bad to the last.
func (s series) length() time.Duration {
	if bad := s.badSlots(); len(bad) > 0 {
		return bad[len(bad)-1].start.Sub(bad[0].start)
	}
	return 0
}

// withoutPastOutage leaves out the worst spell of a baseline, if that had lasted and then ended. Otherwise an outage shortly before
// a deploy would excuse whatever the deploy breaks.
func (s series) withoutPastOutage() series {
	const pause = 3 * logs.SlotLength
	var worst series
	for bad := s.badSlots(); len(bad) > 0; {
		length := 1
		for length < len(bad) && bad[length].start.Sub(bad[length-1].start) <= pause {
			length++
		}
		hasEnded := s[len(s)-1].start.Sub(bad[length-1].start) >= pause
		if hasEnded && length >= 3 && bad[:length].bad() > max(worst.bad(), surprising) {
			worst = bad[:length]
		}
		bad = bad[length:]
	}
	if worst == nil {
		return s
	}
	return slices.Concat(s.before(worst[0].start), s.since(worst[len(worst)-1].start.Add(logs.SlotLength)))
}

// pods returns those that had something bad, the worst first, and how many had any exposure.
func (s series) pods() (showing []string, exposed int) {
	bad := map[string]float64{}
	for _, p := range s {
		if p.bad > 0 && bad[p.pod] == 0 {
			showing = append(showing, p.pod)
		}
		if p.exposure > 0 {
			bad[p.pod] += p.bad
		}
	}
	slices.Sort(showing)
	slices.SortStableFunc(showing, func(a, b string) int { return int(bad[b] - bad[a]) })
	return showing, len(bad)
}

// withoutWorstPods leaves out a quarter of the pods, and at least one of two.
func (s series) withoutWorstPods() series {
	showing, exposed := s.pods()
	worst := showing[:min(len(showing), (exposed+2)/4)]
	return s.where(func(p point) bool { return !slices.Contains(worst, p.pod) })
}
