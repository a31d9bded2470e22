//go:build linux

package main

import (
	"fmt"
	"strings"
)

const anyOfCrowd = `svc-\d+`

func allComplete(count int) string { return fmt.Sprintf(`\b%d complete`, count) }

func k9s(resource, whole string) program {
	command := []string{"k9s", "-n", "crowd", "--splashless", "--logoless", "-c", resource}
	return program{command: command, whole: whole}
}

func listWithTrouble(binary string, healthy int, arguments ...string) program {
	return program{
		command: append([]string{binary, "-n", "crowd"}, arguments...),
		cause:   brokenName + ".*" + brokenBrief, whole: allComplete(healthy),
	}
}

// stuckList opens the list of the whole crowd, in which one rollout is stuck.
func stuckList(binary string) {
	defer breakOne()()
	pods := strings.Count(shell("kubectl -n crowd get pods -o name"), "\n")
	k9sDeployments := measure(k9s("deployments", anyOfCrowd), *runs, 0)
	k9sPods := measure(k9s("pods", fmt.Sprintf(`\[%d,?%03d\]`, pods/1000, pods%1000)), min(*runs, 3), *idle)
	ours := measure(listWithTrouble(binary, *workloads), *runs, *idle)
	row("A stuck rollout's cause in the list", "ms", ours.cause, k9sDeployments.whole, 1.0/10)
	row("Every verdict final", "ms", ours.whole, k9sPods.whole, 1.0/5)
	row("Peak memory", "MiB", ours.peak, k9sPods.peak, 1.0/8)
	row("CPU at rest", "%", ours.idleCPU, k9sPods.idleCPU, 1.0/10)
}
