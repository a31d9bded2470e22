//go:build linux

package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
	"time"
)

// storm restarts a hundred workloads, and meanwhile measures output, keys and changes.
func storm(binary string) {
	t := start(binary, "-n", "crowd")
	defer t.Stop()
	await(t, t.When(allComplete(*workloads)))
	shell("e2e/lab/crowd churn 100 >/dev/null 2>&1 &")
	await(t, t.When(`\d\d progressing`))
	var rates, keys []float64
	for range 8 {
		written := t.View().Bytes
		time.Sleep(time.Second)
		rates = append(rates, float64(t.View().Bytes-written)/1000)
	}
	for i := range 30 {
		shown, pressed := t.When([]string{"Help", "ROLLOUT"}[i%2]), time.Now()
		must(t.TTY.WriteString("?"))
		keys = append(keys, milliseconds(await(t, shown).Sub(pressed)))
		time.Sleep(100 * time.Millisecond)
	}
	must(t.TTY.WriteString("/mark\r"))
	took := changes(t, 7)
	if !strings.Contains(t.View().Text, "progressing") {
		log.Print("the storm ended before the last change was timed")
	}
	fmt.Printf("| Storm: output | %.1f KB/s, at worst %.1f | | | 10 KB/s |\n", median(rates), slices.Max(rates))
	fmt.Printf("| Storm: key to screen | %.0f ms, at worst %.0f | | | 50 ms |\n", median(keys), slices.Max(keys))
	fmt.Printf("| Storm: change to screen | %.0f ms, at worst %.0f | | | 100 ms |\n", median(took), slices.Max(took))
	fmt.Printf("| Storm: peak memory | %.0f MiB | | | |\n", peakMemory(t))
}
