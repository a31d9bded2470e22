//go:build linux

package main

import (
	"cmp"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"k8s.io/client-go/rest"

	"github.com/rolltop/rolltop/internal/terminal"
)

// A program is a command, and what its screen shows once it has the list, a stuck rollout's cause, and everything.
type program struct {
	command            []string
	list, cause, whole string
}

// figures has times in milliseconds, memory in MiB and CPU in percent of a core.
type figures struct{ paint, list, cause, whole, change, peak, idleCPU, idleBytes float64 }

func start(command ...string) *terminal.Terminal {
	return must(terminal.Start(exec.Command(command[0], command[1:]...), 120, 40))
}

func await(t *terminal.Terminal, when <-chan time.Time) time.Time {
	select {
	case at := <-when:
		return at
	case <-time.After(3 * time.Minute):
		log.Panicf("timed out on:\n%s", t.View().Text)
		return time.Time{}
	}
}

// measure starts a program several times. The last run is watched at rest for as long as idle says, and then changed.
func measure(p program, runs int, idle time.Duration) (f figures) {
	var paint, list, cause, whole, peak []float64
	for run := range runs {
		t := start(p.command...)
		painted, listed, told, done := t.When(`\S`), t.When(p.list), t.When(cmp.Or(p.cause, p.list)), t.When(p.whole)
		took := func(when <-chan time.Time) float64 { return milliseconds(await(t, when).Sub(t.Started)) }
		paint, list = append(paint, took(painted)), append(list, took(listed))
		cause, whole = append(cause, took(told)), append(whole, took(done))
		time.Sleep(time.Duration(2+*workloads/250) * time.Second) // for what is read last, such as events
		if idle > 0 && run == runs-1 {
			f.idleCPU, f.idleBytes = useOver(t, idle)
			f.change = median(changes(t, 7))
		}
		peak = append(peak, peakMemory(t))
		t.Stop()
	}
	f.paint, f.list, f.cause, f.whole, f.peak = median(paint), median(list), median(cause), median(whole), slices.Max(peak)
	return f
}

func useOver(t *terminal.Terminal, span time.Duration) (cpuPercent, bytesPerSecond float64) {
	cpu, written := cpuTime(t), t.View().Bytes
	time.Sleep(span)
	return 100 * (cpuTime(t) - cpu).Seconds() / span.Seconds(), float64(t.View().Bytes-written) / span.Seconds()
}

// cpuTime reads the process's CPU clock. The figures in /proc come in 10 ms ticks, too coarse for an idle program.
func cpuTime(t *terminal.Terminal) time.Duration {
	var used unix.Timespec
	check(unix.ClockGettime(int32(^t.Process.Process.Pid<<3|2), &used))
	return time.Duration(used.Nano())
}

func peakMemory(t *terminal.Terminal) (mebibytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", t.Process.Process.Pid)) // it may have ended
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(figure, &mebibytes)
	return mebibytes / 1024
}

// changes creates Deployments, and times each from the API server's reply until it is on the screen.
func changes(t *terminal.Terminal, samples int) (took []float64) {
	config := labConfig()
	client := must(rest.HTTPClientFor(config))
	defer shell("kubectl -n crowd delete deployments -l bench=mark")
	for range samples {
		time.Sleep(rand.N(2 * time.Second)) // so as not to fall in step with a program that polls
		name := fmt.Sprint("mark-", 1000+rand.N(9000))
		shown := t.When(name)
		response, err := client.Post(config.Host+"/apis/apps/v1/namespaces/crowd/deployments", "application/yaml", strings.NewReader(fmt.Sprintf(
			`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, labels: {bench: mark}}, spec: {replicas: 0, selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app, image: none}]}}}}`, name)))
		check(err)
		replied := time.Now()
		if response.Body.Close(); response.StatusCode != http.StatusCreated {
			log.Panic(response.Status)
		}
		took = append(took, milliseconds(await(t, shown).Sub(replied)))
	}
	return took
}
