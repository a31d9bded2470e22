package kube

import (
	"errors"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/rolltop/rolltop/store"
)

// HelmCommand returns the user's helm, set to reach the same cluster as the same user, or says why it cannot be.
func (c *Client) HelmCommand(arguments ...string) (*exec.Cmd, error) {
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
