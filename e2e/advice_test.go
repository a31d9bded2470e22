//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// advised waits until a workload is stuck, and returns the commands that are then suggested: NEXT's, and the cause's.
func (s space) advised(target string) []string {
	s.t.Helper()
	r := s.rolltop("status", target, "--fail-after", "0s", "-o", "json").exits(1)
	var report struct {
		Rollouts []struct {
			NextCommand string
			Causes      []struct{ Commands []string }
		}
	}
	if err := json.Unmarshal([]byte(r.stdout), &report); err != nil {
		s.t.Fatal(err)
	}
	return append([]string{report.Rollouts[0].NextCommand}, report.Rollouts[0].Causes[0].Commands...)
}

// pastes runs a suggested command in a shell.
func (s space) pastes(command string) {
	s.t.Helper()
	const killed = 137
	r := execute(s.t, "", []string{"PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH")}, "sh", "-c", command)
	// A command that stops a container runs inside it, and may be killed with it.
	diedWithItsContainer := strings.HasPrefix(command, "kubectl exec") && r.code == killed
	if !diedWithItsContainer {
		r.exits(0)
	}
}

func TestAdviceWorksWhenItIsPasted(t *testing.T) {
	for scenario, begins := range map[string]string{
		"recreate-old-pod-lingers":  "kubectl exec",
		"undone-to-another-bad-one": "rolltop undo",
		"bad-then-restart":          "rolltop undo",
		"sts-undone-by-hand":        "rolltop undo",
	} {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			full(t)
			s, target := arranged(t, scenario), targetOf(t, scenario)
			for _, command := range s.advised(target) {
				if strings.HasPrefix(command, begins) {
					command = strings.Replace(command, "rolltop undo", "rolltop undo --yes", 1)
					s.pastes(command)
				}
			}
			s.rolltop("status", target, "--timeout", "2m").exits(0)
		})
	}
}

func TestAnUndoUnderOnDeleteCanRemoveTheBrokenPod(t *testing.T) {
	t.Parallel()
	full(t)
	s := newSpace(t)
	agent := s.deploys("DaemonSet", "agent", 1)
	s.kubectl("patch", agent, "-p", `{"spec": {"updateStrategy": {"type": "OnDelete", "rollingUpdate": null}}}`)
	s.releases(agent, "bad")
	s.observed(agent)
	s.kubectl("delete", "pods", "--all")
	s.advised(agent)
	s.rolltop("undo", agent, "--yes", "--delete-blocking-pod", "--wait", quickly).exits(0).says("delete pod agent-.*: applied", "COMPLETE")
}
