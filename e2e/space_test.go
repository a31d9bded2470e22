//go:build e2e

package e2e

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"
)

// image must be a busybox. The tests give it their own command.
var image = cmp.Or(os.Getenv("E2E_IMAGE"), "registry.test/app:v1")

var missingImage = image[:strings.LastIndex(image, ":")] + ":no-such-tag"

// A space is a test's own namespace.
type space struct {
	t    *testing.T
	name string
}

func newSpace(t *testing.T) space {
	t.Helper()
	return namedSpace(t, "t-"+strings.ToLower(rand.Text()[:6]))
}

func namedSpace(t *testing.T, name string) space {
	t.Helper()
	run(t, "kubectl", "delete", "namespace", name, "--ignore-not-found")
	run(t, "kubectl", "create", "namespace", name)
	t.Cleanup(func() { run(t, "kubectl", "delete", "namespace", name, "--wait=false") })
	s := space{t, name}
	s.awaits("serviceaccounts", ".items[*].metadata.name", "default")
	return s
}

func (s space) kubectl(arguments ...string) string {
	s.t.Helper()
	return run(s.t, append([]string{"kubectl", "-n", s.name}, arguments...)...)
}

func (s space) apply(manifest string) {
	s.t.Helper()
	execute(s.t, manifest, nil, "kubectl", "-n", s.name, "apply", "-f", "-").exits(0)
}

func (s space) rolltop(arguments ...string) result {
	s.t.Helper()
	return rolltop(s.t, append(arguments, "-n", s.name)...)
}

func (s space) opens(arguments ...string) *user {
	s.t.Helper()
	return opens(s.t, append(arguments, "-n", s.name)...)
}

func (s space) get(target, path string) string {
	s.t.Helper()
	return s.kubectl("get", target, "-o", "jsonpath={"+path+"}")
}

func (s space) awaits(target, path, want string) {
	s.t.Helper()
	eventually(s.t, patience, func() (bool, string) {
		got := s.get(target, path)
		return got == want, fmt.Sprintf("%s of %s is %q, want %q", path, target, got, want)
	})
}

// manifest is a small server. RELEASE tells its revisions apart, and it crashes if that starts with "bad".
func manifest(kind, name string, replicas int) string {
	size := fmt.Sprint("replicas: ", replicas)
	switch kind {
	case "DaemonSet":
		size = ""
	case "StatefulSet":
		size += "\n  serviceName: " + name
	}
	return fmt.Sprintf(`
apiVersion: apps/v1
kind: %s
metadata: {name: %s, labels: {app: %[2]s}}
spec:
  %s
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: %[4]s
          command: [sh, -c, 'case $RELEASE in bad*) echo "FATAL: $RELEASE is broken"; exit 3;; esac; echo "serving $RELEASE"; trap exit TERM; httpd -p 8080; sleep 1d & wait']
          env: [{name: RELEASE, value: one}]
          resources: {limits: {memory: 32Mi}}
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
`, kind, name, size, image)
}

// deploys creates a workload, waits for it, and returns its target.
func (s space) deploys(kind, name string, replicas int) string {
	s.t.Helper()
	target := strings.ToLower(kind) + "/" + name
	s.apply(manifest(kind, name, replicas))
	s.rolledOut(target)
	return target
}

func (s space) rolledOut(target string) {
	s.t.Helper()
	s.kubectl("rollout", "status", target, "--timeout=3m")
}

func (s space) releases(target, release string) {
	s.t.Helper()
	s.kubectl("set", "env", target, "RELEASE="+release)
}

func (s space) release(target string) string {
	s.t.Helper()
	return s.get(target, ".spec.template.spec.containers[0].env[0].value")
}
