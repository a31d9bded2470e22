package kube

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestAPluginThatKubectlWouldNotRunIsRefused(t *testing.T) {
	folder := t.TempDir()
	write := func(name, content string) string {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
		return path
	}
	plugin := write("login", "#!/bin/sh\n")
	t.Setenv("PATH", folder)
	t.Setenv("KUBECTL_KUBERC", "")
	t.Setenv("KUBECONFIG", write("config", `{apiVersion: v1, kind: Config, current-context: c,
  contexts: [{name: c, context: {cluster: c, user: u}}], clusters: [{name: c, cluster: {server: "https://cluster.test"}}],
  users: [{name: u, user: {exec: {apiVersion: client.authentication.k8s.io/v1, command: login, interactiveMode: Never}}}]}`))
	load := func(kuberc string) string {
		t.Setenv("KUBERC", kuberc)
		_, err := BindFlags(pflag.NewFlagSet("", pflag.ContinueOnError)).Load()
		return fmt.Sprint(err)
	}
	const allowed, allowlist = "<nil>", "credentialPluginPolicy: Allowlist\ncredentialPluginAllowlist: "
	for kuberc, want := range map[string]string{
		"aliases: []":                             allowed,
		"credentialPluginPolicy: AllowAll":        allowed,
		allowlist + "[{name: login}]":             allowed,
		allowlist + "[{command: " + plugin + "}]": allowed,
		allowlist + "[{command: /other/login}]":   "login may not run",
		"credentialPluginPolicy: DenyAll":         "has credentialPluginPolicy DenyAll",
		"credentialPluginPolicy: Denyall":         "login may not run",
		"credentialPluginPolicy: [":               "cannot be read",
	} {
		if got := load(write("kuberc", kuberc)); !strings.Contains(got, want) {
			t.Errorf("%s: %s", kuberc, got)
		}
	}
	if got := load("off"); got != allowed {
		t.Error(got)
	}
	if got := load(filepath.Join(folder, "absent")); !strings.Contains(got, "cannot be read") {
		t.Error(got)
	}
}
