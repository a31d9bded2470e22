//go:build e2e

// These tests drive the built binary against a real cluster. README.md says how to run them.
package e2e

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

var (
	binary     string
	kubeconfig = os.Getenv("E2E_KUBECONFIG")
	onLab      = kubeconfig == ""
	rerecord   = flag.Bool("record", false, "replace the recordings of the scenarios and the demo")
	race       = flag.Bool("race-binary", false, "build rolltop with the race detector")
)

// patience bounds every wait. It is generous because the cluster shares the machine; a test that passes never uses it up.
const patience = 150 * time.Second

// quickly is for a wait whose test is about something else than the watching of new pods.
const quickly = "--settle=0"

func TestMain(m *testing.M) {
	flag.Parse()
	scratch, err := os.MkdirTemp("", "rolltop-e2e")
	if err == nil {
		err = setUp(scratch)
	}
	code := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		code = m.Run()
	}
	os.RemoveAll(scratch)
	os.Exit(code)
}

func setUp(scratch string) error {
	binary = filepath.Join(scratch, "bin", "rolltop")
	if out, err := exec.Command("go", "build", fmt.Sprint("-race=", *race), "-o", binary, "..").CombinedOutput(); err != nil {
		return fmt.Errorf("building: %w\n%s", err, out)
	}
	if onLab {
		up := exec.Command("bash", "-c", `exports=$(lab/lab up) && eval "$exports" && printf '%s\n' "$KUBECONFIG" "$PATH"`)
		up.Stderr = os.Stderr
		out, err := up.Output()
		if err != nil {
			return fmt.Errorf("starting the lab: %w", err)
		}
		var path string
		kubeconfig, path, _ = strings.Cut(strings.TrimSpace(string(out)), "\n")
		os.Setenv("PATH", path)
	}
	// The tester's own settings must not reach the program under test.
	for name, value := range map[string]string{
		"KUBECONFIG": kubeconfig, "XDG_CONFIG_HOME": scratch, "XDG_STATE_HOME": scratch, "KUBECACHEDIR": scratch,
		"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "NO_COLOR": "", "TMUX": "",
	} {
		os.Setenv(name, value)
	}
	return nil
}

func needsLab(t *testing.T) {
	t.Helper()
	if !onLab {
		t.Skip("needs the lab")
	}
}

// full marks a test that is left out of the quick set.
func full(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("not in the quick set")
	}
}

// A result is what a command printed, and how it ended.
type result struct {
	t              *testing.T
	stdout, stderr string
	code           int
}

func execute(t *testing.T, stdin string, environment []string, command ...string) result {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 3*patience)
	defer cancel()
	process := exec.CommandContext(ctx, command[0], command[1:]...)
	var stdout, stderr bytes.Buffer
	process.Stdin, process.Stdout, process.Stderr, process.Env = strings.NewReader(stdin), &stdout, &stderr, append(os.Environ(), environment...)
	process.WaitDelay = time.Second
	if err := process.Run(); process.ProcessState == nil {
		t.Fatalf("%q: %v", command, err)
	}
	return result{t, stdout.String(), stderr.String(), process.ProcessState.ExitCode()}
}

func run(t *testing.T, command ...string) string {
	t.Helper()
	return execute(t, "", nil, command...).exits(0).stdout
}

func rolltop(t *testing.T, arguments ...string) result {
	t.Helper()
	return execute(t, "", nil, append([]string{binary}, arguments...)...)
}

func (r result) exits(code int) result {
	r.t.Helper()
	if r.code != code {
		r.t.Fatalf("exit code %d, want %d\n%s%s", r.code, code, r.stdout, r.stderr)
	}
	return r
}

func (r result) says(patterns ...string) result {
	r.t.Helper()
	for _, pattern := range patterns {
		if !matches(pattern, r.stdout+r.stderr) {
			r.t.Fatalf("no /%s/ in:\n%s%s", pattern, r.stdout, r.stderr)
		}
	}
	return r
}

// matches reads text as a person does, across wrapped lines and the edges of boxes.
func matches(pattern, text string) bool {
	return regexp.MustCompile(pattern).MatchString(strings.Join(strings.Fields(strings.ReplaceAll(text, "│", " ")), " "))
}

// eventually waits for a condition, which says what it saw for when it never holds.
func eventually(t *testing.T, limit time.Duration, condition func() (holds bool, saw string)) {
	t.Helper()
	for deadline, pause := time.Now().Add(limit), 10*time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		asked := time.Now()
		holds, saw := condition()
		if holds {
			return
		}
		if asked.After(deadline) {
			t.Fatalf("not within %s: %s", limit, saw)
		}
		// A cheap condition is asked often, and a costly one does not hog the machine.
		time.Sleep(min(pause, 20*time.Millisecond+10*time.Since(asked)))
	}
}
