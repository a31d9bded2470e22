//go:build linux

// Bench fills a lab of its own with a crowd, runs rolltop, k9s and kubectl against it in turn, and prints the ratios.
// docs/performance.md gives the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var (
	workloads = flag.Int("workloads", 100, "Deployments of ten pods each; a crowd only grows")
	runs      = flag.Int("runs", 5, "runs of each start-up measurement, of which the median counts")
	idle      = flag.Duration("idle", time.Minute, "how long idle use is watched; ages turn over once a minute")
	settle    = flag.Duration("settle", time.Minute, "a pause after filling, until ages no longer count seconds")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	for _, tool := range []string{"k9s", "time"} {
		if _, err := exec.LookPath(tool); err != nil {
			log.Fatalf("%v: docs/performance.md says where to get it", err)
		}
	}
	scratch := must(os.MkdirTemp("", "rolltop-bench"))
	defer os.RemoveAll(scratch)
	binary := prepare(scratch)
	pods := *workloads * 10

	ours := measure(program{[]string{binary, "-n", "crowd"}, `svc-\d+`, fmt.Sprintf(`\b%d complete`, *workloads)}, *runs, true)
	k9s := []string{"k9s", "-n", "crowd", "--splashless", "--logoless", "-c"}
	allPods := strings.Replace(fmt.Sprintf(`\[%d,%03d\]`, pods/1000, pods%1000), ",", ",?", 1)
	k9sList := measure(program{append(k9s, "deployments"), `svc-\d+`, `svc-\d+`}, *runs, true)
	k9sPods := measure(program{append(k9s, "pods"), `svc-\d+`, allPods}, min(*runs, 3), false)
	fmt.Printf("%d pods in %d Deployments\n\n| | rolltop | peer | ratio | target |\n| --- | --- | --- | --- | --- |\n", pods, *workloads)
	bySize := func(small, large float64) float64 {
		if pods >= 10_000 {
			return large
		}
		return small
	}
	row("First paint", "ms", ours.paint, k9sList.paint, 5)
	row("List on screen", "ms", ours.list, k9sList.list, 5)
	row("Every verdict final", "ms", ours.whole, k9sPods.whole, bySize(4, 7))
	row("Change to screen", "ms", ours.change, k9sList.change, 20)
	row("Peak memory, namespace", "MiB", ours.peak, k9sPods.peak, bySize(4, 8))
	row("Idle CPU", "%", ours.idleCPU, k9sList.idleCPU, bySize(10, 50))
	row("Idle output", "B/s", ours.idleBytes, k9sList.idleBytes, 1)
	oneRollout(binary)
	fmt.Printf("| Binary, stripped | %.1f MB | | | 25 MB |\n", float64(must(os.Stat(binary)).Size())/1e6)
	storm(binary)
}

func row(name, unit string, ours, theirs, target float64) {
	ratio, verdict := "0", "holds"
	if ours > 0 {
		ratio = fmt.Sprintf("1/%.1f", theirs/ours)
	}
	if ours*target > theirs {
		verdict = "MISSED"
	}
	fmt.Printf("| %s | %s %s | %s %[3]s | %[5]s | 1/%g %s |\n", name, figure(ours), unit, figure(theirs), ratio, target, verdict)
}

func figure(x float64) string {
	if x < 10 {
		return fmt.Sprintf("%.2g", x)
	}
	return fmt.Sprintf("%.0f", x)
}

// prepare builds rolltop as a release does, and fills the lab.
func prepare(scratch string) (binary string) {
	binary = filepath.Join(scratch, "rolltop")
	shell(`CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o "$0" .`, binary)
	if os.Getenv("LAB_PORT") == "" {
		os.Setenv("LAB_PORT", "16450")
	}
	kubeconfig, path, _ := strings.Cut(shell(`exports=$(e2e/lab/lab up) && eval "$exports" && printf '%s\n%s' "$KUBECONFIG" "$PATH"`), "\n")
	for name, value := range map[string]string{
		"KUBECONFIG": kubeconfig, "PATH": path, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8",
		"K9S_CONFIG_DIR": scratch, "K9S_LOGS_DIR": scratch, "XDG_CONFIG_HOME": scratch, "XDG_STATE_HOME": scratch, "XDG_DATA_HOME": scratch,
	} {
		os.Setenv(name, value)
	}
	check(os.WriteFile(filepath.Join(scratch, "config.yaml"), []byte("k9s:\n  skipLatestRevCheck: true\n"), 0o600))
	shell(`e2e/lab/crowd up "$0" 10`, fmt.Sprint(*workloads))
	time.Sleep(*settle)
	return binary
}

func shell(script string, arguments ...string) string {
	command := exec.Command("bash", append([]string{"-c", script}, arguments...)...)
	command.Stderr = os.Stderr
	return string(must(command.Output()))
}

func median(samples []float64) float64 {
	if len(samples) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

func milliseconds(d time.Duration) float64 { return max(0, d.Seconds()*1000) }

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
