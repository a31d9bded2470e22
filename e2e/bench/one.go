//go:build linux

package main

import (
	"fmt"
	"log"
	"os"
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
	row("One rollout, with its cause", "ms", median(ours.times), median(theirs.times), 1)
	theirsPeak := median(theirs.peaks)
	row("Peak memory, one rollout", "MiB", median(ours.peaks), theirsPeak, 1.5)

	t := start(binary, "-n", "crowd", target)
	await(t, t.When("STUCK"))
	time.Sleep(5 * time.Second)
	row("The same, on screen", "MiB", peakMemory(t), theirsPeak, 1.5)
	t.Stop()

	link := startSlowLink(strings.TrimPrefix(labConfig().Host, "https://"), roundTrip/2)
	defer link.Close()
	farAway := "--kubeconfig=" + kubeconfigFor("https://"+link.Addr().String(), folder)
	ours, theirs = timeInTurn(append(status, farAway), append(peer, farAway))
	row(fmt.Sprintf("One rollout, with %s of delay", roundTrip), "ms", median(ours.times), median(theirs.times), 1)

	requests := filepath.Join(folder, "requests")
	for range *runs {
		ours.run(brokenCause, append(status, "--log-file", requests))
	}
	count := strings.Count(string(must(os.ReadFile(requests))), "msg=request")
	fmt.Printf("| Requests for that status | %.1f | | | |\n", float64(count)/float64(*runs))
}

// costs are those of each run of a command, in milliseconds and MiB.
type costs struct{ times, peaks []float64 }

// timeInTurn alternates the two, so that a slow spell of the machine falls on both.
func timeInTurn(status, peer []string) (ours, theirs costs) {
	for range 3 * *runs {
		ours.run(brokenCause, status)
		theirs.run("Waiting", peer)
	}
	return ours, theirs
}

// run adds the costs of a command that must print something.
func (c *costs) run(prints string, command []string) {
	// A child's own figure for its peak includes its parent's size at the fork, so a small program starts it.
	timed, began := exec.Command("time", append([]string{"-f", "peak %M"}, command...)...), time.Now()
	out, _ := timed.CombinedOutput() // stuck is exit code 1
	c.times = append(c.times, milliseconds(time.Since(began)))
	var kibibytes float64
	_, err := fmt.Sscanf(string(out[max(0, strings.LastIndex(string(out), "peak ")):]), "peak %f", &kibibytes)
	if err != nil || !strings.Contains(string(out), prints) {
		log.Panicf("%s printed: %s", command[0], out)
	}
	c.peaks = append(c.peaks, kibibytes/1024)
}
