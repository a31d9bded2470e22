//go:build linux

package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/rolltop/rolltop/e2e/terminal"
)

// A program is a command, and what its screen shows once it has the list and once it has everything.
type program struct {
	command     []string
	list, whole string
}

type figures struct{ paint, list, whole, change, peak, idleCPU, idleBytes float64 }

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

func measure(p program, runs int, lingers bool) (f figures) {
	var paint, list, whole, peak []float64
	for run := range runs {
		t := start(p.command...)
		began := t.Started
		painted, listed, done := t.When(`\S`), t.When(p.list), t.When(p.whole)
		paint, list = append(paint, milliseconds(await(t, painted).Sub(began))), append(list, milliseconds(await(t, listed).Sub(began)))
		whole = append(whole, milliseconds(await(t, done).Sub(began)))
		time.Sleep(time.Duration(2+*workloads/250) * time.Second) // for what is read last, such as events
		if lingers && run == runs-1 {
			cpu, written := cpuTime(t), t.View().Bytes
			time.Sleep(*idle)
			f.idleCPU, f.idleBytes = 100*(cpuTime(t)-cpu).Seconds()/idle.Seconds(), float64(t.View().Bytes-written)/idle.Seconds()
			f.change = median(changes(t, 7))
		}
		peak = append(peak, peakMemory(t.Process.Process.Pid))
		t.Stop()
	}
	f.paint, f.list, f.whole, f.peak = median(paint), median(list), median(whole), slices.Max(peak)
	return f
}

// cpuTime reads the process's CPU clock. The figures in /proc come in 10 ms ticks, too coarse for an idle program.
func cpuTime(t *terminal.Terminal) time.Duration {
	var used unix.Timespec
	check(unix.ClockGettime(int32(^t.Process.Process.Pid<<3|2), &used))
	return time.Duration(used.Nano())
}

func peakMemory(pid int) (mebibytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // it may have ended
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(figure, &mebibytes)
	return mebibytes / 1024
}

// changes creates Deployments, and times each from the API server's reply until it is on the screen.
func changes(t *terminal.Terminal, samples int) (took []float64) {
	config := must(clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG")))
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

// oneRollout compares the status of a Deployment whose new pod fails, on the real node, among the crowd.
func oneRollout(binary string) {
	defer shell("kubectl -n crowd delete deployment broken --cascade=foreground")
	shell(`kubectl -n crowd create deployment broken --image registry.test/app:v1 && kubectl -n crowd rollout status deployment/broken &&
		kubectl -n crowd patch deployment broken -p '{"spec": {"minReadySeconds": 5, "template": {"spec": {"containers": [{"name": "app", "command": ["sh", "-c", "echo fatal; exit 1"]}]}}}}' &&
		kubectl -n crowd wait pods -l app=broken --for=create && until kubectl -n crowd get pods -l app=broken | grep -q ' [2-9] ('; do sleep 1; done`)
	timed := func(says string, command ...string) (float64, float64) {
		var took, peak []float64
		for range 3 * *runs {
			// A child's own figure for its peak includes its parent's size at the fork, so a small program starts it.
			began := time.Now()
			out, _ := exec.Command("time", append([]string{"-f", "peak %M"}, command...)...).CombinedOutput() // stuck is exit code 1
			took = append(took, milliseconds(time.Since(began)))
			var kibibytes float64
			if _, err := fmt.Sscanf(string(out[max(0, strings.LastIndex(string(out), "peak ")):]), "peak %f", &kibibytes); err != nil || !strings.Contains(string(out), says) {
				log.Panicf("%s printed: %s", command[0], out)
			}
			peak = append(peak, kibibytes/1024)
		}
		return median(took), median(peak)
	}
	ours, oursPeak := timed("exit code 1", binary, "status", "-n", "crowd", "deployment/broken")
	theirs, theirsPeak := timed("Waiting", "kubectl", "rollout", "status", "--watch=false", "-n", "crowd", "deployment/broken")
	row("One rollout, with its cause", "ms", ours, theirs, 1)
	row("Peak memory, one rollout", "MiB", oursPeak, theirsPeak, 1.5)
	t := start(binary, "-n", "crowd", "deployment/broken")
	await(t, t.When("STUCK"))
	time.Sleep(5 * time.Second)
	row("The same, on screen", "MiB", peakMemory(t.Process.Process.Pid), theirsPeak, 1.5)
	t.Stop()

	requests := filepath.Join(filepath.Dir(binary), "requests")
	timed("exit code 1", binary, "status", "-n", "crowd", "deployment/broken", "--log-file", requests)
	fmt.Printf("| Requests for that status | %.1f | | | |\n", float64(strings.Count(string(must(os.ReadFile(requests))), "msg=request"))/float64(3**runs))
}

// storm restarts a hundred workloads, and meanwhile measures output, keys and changes.
func storm(binary string) {
	whole := fmt.Sprintf(`\b%d complete`, *workloads)
	t := start(binary, "-n", "crowd")
	defer t.Stop()
	await(t, t.When(whole))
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
	await(t, t.When(whole))
	fmt.Printf("| Storm: peak memory | %.0f MiB | | | |\n", peakMemory(t.Process.Process.Pid))
}
