//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const chart = "testdata/chart"

// chartValues say what the chart deploys.
type chartValues struct {
	Workloads    map[string]part   `json:"workloads,omitempty"`
	Config       string            `json:"config,omitempty"`
	Checksum     bool              `json:"checksum,omitempty"`
	Hook         string            `json:"hook,omitempty"`
	RollbackHook string            `json:"rollbackHook,omitempty"`
	Labels       map[string]string `json:"labels,omitempty"`
	Claim        bool              `json:"claim,omitempty"`
	Databases    int               `json:"databases,omitempty"`
	CronJob      bool              `json:"cronJob,omitempty"`
}

// A part is one workload of the chart. Extras are the names of further environment variables.
type part struct {
	Kind     string   `json:"kind,omitempty"`
	Release  string   `json:"release,omitempty"`
	Image    string   `json:"image,omitempty"`
	Replicas int      `json:"replicas,omitempty"`
	Extras   []string `json:"extras,omitempty"`
}

func justWeb(web part) chartValues { return chartValues{Workloads: map[string]part{"web": web}} }

func (values chartValues) String() string {
	encoded, _ := json.Marshal(values)
	return string(encoded)
}

// A deployer is a tool that teams deploy with: helm3, helm4, or a kubectl command.
type deployer []string

var deployers = map[string]deployer{
	"helm3":       {"helm3"},
	"helm4":       {"helm4"},
	"client-side": {"kubectl", "apply"},
	"server-side": {"kubectl", "apply", "--server-side"},
	"as-flux":     {"kubectl", "apply", "--server-side", "--force-conflicts", "--field-manager=kustomize-controller"},
}

func (d deployer) isHelm() bool { return strings.HasPrefix(d[0], "helm") }

func (s space) rendered(values chartValues) string {
	s.t.Helper()
	return execute(s.t, values.String(), nil, "helm4", "template", "shop", chart, "-f", "-", "--set", "image="+image).exits(0).stdout
}

func (s space) upgrade(helm string, flags ...string) []string {
	return append([]string{helm, "upgrade", "--install", "shop", chart, "-n", s.name, "-f", "-", "--set", "image=" + image}, flags...)
}

// ships deploys the chart, and does not wait for its pods.
func (s space) ships(d deployer, values chartValues, helmFlags ...string) result {
	s.t.Helper()
	if d.isHelm() {
		return execute(s.t, values.String(), nil, s.upgrade(d[0], helmFlags...)...)
	}
	return execute(s.t, s.rendered(values), nil, append(append([]string{}, d...), "-n", s.name, "-f", "-")...)
}

// pathFor is a PATH on which helm is the deployer's, and on which there is none for kubectl.
func pathFor(t *testing.T, d deployer) []string {
	t.Helper()
	folder := t.TempDir()
	if d.isHelm() {
		program, err := exec.LookPath(d[0])
		if err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(program, filepath.Join(folder, "helm")); err != nil {
			t.Fatal(err)
		}
	}
	return []string{"PATH=" + folder}
}

// rolltopBeside runs rolltop on a machine that has the deployer.
func (s space) rolltopBeside(d deployer, arguments ...string) result {
	s.t.Helper()
	return execute(s.t, "", pathFor(s.t, d), append([]string{binary, "-n", s.name}, arguments...)...)
}

func (s space) fails(target string) {
	s.t.Helper()
	s.rolltop("status", target, "--fail-after", "0s").exits(1)
}

// isExactly requires a workload's template to be what the values give on a cluster where nothing else has happened.
func (s space) isExactly(target string, values chartValues) {
	s.t.Helper()
	const template = "jsonpath={.spec.template}"
	var workload string
	for document := range strings.SplitSeq(s.rendered(values), "\n---") {
		if strings.Contains(document, "\n  name: "+filepath.Base(target)+"\n") {
			workload = document
		}
	}
	want := execute(s.t, workload, nil, "kubectl", "create", "-n", "kube-public", "--dry-run=server", "-o", template, "-f", "-")
	if got := s.kubectl("get", target, "-o", template); got != want.exits(0).stdout {
		s.t.Fatalf("%s has\n%s\nand should have\n%s", target, got, want.stdout)
	}
}
