//go:build linux

package main

import (
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	// brokenName comes last in the server's lists.
	brokenName = "zone-broken"
	// The list words a cause more briefly than status does.
	brokenCause, brokenBrief = "exit code 1", "exit 1"
	// roundTrip is the delay of a link to another continent.
	roundTrip = 150 * time.Millisecond
	// timesKubectl is the target for a status.
	timesKubectl = 1.5
)

// breakOne adds a Deployment with a Service on the real node, whose new pod crashes.
func breakOne() (remove func()) {
	shell(`k() { kubectl -n crowd "$@"; }
		k create deployment "$0" --image registry.test/app:v1 && k rollout status deployment "$0" &&
		k expose deployment "$0" --port 8080 &&
		k patch deployment "$0" -p '{"spec": {"minReadySeconds": 5, "template": {"spec": {"containers": [
			{"name": "app", "command": ["sh", "-c", "echo fatal; exit 1"]}]}}}}' &&
		until k get pods -l app="$0" | grep -q ' [2-9] ('; do sleep 1; done`, brokenName)
	return func() { shell(`kubectl -n crowd delete deployment,service "$0" --cascade=foreground`, brokenName) }
}

// oneRollout compares the status of one stuck rollout among the crowd.
func oneRollout(binary string) {
	defer breakOne()()
	target, folder := "deployment/"+brokenName, filepath.Dir(binary)
	status := []string{binary, "status", "-n", "crowd", target}
	peer := []string{"kubectl", "rollout", "status", "--watch=false", "-n", "crowd", target}
	ours, theirs := timeInTurn(status, peer)
	row("One rollout, with its cause", "ms", median(ours), median(theirs), timesKubectl)

	link := startSlowLink(strings.TrimPrefix(labConfig().Host, "https://"), roundTrip/2)
	defer link.Close()
	farAway := "--kubeconfig=" + kubeconfigFor("https://"+link.Addr().String(), folder)
	ours, theirs = timeInTurn(append(status, farAway), append(peer, farAway))
	row(fmt.Sprintf("One rollout, with %s of delay", roundTrip), "ms", median(ours), median(theirs), timesKubectl)
}

// timeInTurn alternates the two, so that a slow moment of the machine falls on both. Times are in milliseconds.
func timeInTurn(status, peer []string) (ours, theirs []float64) {
	for range 3 * *runs {
		ours = append(ours, timeOf(status, brokenCause))
		theirs = append(theirs, timeOf(peer, "Waiting"))
	}
	return ours, theirs
}

// timeOf runs a command that must print something.
func timeOf(command []string, prints string) float64 {
	began := time.Now()
	out, _ := exec.Command(command[0], command[1:]...).CombinedOutput() // stuck is exit code 1
	took := time.Since(began)
	if !strings.Contains(string(out), prints) {
		log.Panicf("%s printed: %s", command[0], out)
	}
	return milliseconds(took)
}
