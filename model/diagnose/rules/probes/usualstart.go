package probes

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/diagnose"
)

// UsualStart is the median of the times that the rollout's pods took to become ready, or zero.
var UsualStart = diagnose.PerPass(func(pass *diagnose.Pass) time.Duration {
	const (
		longestStart = 10 * time.Minute // a longer time is more likely a later loss of readiness
		enough       = 15
	)
	times := make([]time.Duration, 0, enough)
	for _, pod := range pass.AllPods {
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
