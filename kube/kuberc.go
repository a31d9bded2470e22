package kube

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// preferences are the part of kubectl's kuberc file that says which credential plugins may run.
type preferences struct {
	Policy    clientcmdapi.PolicyType `json:"credentialPluginPolicy"`
	Allowlist []allowedPlugin         `json:"credentialPluginAllowlist"`
}

type allowedPlugin struct {
	Command string `json:"command"`
	// Name is how kubectl 1.35 spells Command.
	Name string `json:"name"`
}

// checkPluginPolicy refuses a credential plugin that kubectl would not run. client-go's own check is of no use here,
// since it would see only the shim in front of the plugin.
func checkPluginPolicy(config *rest.Config) error {
	path := os.Getenv("KUBERC")
	runsPlugin := config.ExecProvider != nil && config.BearerToken == ""
	if !runsPlugin || path == "off" || os.Getenv("KUBECTL_KUBERC") == "false" {
		return nil
	}
	isNamed := path != ""
	path = cmp.Or(path, filepath.Join(clientcmd.RecommendedConfigDir, "kuberc"))
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && !isNamed {
		return nil
	}
	var p preferences
	if err == nil {
		err = yaml.Unmarshal(content, &p)
	}
	if err != nil {
		return fmt.Errorf("%s, which says which credential plugins may run, cannot be read: %w.\n"+
			"Mend that file, or name another with KUBERC", path, err)
	}
	if plugin := config.ExecProvider.Command; !p.allow(plugin) {
		return fmt.Errorf("the credential plugin %s may not run: %s has credentialPluginPolicy %s.\n"+
			"If you trust it, set that to Allowlist and add it to credentialPluginAllowlist", plugin, path, p.Policy)
	}
	return nil
}

func (p preferences) allow(plugin string) bool {
	if p.Policy != clientcmdapi.PluginPolicyAllowlist {
		return p.Policy == "" || p.Policy == clientcmdapi.PluginPolicyAllowAll
	}
	return slices.ContainsFunc(p.Allowlist, func(entry allowedPlugin) bool {
		return resolved(cmp.Or(entry.Command, entry.Name)) == resolved(plugin)
	})
}

// resolved leaves a command that is not installed as it is.
func resolved(command string) string {
	if path, err := exec.LookPath(command); err == nil {
		return path
	}
	return command
}
