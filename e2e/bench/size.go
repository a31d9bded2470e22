//go:build linux

package main

import (
	"fmt"
	"path/filepath"
)

// largestCluster has a stand-in repeat the crowd, up to the 150,000 pods that Kubernetes supports.
func largestCluster(binary string) {
	defer breakOne()()
	for _, pods := range []int{10_000, 50_000, 150_000} {
		copies := max(1, pods/(*workloads*podsEach))
		server := startStandIn(copies)
		list := listWithTrouble(binary, copies**workloads, "--kubeconfig", kubeconfigFor(server.URL, filepath.Dir(binary)))
		measure(list, 1, 0) // the stand-in makes its pages
		ours := measure(list, 1, 0)
		fmt.Printf("| Stand-in with %d pods | cause in %.0f ms, every verdict in %.0f ms, %.0f MiB | | | 3 s, 1 GiB |\n",
			copies**workloads*podsEach, ours.cause, ours.whole, ours.peak)
		server.CloseClientConnections()
		server.Close()
	}
}
