//go:build linux

package main

import (
	"fmt"
	"time"
)

// floodScript writes 5,000 lines at the start of each second.
const floodScript = `while :; do seq 5000 | sed 's|.*|INFO GET /orders/& 200 took 3 ms|' & sleep 1; done`

// flood watches old against new, on a rollout in which each side has a pod that logs without rest.
func flood(binary string) {
	defer shell("kubectl -n crowd delete deployment flood --cascade=foreground")
	shell(`k() { kubectl -n crowd "$@"; }
		k create deployment flood --image registry.test/app:v1 -- sh -c "$0" && k rollout status deployment flood &&
		k patch deployment flood -p '{"spec": {"minReadySeconds": 500, "template": {"metadata": {"labels": {"new": "yes"}}}}}' &&
		k wait pods -l new=yes --for=create && k wait pods -l new=yes --for=condition=Ready`, floodScript)
	t := start(binary, "-n", "crowd", "deployment/flood")
	defer t.Stop()
	await(t, t.When("PROGRESSING"))
	must(t.TTY.WriteString("o"))
	await(t, t.When(`rates\s+are\s+estimates`))
	time.Sleep(15 * time.Second)
	early := peakMemory(t)
	cpu := cpuPercentOver(t, *idle)
	fmt.Printf("| Flood of logs: CPU | %.1f %% | | | |\n", cpu)
	fmt.Printf("| Flood of logs: peak memory | %.0f MiB, and %.0f after %s more | | | |\n", early, peakMemory(t), *idle)
}
