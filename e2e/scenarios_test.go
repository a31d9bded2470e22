//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/version"

	labfiles "github.com/rolltop/rolltop/e2e/lab"
	"github.com/rolltop/rolltop/internal/fixtures"
	"github.com/rolltop/rolltop/model"
)

// verdictLimit is how long after a scenario is arranged its verdict must be right.
const verdictLimit = 90 * time.Second

// nodeScenariosAtOnce is how many of those that add nodes run side by side. Each node is a kubelet and a containerd.
const nodeScenariosAtOnce = 4

// recordingsFolder has a recording of each scenario, for the unit tests.
const recordingsFolder = "../internal/fixtures/recordings/"

type scenario struct{ labfiles.Scenario }

func allScenarios(t *testing.T) []labfiles.Scenario {
	t.Helper()
	all, err := labfiles.Scenarios()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func (s scenario) cluster() cluster {
	if len(s.Nodes) == 0 {
		return firstLab()
	}
	return secondLab("LAB_NODE_GRACE=30s")
}

func targetOf(t *testing.T, name string) string {
	t.Helper()
	all := allScenarios(t)
	return all[slices.IndexFunc(all, func(s labfiles.Scenario) bool { return s.Name == name })].Target
}

func userConfig(user string) string { return firstLab().userConfig(user) }

// arranged brings a scenario up for as long as the test lasts. Two tests that want the same one take turns.
func arranged(t *testing.T, name string) space {
	t.Helper()
	return arrangedIn(t, name, name)
}

func arrangedIn(t *testing.T, namespace, name string) space {
	t.Helper()
	needsLab(t)
	firstLab().arranges(t, namespace, name)
	return space{t, namespace}
}

func (c cluster) arranges(t *testing.T, namespace, name string) {
	t.Helper()
	script, err := os.ReadFile("lab/scenarios/" + name + ".sh")
	if err != nil {
		t.Fatal(err)
	}
	// A scenario's namespace is named after its file.
	file := writeFile(t, filepath.Join(t.TempDir(), namespace+".sh"), string(script))
	turn, _ := scenarioTurns.LoadOrStore(name, new(sync.Mutex))
	turn.(*sync.Mutex).Lock()
	t.Cleanup(func() {
		defer turn.(*sync.Mutex).Unlock()
		c.run(t, "lab/scenario", "down", file)
	})
	c.run(t, "kubectl", "delete", "namespace", namespace, "--ignore-not-found") // an interrupted run may have left it
	c.run(t, "lab/scenario", "up", file)
}

var scenarioTurns sync.Map

func (s scenario) flags() []string {
	return []string{s.Target, "-n", s.Name, "--kubeconfig", s.cluster().userConfig(s.User)}
}

func needsImages(t *testing.T) {
	t.Helper()
	if !onLab && os.Getenv("E2E_SCENARIOS") == "" {
		t.Skip("needs the lab's images")
	}
}

func describe(state model.State, causes []model.CauseID) string {
	return fmt.Sprint(state, " ", causes)
}

func verdictOf(r result) string {
	r.t.Helper()
	var report struct {
		Rollouts []struct {
			State  model.State
			Causes []struct{ ID model.CauseID }
		}
	}
	if err := json.Unmarshal([]byte(r.stdout), &report); err != nil || len(report.Rollouts) != 1 {
		r.t.Fatalf("not a report of one rollout (%v):\n%s%s", err, r.stdout, r.stderr)
	}
	var causes []model.CauseID
	for _, cause := range report.Rollouts[0].Causes {
		causes = append(causes, cause.ID)
	}
	return describe(report.Rollouts[0].State, causes)
}

// The quick set has the founding cases that leave the cluster alone, and a case for each kind.
var quickScenarios = []string{
	"segfault-first-revision", "ds-crash", "sts-undo-trap", "hostile-text", "pods-forbidden", "controller-disabled",
	"rc-rolling-update-stall",
}

// The unit tests run no bash, so they read a copy of what the scenarios expect.
func TestScenariosAreWhatTheUnitTestsExpect(t *testing.T) {
	const file = recordingsFolder + "expected.yaml"
	var expectations []fixtures.Expectation
	for _, s := range allScenarios(t) {
		expectations = append(expectations, s.Expectation)
	}
	var want strings.Builder
	want.WriteString("# Written from e2e/lab/scenarios by: e2e/run -run TestScenariosAre -record\n")
	encoder := yaml.NewEncoder(&want)
	encoder.SetIndent(2)
	if err := encoder.Encode(expectations); err != nil {
		t.Fatal(err)
	}
	if *rerecord {
		writeFile(t, file, want.String())
	}
	if got, err := os.ReadFile(file); err != nil || string(got) != want.String() {
		t.Errorf("%s differs from the scenarios (%v). Run this test with -record.", file, err)
	}
}

// TestScenarios prints the expected and the actual verdict of every scenario.
func TestScenarios(t *testing.T) {
	needsImages(t)
	var scenarios []scenario
	for _, s := range allScenarios(t) {
		if (onLab || !s.NeedsLab) && (!testing.Short() || slices.Contains(quickScenarios, s.Name)) {
			scenarios = append(scenarios, scenario{s})
		}
	}
	rows := make([]string, len(scenarios))
	t.Cleanup(func() {
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprint(table, "SCENARIO\tEXPECTED\tACTUAL\tCALLED AFTER\tON SCREEN IN\t\n", strings.Join(rows, ""))
		table.Flush()
	})
	check := func(t *testing.T, i int) {
		var seen observation
		defer func() { rows[i] = scenarios[i].row(t, seen) }()
		scenarios[i].check(t, &seen)
	}
	// Go runs the parallel ones after the others, so those that disturb the whole cluster have it to themselves.
	// They mostly wait, so those that add nodes run meanwhile, in the second lab.
	var addingNodes sync.WaitGroup
	defer addingNodes.Wait()
	addingNodes.Go(func() { checkInSecondLab(t, scenarios, check) })
	for i, s := range scenarios {
		if len(s.Nodes) > 0 {
			continue
		}
		t.Run(s.Name, func(t *testing.T) {
			if !s.Alone {
				t.Parallel()
			}
			check(t, i)
		})
	}
}

// checkInSecondLab runs the scenarios that add nodes. It starts that lab only if -run has chosen one of them.
func checkInSecondLab(t *testing.T, scenarios []scenario, check func(t *testing.T, i int)) {
	var (
		all     sync.WaitGroup
		start   sync.Once
		started *cluster
	)
	turns := make(chan struct{}, nodeScenariosAtOnce)
	for i, s := range scenarios {
		if len(s.Nodes) == 0 {
			continue
		}
		turns <- struct{}{}
		all.Go(func() {
			defer func() { <-turns }()
			t.Run(s.Name, func(t *testing.T) {
				start.Do(func() {
					started = new(s.cluster())
					started.startsAfresh(t)
				})
				check(t, i)
			})
		})
	}
	all.Wait()
	if started != nil {
		started.run(t, "lab/lab", "down")
	}
}

func (s scenario) row(t *testing.T, seen observation) string {
	outcome := "ok"
	switch {
	case t.Failed():
		outcome = "FAIL"
	case t.Skipped():
		outcome = "skipped"
	}
	return fmt.Sprintf("%s\t%s\t%s\t%.0fs\t%.1fs\t%s\n", s.Name, describe(s.State, s.Causes), seen.verdict,
		seen.called.Seconds(), seen.drawn.Seconds(), outcome)
}

type observation struct {
	verdict       string
	called, drawn time.Duration
}

func (s scenario) check(t *testing.T, seen *observation) {
	s.needsItsVersion(t)
	s.cluster().arranges(t, s.Name, s.Name)
	began, recording := time.Now(), filepath.Join(t.TempDir(), "recording")
	status := append([]string{"status"}, s.flags()...)
	exitCode := map[model.State]int{
		model.Stuck: 1, model.Degraded: 1, model.Progressing: 3, model.Held: 3, model.Unknown: 4,
	}[s.State]
	eventually(t, verdictLimit, func() (bool, string) {
		os.Remove(recording)
		text := rolltop(t, append(status, "--record", recording)...)
		seen.verdict = verdictOf(rolltop(t, "status", "--replay", recording, "-o", "json"))
		faults := s.Faults(text.stdout + text.stderr)
		return seen.verdict == describe(s.State, s.Causes) && len(faults) == 0 && text.code == exitCode,
			fmt.Sprint(seen.verdict, faults, " exit ", text.code, "\n", text.stdout, text.stderr)
	})
	seen.called = time.Since(began)
	if *rerecord {
		content, _ := os.ReadFile(recording)
		writeFile(t, recordingsFolder+s.Name+".rolltop", string(content))
	}

	began = time.Now()
	u := opens(t, s.flags()...)
	eventually(t, verdictLimit, func() (bool, string) {
		screen := u.View().Text
		faults := s.Faults(screen)
		return len(faults) == 0 && strings.Contains(screen, strings.ToUpper(string(s.State))), fmt.Sprint(faults, "\n", screen)
	})
	seen.drawn = time.Since(began)
	u.quits()
}

func (s scenario) needsItsVersion(t *testing.T) {
	if s.Since == "" {
		return
	}
	var server struct{ GitVersion string }
	if err := json.Unmarshal([]byte(s.cluster().run(t, "kubectl", "get", "--raw", "/version")), &server); err != nil {
		t.Fatal(err)
	}
	if !version.MustParseGeneric(server.GitVersion).AtLeast(version.MustParseGeneric(s.Since)) {
		t.Skipf("needs Kubernetes %s", s.Since)
	}
}

func writeFile(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
