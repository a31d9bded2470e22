//go:build linux

package main

import (
	"log"
	"slices"
	"strings"
	"time"
)

// storm restarts a hundred workloads, and meanwhile measures the slowest of 30 keys.
func storm(binary string) {
	t := start(binary, "-n", "crowd")
	defer t.Stop()
	await(t, t.When(allComplete(*workloads)))
	shell("e2e/lab/crowd churn 100 >/dev/null 2>&1 &")
	await(t, t.When(`\d\d progressing`))
	var keys []float64
	for i := range 30 {
		shown, pressed := t.When([]string{"Help", "ROLLOUT"}[i%2]), time.Now()
		must(t.TTY.WriteString("?"))
		keys = append(keys, milliseconds(await(t, shown).Sub(pressed)))
		time.Sleep(100 * time.Millisecond)
	}
	if !strings.Contains(t.View().Text, "progressing") {
		log.Print("the storm ended before the last key was timed")
	}
	rowWithLimit("Key to screen while 100 workloads restart", "ms", slices.Max(keys), 50)
}
