//go:build e2e

package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// A cluster is one of the two labs. The first is the one that every test uses. The second is for those that add
// nodes or change the version, which the others would notice.
type cluster struct {
	kubeconfig string
	// environment points the lab's scripts and kubectl at it.
	environment []string
}

func firstLab() cluster { return cluster{kubeconfig: kubeconfig} }

func secondLab(settings ...string) cluster {
	first, _ := strconv.Atoi(strings.TrimPrefix(filepath.Base(filepath.Dir(kubeconfig)), "run-"))
	port := cmp.Or(os.Getenv("LAB_SECOND_PORT"), strconv.Itoa(first+1000))
	config := filepath.Join(filepath.Dir(filepath.Dir(kubeconfig)), "run-"+port, "admin.kubeconfig")
	return cluster{config, append([]string{"LAB_PORT=" + port, "KUBECONFIG=" + config}, settings...)}
}

func (c cluster) run(t *testing.T, command ...string) string {
	t.Helper()
	return execute(t, "", c.environment, command...).exits(0).stdout
}

// startsAfresh ends whatever an interrupted run has left, first.
func (c cluster) startsAfresh(t *testing.T) {
	t.Helper()
	c.run(t, "lab/lab", "down")
	c.run(t, "lab/lab", "up")
}

func (c cluster) userConfig(user string) string {
	return filepath.Join(filepath.Dir(c.kubeconfig), user+".kubeconfig")
}
