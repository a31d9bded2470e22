package kube

import (
	"errors"
	"fmt"
	"time"
)

// loginPatience is how long a credential plugin may take where nobody can answer it.
const loginPatience = 15 * time.Second

// ErrNoLogin is the cause when LoginIsLate.
var ErrNoLogin = errors.New("the credential plugin has not answered")

// In returns the same flags, for another context.
func (f *Flags) In(context string) *Flags {
	other := *f
	other.overrides.CurrentContext = context
	return &other
}

// InNamespace returns the same flags, as if -n had been given.
func (f *Flags) InNamespace(namespace string) *Flags {
	other := *f
	other.overrides.Context.Namespace = namespace
	return &other
}

// Context is the value of --context.
func (f *Flags) Context() string { return f.overrides.CurrentContext }

// ForOneCluster returns a flag that gives an address or a credential, which no other cluster should get. It is empty
// if there is none.
func (f *Flags) ForOneCluster() string {
	o := f.overrides
	for _, flag := range []struct{ name, value string }{
		{"--server", o.ClusterInfo.Server}, {"--cluster", o.Context.Cluster}, {"--user", o.Context.AuthInfo},
		{"--token", o.AuthInfo.Token}, {"--username", o.AuthInfo.Username}, {"--password", o.AuthInfo.Password},
		{"--client-certificate", o.AuthInfo.ClientCertificate}, {"--client-key", o.AuthInfo.ClientKey},
		{"--certificate-authority", o.ClusterInfo.CertificateAuthority},
		{"--tls-server-name", o.ClusterInfo.TLSServerName},
	} {
		if flag.value != "" {
			return flag.name
		}
	}
	return ""
}

// KeepOffTerminal is for one cluster among several, whose credential plugin must not hold up the others. The plugin
// cannot ask anything, and counts as failed while it takes too long.
func (c *Config) KeepOffTerminal() {
	if provider := c.REST.ExecProvider; provider != nil {
		provider.StdinUnavailable, c.unattended = true, true
	}
}

// LoginIsLate reports whether a plugin that nobody can answer has kept a first request from being sent for too long.
func (c *Client) LoginIsLate(asked time.Time) bool {
	return c.config.unattended && !c.EverHeard() && time.Since(asked) > loginPatience
}

func (c *Client) explainLateLogin() error {
	return fmt.Errorf("the credential plugin %s of context %s has not answered in %s.\nRun it by hand, or log in again.",
		c.config.plugin(), c.config.Context, loginPatience)
}
