// Package kube reads the kubeconfig, and makes single requests to a cluster. Its subpackages watch, read logs and
// write through its Client.
package kube

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // kubectl still accepts this provider

	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

// Flags are kubectl's connection flags.
type Flags struct {
	rules     *clientcmd.ClientConfigLoadingRules
	overrides clientcmd.ConfigOverrides
}

// BindFlags adds them to a flag set.
func BindFlags(set *pflag.FlagSet) *Flags {
	f := &Flags{rules: clientcmd.NewDefaultClientConfigLoadingRules()}
	f.rules.MigrationRules, f.rules.WarnIfAllMissing = nil, false // rolltop moves no files, and explains this itself
	set.StringVar(&f.rules.ExplicitPath, clientcmd.RecommendedConfigPathFlag, "", "Path to the kubeconfig file")
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	clientcmd.BindOverrideFlags(&f.overrides, set, names)
	set.String("cache-dir", "", "Accepted as kubectl does; rolltop keeps no cache")
	return f
}

// Config is how to reach a cluster.
type Config struct {
	Context, Namespace string
	// NamespaceGiven says that Namespace came from a flag.
	NamespaceGiven bool
	// Redirect is nil if the context's own cluster is the one that is reached.
	Redirect *Redirect
	// REST has the address and the credentials.
	REST  *rest.Config
	flags *Flags
	// unattended says that the credentials come from a plugin which has no terminal.
	unattended bool
}

// Contexts lists the names in the kubeconfig.
func (f *Flags) Contexts() []string {
	raw, err := f.rules.Load()
	if err != nil {
		return nil
	}
	return slices.Sorted(maps.Keys(raw.Contexts))
}

const orTryTheDemo = "or try rolltop without a cluster: rolltop demo"

// Load reads the kubeconfig as kubectl does.
func (f *Flags) Load() (*Config, error) {
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(f.rules, &f.overrides)
	raw, err := loader.RawConfig()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the kubeconfig %s does not exist.\nCheck the path, %s",
			f.rules.ExplicitPath, orTryTheDemo)
	} else if err != nil {
		return nil, fmt.Errorf("the kubeconfig cannot be read: %w.\n"+
			"Mend that file, or name another with --kubeconfig", err)
	}
	config := &Config{Context: cmp.Or(f.overrides.CurrentContext, raw.CurrentContext, store.NoContext), flags: f}
	contexts := slices.Sorted(maps.Keys(raw.Contexts))
	if raw.Contexts[config.Context] == nil && config.Context != store.NoContext && len(contexts) > 0 {
		suggestion := suggest(config.Context, contexts, "--context ")
		return nil, fmt.Errorf("there is no context %q in the kubeconfig.\n%s", config.Context, suggestion)
	}
	config.REST, err = loader.ClientConfig()
	switch {
	case err != nil && len(contexts) > 0 && config.Context == store.NoContext:
		some := text.List(contexts, 8)
		return nil, fmt.Errorf("the kubeconfig has no current context.\nChoose one with --context: %s", some)
	case clientcmd.IsEmptyConfig(err) || err != nil && len(contexts) == 0:
		return nil, fmt.Errorf("no kubeconfig found in %s.\nSet KUBECONFIG or pass --kubeconfig, %s",
			strings.Join(f.rules.GetLoadingPrecedence(), ", "), orTryTheDemo)
	case err != nil:
		return nil, fmt.Errorf("context %q cannot be used: %w.\nMend the kubeconfig, or choose another with --context",
			config.Context, err)
	}
	if err := checkPluginPolicy(config.REST); err != nil {
		return nil, err
	}
	config.Redirect = f.redirect(raw, config.REST.Host)
	config.Namespace, config.NamespaceGiven, err = loader.Namespace()
	return config, err
}

// suggest offers the nearest names, or else the first few.
func suggest(typed string, names []string, prefix string) string {
	if near := text.Nearest(typed, names); len(near) > 0 {
		return "Did you mean " + prefix + strings.Join(near, " or "+prefix) + "?"
	}
	return "There is " + text.List(names, 8) + "."
}

// Repeat returns the flags, less credentials, with which another command reaches the same cluster as the same user.
func (f *Flags) Repeat() (flags []string) {
	add := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				flags = append(flags, "--"+name, mask.Text(value))
			}
		}
	}
	add("kubeconfig", f.rules.ExplicitPath)
	add("context", f.overrides.CurrentContext)
	add("cluster", f.overrides.Context.Cluster)
	add("server", f.overrides.ClusterInfo.Server)
	add("user", f.overrides.Context.AuthInfo)
	add("as", f.overrides.AuthInfo.Impersonate)
	add("as-group", f.overrides.AuthInfo.ImpersonateGroups...)
	return flags
}
