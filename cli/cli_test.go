package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rolltop/rolltop/internal/terminal"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui/screen"
)

// The test binary stands in for rolltop when it is started under this variable.
const role = "ROLLTOP_TEST_ROLE"

func TestMain(m *testing.M) {
	switch os.Getenv(role) {
	case "rolltop":
		os.Exit(Main(os.Args))
	case "":
		os.Exit(m.Run())
	}
	complain(new(globalFlags).play(context.Background(), func(_ context.Context, crashed func(error)) []screen.Options {
		initial := &store.Snapshot{Context: "c", Playback: &store.Playback{}}
		return []screen.Options{{Feed: faultyFeed{crashed: crashed}, ReadOnly: true, Initial: initial}}
	}))
}

// A faultyFeed panics: in the interface's own goroutine, or in one of the feed's.
type faultyFeed struct {
	screen.Feed
	crashed func(error)
}

func (f faultyFeed) Snapshots() <-chan *store.Snapshot {
	if os.Getenv(role) == "interface" {
		panic("a fault")
	}
	go store.CatchPanic(f.crashed, func() { panic("a fault") })
	return nil
}

func self(t *testing.T, as string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), os.Args[0], arguments...)
	command.Env = []string{role + "=" + as, "HOME=" + t.TempDir(), "TERM=xterm-256color", "PATH=" + os.Getenv("PATH")}
	return command
}

func TestTheTerminalIsRestoredAfterAPanic(t *testing.T) {
	for _, where := range []string{"interface", "feed"} {
		screen, err := terminal.Start(self(t, where), 200, 100)
		if err != nil {
			t.Fatal(err)
		}
		if <-screen.Ended; screen.View().Alternate || !screen.Cooked() || !strings.Contains(screen.Raw(), "a fault") {
			t.Errorf("after a panic in the %s: %q", where, screen.Raw())
		}
		screen.Stop()
	}
}

func TestWithNoClusterAndNoKubeconfig(t *testing.T) {
	const stuck = "../internal/fixtures/recordings/crash-bad-env.rolltop"
	for arguments, want := range map[string]string{
		"demo":                                  `(?s)^0 .*DEGRADED.*checkout`,
		"demo all":                              `(?s)^0 .*OOMKilled.*PROGRESSING.*never looked at it.*status reports 3.*SIGSEGV`,
		"demo nope":                             `(?s)^2 .*Choose from bad-release`,
		"":                                      `(?s)^4 .*no kubeconfig found.*rolltop demo`,
		"status web -o json":                    `(?s)^4 .*"state": "unknown".*"id": "unreachable"`,
		"status --replay " + stuck:              `(?s)^1 .*from a recording.*STUCK`,
		"status --replay " + stuck + " sts/web": `^4 .*no such rollout`,
		"replay " + stuck:                       `(?s)^1 .*STUCK`,
		"replay cli.go":                         `^4 .*not a rolltop recording`,
		"status -o yaml":                        `^2 .*choose text, json or markdown`,
		"status pod/web":                        `^2 .*"pod" is not a kind that has rollouts`,
		"status -l a=(":                         `^2 .*not a label selector`,
		"status --timeout 5":                    `^2 .*missing unit`,
		"status a b --revision 2":               `^2 .*one workload`,
		"status -f nowhere.yaml":                `^2 .*cannot read nowhere.yaml`,
		"status --theme pink --replay " + stuck: `^2 .*no theme "pink"`,
		"undo web":                              `^2 .*no terminal to ask on`,
		"undo web --yes --dry-run=flase":        `^2 .*--dry-run`,
		"staus web":                             `(?s)^4 .*For the command, write: rolltop status`,
		"--nope":                                `(?s)^2 .*unknown flag.*--help`,
		"version":                               `^0 rolltop \S+\n$`,
		"options":                               `(?s)^0 .*--as string.*--server`,
		"completion bash":                       `^0 # bash completion`,
	} {
		command := self(t, "rolltop", strings.Fields(arguments)...)
		out, _ := command.CombinedOutput()
		if got := fmt.Sprint(command.ProcessState.ExitCode(), " ", string(out)); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("rolltop %s: %s", arguments, got)
		}
	}
}

func TestTargetsAreSpeltAsForKubectl(t *testing.T) {
	for typed, want := range map[string]string{
		"deploy/web": "[deployment/web] ", "Deployment web api": "[deployment/web deployment/api] ", "deployments.v1.apps/web": "[deployment/web] ",
		"sts/db ds/agent rc/jobs": "[statefulset/db daemonset/agent replicationcontroller/jobs] ", "Web web": "[web] ", "sts": "[] StatefulSet", "deploy/ds": "[deployment/ds] ",
	} {
		if targets, only, err := parseTargets(strings.Fields(typed)); err != nil || fmt.Sprint(targets, " ", only) != want {
			t.Errorf("%s is %v %s, %v", typed, targets, only, err)
		}
	}
}

func TestAReportNeverOverwritesAnother(t *testing.T) {
	t.Chdir(t.TempDir())
	for range 3 {
		if _, err := saveReport("../web", "report"); err != nil {
			t.Fatal(err)
		}
	}
	if saved, _ := filepath.Glob("rolltop-.._web-*.md"); len(saved) != 3 {
		t.Error(saved)
	}
}
