package compare

import (
	"cmp"
	"slices"
	"time"
)

const (
	// A climb takes climbReadings over climbTime to show, and is worth a word if the limit is within climbHorizon.
	climbReadings = 5
	climbTime     = 55 * time.Second
	climbHorizon  = time.Hour
	// startUp is how long a pod's memory grows in any case.
	startUp = 15 * time.Second
	// leastClimb is the share of the limit by which memory must have grown.
	leastClimb = 0.03
)

// A Climb is memory that grows steadily towards its limit.
type Climb struct {
	Container              string
	Memory, Limit, AMinute int64
	// Left is the time until the limit at that pace, in the pod that is nearest.
	Left time.Duration
	// Pods counts those in which it climbs, out of the Sampled.
	Pods, Sampled int
}

// climbOf needs most pods to agree, and to be above what the old ones used: below that, they are still warming up.
func climbOf(oldPods, newPods []*pod, now time.Time) *Climb {
	var climbs []*Climb
	for _, p := range newPods {
		var own []*Climb
		for container := range p.readings {
			if climb := p.climb(container, now); climb != nil && climb.Memory > peakMemory(oldPods, container) {
				own = append(own, climb)
			}
		}
		if len(own) > 0 {
			climbs = append(climbs, slices.MinFunc(own, soonerFirst))
		}
	}
	if 2*len(climbs) <= len(newPods) {
		return nil
	}
	soonest := slices.MinFunc(climbs, soonerFirst)
	soonest.Pods, soonest.Sampled = len(climbs), len(newPods)
	return soonest
}

func soonerFirst(a, b *Climb) int {
	return cmp.Or(cmp.Compare(a.Left, b.Left), cmp.Compare(a.Container, b.Container))
}

func peakMemory(pods []*pod, container string) (peak int64) {
	for _, p := range pods {
		for _, reading := range p.readings[container] {
			peak = max(peak, reading.Memory)
		}
	}
	return peak
}

func (p *pod) climb(container string, now time.Time) *Climb {
	readings := slices.DeleteFunc(slices.Clone(p.readings[container]), func(r Reading) bool {
		return r.Time.Before(p.Started.Add(startUp))
	})
	limit := p.MemoryLimits[container]
	if len(readings) < climbReadings || limit == 0 {
		return nil
	}
	end := len(readings) - 1
	first, middle, last := readings[0], readings[end/2], readings[end]
	pace := growth(first, last)
	grown := last.Time.Sub(first.Time) >= climbTime && float64(last.Memory-first.Memory) >= leastClimb*float64(limit)
	// A cache slows as it fills, and then stops. A heap that is collected falls back.
	steady := growth(middle, last) >= 0.75*growth(first, middle) && growth(first, middle) >= 0.25*pace &&
		growth(readings[end-2], last) >= 0.6*pace && !fallsBack(readings)
	if !grown || !steady || now.Sub(last.Time) > recently {
		return nil
	}
	minutesLeft := float64(max(0, limit-last.Memory)) / pace
	if minutesLeft > climbHorizon.Minutes() {
		return nil
	}
	left := time.Duration(minutesLeft*float64(time.Minute)) - now.Sub(last.Time)
	return &Climb{Container: container, Memory: last.Memory, Limit: limit, AMinute: int64(pace), Left: max(0, left)}
}

// growth is in bytes a minute.
func growth(from, to Reading) float64 {
	return float64(to.Memory-from.Memory) / to.Time.Sub(from.Time).Minutes()
}

func fallsBack(readings []Reading) bool {
	grown := readings[len(readings)-1].Memory - readings[0].Memory
	for i := 1; i < len(readings); i++ {
		if readings[i-1].Memory-readings[i].Memory > grown/4 {
			return true
		}
	}
	return false
}
