package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

// helmCommand returns the user's helm, set to reach the same cluster as the same user, or says why it cannot be.
func (c *Client) helmCommand(arguments ...string) (*exec.Cmd, error) {
	program, err := exec.LookPath("helm")
	if err != nil {
		return nil, errors.New("helm is not on the PATH")
	}
	given := c.config.flags.overrides
	others := given
	others.CurrentContext, others.Context.Namespace, others.Timeout = "", "", ""
	others.AuthInfo.Impersonate, others.AuthInfo.ImpersonateGroups, others.AuthInfo.Token = "", nil, ""
	// Inside a pod there is no context, and Helm finds the service account as rolltop does.
	inPod := c.config.Context == store.NoContext
	if hasOverrides(others) || inPod && given.AuthInfo.Impersonate+given.AuthInfo.Token != "" {
		return nil, errors.New("helm cannot be given the connection flags that you passed")
	}
	command := exec.Command(program, arguments...)
	if !inPod {
		command.Args = append(command.Args, "--kube-context="+c.config.Context)
	}
	if path := c.config.flags.rules.ExplicitPath; path != "" {
		command.Args = append(command.Args, "--kubeconfig="+path)
	}
	if user := given.AuthInfo.Impersonate; user != "" {
		command.Args = append(command.Args, "--kube-as-user="+user)
	}
	for _, group := range given.AuthInfo.ImpersonateGroups {
		command.Args = append(command.Args, "--kube-as-group="+group)
	}
	// Helm's own variables could send it to another cluster, or have it print manifests.
	redirects := func(variable string) bool { return strings.HasPrefix(variable, "HELM_KUBE") }
	command.Env = slices.DeleteFunc(os.Environ(), redirects)
	command.Env = append(command.Env, "HELM_DRIVER=secret", "HELM_DEBUG=false", "HELM_KUBETOKEN="+given.AuthInfo.Token)
	return command, nil
}

func hasOverrides(overrides clientcmd.ConfigOverrides) bool {
	if len(overrides.AuthInfo.ImpersonateUserExtra) == 0 {
		overrides.AuthInfo.ImpersonateUserExtra = nil
	}
	return !reflect.DeepEqual(overrides, clientcmd.ConfigOverrides{})
}

func (w *writer) HelmVersion() (major int, err error) {
	command, err := w.client.helmCommand("version", "--short")
	if err != nil {
		return 0, err
	}
	output, err := command.Output()
	if _, unread := fmt.Sscanf(string(output), "v%d", &major); err != nil || unread != nil || major < 3 {
		return 0, errors.New("helm does not say that it is version 3 or later")
	}
	return major, nil
}

// rollbacks counts the plans of this process that have started Helm, and have not ended.
var rollbacks atomic.Int32

// RollingBack reports whether a rollback through Helm is under way. rolltop should see it out even after a signal.
func RollingBack() bool { return rollbacks.Load() > 0 }

// Helm lets the command end whatever becomes of rolltop, since one that is killed leaves the release locked. So it
// gets a session of its own, which no signal from the terminal reaches, and writes to a file, which unlike a pipe
// needs no reader.
func (w *writer) Helm(ctx context.Context, arguments ...string) error {
	if w.client.transport.readOnly || !w.persists() {
		return model.ErrReadOnly
	}
	command, err := w.client.helmCommand(arguments...)
	if err != nil {
		return err
	}
	output, err := os.CreateTemp("", "rolltop-helm")
	if err != nil {
		return fmt.Errorf("helm was not run, as there is nowhere for its output: %w", err)
	}
	defer output.Close()
	_ = os.Remove(output.Name()) // it stays open, and is gone once both programs have ended
	command.Stdout, command.Stderr, command.SysProcAttr = output, output, &syscall.SysProcAttr{Setsid: true}

	if !w.startedHelm.Swap(true) {
		rollbacks.Add(1)
	}
	if ctx.Err() != nil {
		return errStopped
	}
	failure := command.Run()
	w.written++ // one that fails may have changed much
	if failure != nil {
		said, _ := io.ReadAll(io.NewSectionReader(output, 0, 1<<20))
		_, complaint, _ := strings.Cut(string(said), "Error: ")
		return model.Denial(fmt.Sprintf("helm failed (%v): %s", failure, helmWords(complaint)))
	}
	return nil
}

// helmWords leaves out what Helm quotes of a refused object, which may be a Secret.
func helmWords(complaint string) string {
	if strings.Contains(complaint, "Secret") && !strings.Contains(complaint, "is forbidden: User") {
		return "it was refused a Secret; helm history has its words"
	}
	return text.Excerpt(mask.Text(complaint), 400)
}
