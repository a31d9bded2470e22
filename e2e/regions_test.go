//go:build e2e

package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// A region is a test's namespace on one of the labs.
type region struct {
	t         *testing.T
	lab       cluster
	namespace string
}

func newRegion(t *testing.T, lab cluster, namespace string) region {
	t.Helper()
	lab.run(t, "kubectl", "create", "namespace", namespace)
	t.Cleanup(func() { lab.run(t, "kubectl", "delete", "namespace", namespace, "--wait=false") })
	r := region{t, lab, namespace}
	r.kubectl("wait", "--for=create", "serviceaccount/default", "--timeout=2m")
	return r
}

func (r region) kubectl(arguments ...string) string {
	r.t.Helper()
	return r.lab.run(r.t, append([]string{"kubectl", "-n", r.namespace}, arguments...)...)
}

func (r region) apply(manifest string) {
	r.t.Helper()
	execute(r.t, manifest, r.lab.environment, "kubectl", "-n", r.namespace, "apply", "-f", "-").exits(0)
}

func (r region) releases(release string) {
	r.t.Helper()
	r.kubectl("set", "env", "deploy/web", "RELEASE="+release)
}

func (r region) rolledOut() {
	r.t.Helper()
	r.kubectl("rollout", "status", "deploy/web", "--timeout=3m")
}

// isAt checks the release of web, and by its generation how often it has been written.
func (r region) isAt(release string, generation int) {
	r.t.Helper()
	const path = "jsonpath={.spec.template.spec.containers[0].env[0].value} {.metadata.generation}"
	if got, want := r.kubectl("get", "deploy/web", "-o", path), fmt.Sprint(release, " ", generation); got != want {
		r.t.Errorf("web in %s is at %q, want %q", r.namespace, got, want)
	}
}

// regions are a Deployment called web on both labs, and a kubeconfig that has them as prod-eu and prod-us. Each
// context has a namespace of its own.
type regions struct {
	t          *testing.T
	eu, us     region
	config     *clientcmdapi.Config
	kubeconfig string
}

func newRegions(t *testing.T, second cluster, replicas int) regions {
	t.Helper()
	id := strings.ToLower(rand.Text()[:4])
	both := regions{
		t: t, eu: newRegion(t, firstLab(), "eu-"+id), us: newRegion(t, second, "us-"+id),
		config: clientcmdapi.NewConfig(), kubeconfig: filepath.Join(t.TempDir(), "kubeconfig"),
	}
	both.config.CurrentContext = "prod-eu"
	both.addContext("prod-eu", both.eu.lab.kubeconfig, both.eu.namespace)
	both.addContext("prod-us", both.us.lab.kubeconfig, both.us.namespace)
	both.eu.apply(manifest("Deployment", "web", replicas))
	both.us.apply(manifest("Deployment", "web", replicas))
	both.eu.rolledOut()
	both.us.rolledOut()
	return both
}

// addContext takes the address and the user from the current context of another kubeconfig.
func (both regions) addContext(name, from, namespace string) {
	both.t.Helper()
	source, err := clientcmd.LoadFromFile(from)
	if err != nil {
		both.t.Fatal(err)
	}
	current := source.Contexts[source.CurrentContext]
	both.config.Clusters[name], both.config.AuthInfos[name] = source.Clusters[current.Cluster], source.AuthInfos[current.AuthInfo]
	both.config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name, Namespace: namespace}
	both.save()
}

func (both regions) save() {
	both.t.Helper()
	if err := clientcmd.WriteToFile(*both.config, both.kubeconfig); err != nil {
		both.t.Fatal(err)
	}
}

func (both regions) command(arguments ...string) []string {
	return append([]string{binary, "--kubeconfig", both.kubeconfig}, arguments...)
}

func (both regions) rolltop(arguments ...string) result {
	both.t.Helper()
	return execute(both.t, "", nil, both.command(arguments...)...)
}

func (both regions) opens(arguments ...string) *user {
	both.t.Helper()
	return runs(both.t, nil, both.command(arguments...)...)
}

// breaksLink cuts or freezes the link of prod-us. That of prod-eu is never touched, since other tests use it.
func (both regions) breaksLink(fault string) (restore func()) {
	both.t.Helper()
	restore = func() { both.us.lab.run(both.t, "lab/lab", "link", "restore") }
	both.t.Cleanup(restore)
	both.us.lab.run(both.t, "lab/lab", "link", fault)
	return restore
}

func (both regions) kubeconfigText() string {
	both.t.Helper()
	content, err := os.ReadFile(both.kubeconfig)
	if err != nil {
		both.t.Fatal(err)
	}
	return string(content)
}
