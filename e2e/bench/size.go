//go:build linux

package main

import (
	"fmt"
	"path/filepath"
)

// largestCluster has a stand-in repeat the crowd, up to the 150,000 pods that Kubernetes supports.
func largestCluster(binary string) {
	defer breakOne()()
	copies := max(1, 150_000/(*workloads*podsEach))
	server := startStandIn(copies)
	defer server.Close()
	defer server.CloseClientConnections()
	list := listWithTrouble(binary, copies**workloads, "--kubeconfig", kubeconfigFor(server.URL, filepath.Dir(binary)))
	measure(list, 1, 0) // the stand-in makes its pages
	ours, pods := measure(list, 1, 0), copies**workloads*podsEach
	rowWithLimit(fmt.Sprintf("At %d pods: the cause in the list", pods), "ms", ours.cause, 3000)
	rowWithLimit(fmt.Sprintf("At %d pods: peak memory", pods), "MiB", ours.peak, 1.25*1024)
}
