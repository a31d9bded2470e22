//go:build linux

// Bench fills a lab of its own with a crowd, runs rolltop, k9s and kubectl against it in turn, and prints the ratios.
// docs/reference/figures.md gives the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

var (
	workloads = flag.Int("workloads", 1000, "Deployments of ten pods each; the targets are for 1,000, and a crowd only grows")
	runs      = flag.Int("runs", 5, "runs of each start-up measurement, of which the median counts")
	idle      = flag.Duration("idle", time.Minute, "how long idle use is watched; ages turn over once a minute")
	settle    = flag.Duration("settle", time.Minute, "a pause after filling, until ages no longer count seconds")
)

const podsEach = 10

// parts can be named as arguments. Without any, all are run.
var parts = map[string]func(binary string){
	"stuck": stuckList, "one": oneRollout, "flood": flood, "size": largestCluster, "storm": storm,
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	chosen := flag.Args()
	if len(chosen) == 0 {
		chosen = []string{"stuck", "one", "flood", "size", "storm"}
	}
	for _, name := range chosen {
		if parts[name] == nil {
			log.Fatalf("there is no part %q: choose from %s", name, slices.Sorted(maps.Keys(parts)))
		}
	}
	if _, err := exec.LookPath("k9s"); err != nil {
		log.Fatalf("%v: docs/reference/figures.md says where to get it", err)
	}
	scratch := must(os.MkdirTemp("", "rolltop-bench"))
	defer os.RemoveAll(scratch)
	binary := prepare(scratch)
	fmt.Printf("%d pods in %d Deployments\n\n", *workloads*podsEach, *workloads)
	fmt.Println("| | rolltop | peer | ratio | target |\n| --- | --- | --- | --- | --- |")
	for _, name := range chosen {
		parts[name](binary)
	}
}

// row prints a figure beside a peer's. target is the most that the first may be, as a multiple of the second.
func row(name, unit string, ours, theirs, target float64) {
	fmt.Printf("| %s | %s %s | %s %[3]s | %[5]s | %s %s |\n", name, figure(ours), unit, figure(theirs),
		ratio(ours/theirs), ratio(target), outcome(ours <= theirs*target))
}

// rowWithLimit prints a figure whose target needs no peer.
func rowWithLimit(name, unit string, ours, limit float64) {
	fmt.Printf("| %s | %s %s | | | %s %[3]s %[5]s |\n", name, figure(ours), unit, figure(limit), outcome(ours <= limit))
}

func ratio(x float64) string {
	if x > 0 && x < 0.5 {
		return fmt.Sprintf("1/%.3g", 1/x)
	}
	return fmt.Sprintf("%.2g", x)
}

func outcome(holds bool) string {
	if holds {
		return "holds"
	}
	return "MISSED"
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
	shell(`e2e/lab/crowd up "$0" "$1"`, fmt.Sprint(*workloads), fmt.Sprint(podsEach))
	time.Sleep(*settle)
	return binary
}

func labConfig() *rest.Config {
	return must(clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG")))
}

// kubeconfigFor writes a kubeconfig like the lab's, for a server at another address.
func kubeconfigFor(server, folder string) (file string) {
	config := must(clientcmd.LoadFromFile(os.Getenv("KUBECONFIG")))
	check(clientcmd.ResolveLocalPaths(config))
	for _, cluster := range config.Clusters {
		cluster.Server = server
	}
	file = filepath.Join(folder, "kubeconfig")
	check(clientcmd.WriteToFile(*config, file))
	return file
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
