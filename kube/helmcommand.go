package kube

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"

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
	if c.config.Context == store.NoContext || hasOverrides(others) {
		return nil, errors.New("helm cannot be given the connection flags that you passed")
	}
	command := exec.Command(program, append(arguments, "--kube-context="+c.config.Context)...)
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

func (w *writer) HelmUsable() error {
	_, err := w.client.helmCommand()
	return err
}

// Helm lets the command end even if rolltop is stopped, since one that is killed leaves the release locked.
func (w *writer) Helm(_ context.Context, arguments ...string) error {
	if w.client.transport.readOnly {
		return errReadOnly
	}
	if !w.persists() {
		arguments = append(arguments, "--dry-run")
	}
	command, err := w.client.helmCommand(arguments...)
	if err != nil {
		return err
	}
	output, err := command.CombinedOutput()
	w.written++ // one that fails may have changed much
	if err != nil {
		_, complaint, _ := strings.Cut(string(output), "Error: ")
		return refusal(fmt.Sprintf("helm failed (%v): %s", err, text.Excerpt(mask.Text(complaint), 400)))
	}
	return nil
}
