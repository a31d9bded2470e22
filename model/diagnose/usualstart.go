package diagnose

import (
	"slices"
	"time"
)

// usualStart is the median of the times that the rollout's pods took to become ready, or zero.
var usualStart = PerPass(func(f *facts) time.Duration {
	const (
		longestStart = 10 * time.Minute // a longer time is more likely a later loss of readiness
		enough       = 15
	)
	times := make([]time.Duration, 0, enough)
	for _, pod := range f.pods {
		if took := pod.ReadyChanged.Sub(pod.Created); !pod.Troubled() && took < longestStart && len(times) < enough {
			times = append(times, took)
		}
	}
	if len(times) == 0 {
		return 0
	}
	slices.Sort(times)
	return times[len(times)/2]
})
