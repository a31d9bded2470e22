//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWaitingInAPipeline(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "all.yaml"),
		manifest("Deployment", "web", 2)+"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: x}}\n"+
			"---"+manifest("StatefulSet", "db", 1))
	s.kubectl("apply", "-f", folder)
	s.rolltop("status", "-f", folder, "--wait", "--settle", "2s").exits(0).
		says("deployment/web complete", "statefulset/db complete")
	execute(t, manifest("Deployment", "web", 2), nil, binary, "status", "-f", "-", "-n", s.name, "--watch",
		"--revision", "1").exits(0)

	const web = "deployment/web"
	s.releases(web, "bad")
	s.rolltop("status", web, "sts/db", "--wait", quickly, "--fail-after", "1s").exits(1).
		says("web stuck", "web: .*exit code 3.* FATAL: bad is broken", "STUCK")
	s.rolltop("status", web, "--wait", quickly, "--revision", "1").exits(1).says("on revision 2, not revision 1")
	s.rolltop("status", web, "--timeout", "1s").exits(3).says("timed out after 1s")
	if verdict := verdictOf(s.rolltop("status", web, "--fail-after", "0s", "-o", "json").
		exits(1)); verdict != "stuck [crash]" {
		t.Errorf("the JSON says %s", verdict)
	}
	s.rolltop("status", web, "-o", "markdown").exits(1).
		says("## STUCK: `deployment/web`", "### What changed", "RELEASE one → bad")

	u := s.opens("status", web, "--wait", quickly, "--fail-after", "10m").sees("stuck")
	s.releases(web, "three")
	if u.waitsForExit() != 1 || !strings.Contains(u.Raw(), "another deploy has taken over") {
		t.Errorf("it printed:\n%s", u.Raw())
	}

	s.rolltop("status", web, "--wait", quickly).exits(0)
	s.kubectl("rollout", "pause", web)
	s.releases(web, "four")
	s.rolltop("status", web, "--wait", quickly).exits(3).says("HELD")
	s.rolltop("status", web, "sts/db", "absent").exits(4).says("absent was not found")
}

func TestAHealthyRolloutNeverRaisesAnAlarm(t *testing.T) {
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := newSpace(t)
			target := s.deploys(kind, "web", 3)
			s.kubectl("patch", target, "-p", `{"spec": {"minReadySeconds": 2}}`)
			s.releases(target, "two")
			r := s.rolltop("status", target, "--fail-after", "0s").exits(0).says("progressing", "COMPLETE")
			if releases := s.kubectl("get", "pods", "--no-headers", "-o",
				"custom-columns=:.spec.containers[0].env[0].value,:.metadata.deletionTimestamp"); matches("one <none>", releases) {
				t.Errorf("it passed too soon:\n%s\n%s", releases, r.stdout)
			}
		})
	}
}

func TestEveryWayOfNamingAWorkloadAndACluster(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	name := "web-" + s.name
	s.deploys("Deployment", name, 0)
	for _, target := range []string{"deploy/%s", "deployment %s", "deployment.apps/%s", "Deployments.v1.apps/%s",
		"%s"} {
		s.rolltop(append([]string{"status"}, strings.Fields(fmt.Sprintf(target, name))...)...).exits(0).says("COMPLETE")
	}
	rolltop(t, "status", name, "-A").exits(0).says(s.name + " › deployment/")
	s.rolltop("status", name, "--as", "nobody").exits(4).says("forbidden: you may not list deployments")

	first := writeFile(t, filepath.Join(t.TempDir(), "first"),
		fmt.Sprintf("current-context: mine\ncontexts: [{name: mine, context: {cluster: %s, user: %s, namespace: %s}}]",
			run(t, "kubectl", "config", "view", "--minify", "-o", "jsonpath={.clusters[0].name}"), run(t, "kubectl",
				"config", "view", "--minify", "-o", "jsonpath={.users[0].name}"), s.name))
	execute(t, "", []string{"KUBECONFIG=" + first + ":" + kubeconfig}, binary, "status").exits(0).
		says("mine › " + s.name)

	rolltop(t, "__complete", "-n", s.name, "deploy/").exits(0).says("deploy/" + name)
	rolltop(t, "__complete", "status", "-n", "").exits(0).says(s.name)
	execute(t, "", []string{"KUBECONFIG=" + first}, binary, "__complete", "--context", "").exits(0).says("mine")

	links := t.TempDir()
	if err := os.Symlink(binary, filepath.Join(links, "kubectl-rolltop")); err != nil {
		t.Fatal(err)
	}
	path := []string{"PATH=" + links + ":" + os.Getenv("PATH")}
	execute(t, "", path, "kubectl", "rolltop", "status", name, "-n", s.name).exits(0)
	execute(t, "", path, "kubectl", "rolltop", "status", "--help").exits(0).says("Usage: kubectl rolltop status")
}

func TestInsideAPodItUsesTheServiceAccount(t *testing.T) {
	t.Parallel()
	needsLab(t)
	s := newSpace(t)
	s.deploys("Deployment", "web", 0)
	s.kubectl("create", "rolebinding", "view", "--clusterrole=view", "--serviceaccount="+s.name+":default")
	s.mayOnDeployments("system:serviceaccount:"+s.name+":default", "list")
	server, _ := url.Parse(run(t, "kubectl", "config", "view", "-o", "jsonpath={.clusters[0].cluster.server}"))
	// The files that a kubelet would mount are put in a mount namespace of the test's own.
	const inPod = `mount -t tmpfs none /var/run && mkdir -p $AT && cp "$CA" $AT/ca.crt && printf %s "$TOKEN" >$AT/token && printf %s "$NS" >$AT/namespace && exec "$0" status`
	execute(t, "", []string{
		"KUBECONFIG=/nonexistent", "KUBERNETES_SERVICE_HOST=" + server.Hostname(),
		"KUBERNETES_SERVICE_PORT=" + server.Port(), "AT=/var/run/secrets/kubernetes.io/serviceaccount",
		"CA=" + filepath.Join(filepath.Dir(kubeconfig), "tls.crt"),
		"TOKEN=" + strings.TrimSpace(s.kubectl("create", "token", "default")), "NS=" + s.name,
	}, "unshare", "--mount", "sh", "-c", inPod, binary).exits(0).says(s.name + " › deployment/web")
}

func TestEveryFailureToStartIsOneClearMessage(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	s.deploys("Deployment", "checkout", 0)
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	// The near end of a connection refuses others, and unlike a closed port cannot be given to another test.
	refusing, err := net.Dial("tcp", silent.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer refusing.Close()
	for message, arguments := range map[string][]string{
		"kubeconfig /nonexistent does not exist.*rolltop demo": {"--kubeconfig", "/nonexistent"},
		"no kubeconfig found.*rolltop demo":                    {"--kubeconfig", os.DevNull},
		`no context "relayd".*Did you mean --context relayed\?`: {"--kubeconfig", r.kubeconfig, "--context",
			"relayd"},
		"connection refused by https://127.0.0.1.*Check that": {"--kubeconfig", r.kubeconfig, "--server",
			"https://" + refusing.LocalAddr().String()},
		"no answer from https://127.0.0.1": {"--kubeconfig", r.kubeconfig, "--server",
			"https://" + silent.Addr().String()},
		"certificate .* is not trusted.*--certificate-authority": {"--server", r.server.URL},
		"credentials have expired or are not valid.*Log in again": {"--token", "wrong", "--user", "none",
			"--kubeconfig", tokenOnly(t)},
		`no namespace .*Did you mean -n ` + s.name:                      {"-n", s.name + "x"},
		`chekout was not found .*Did you mean deployment/checkout\?`:    {"-n", s.name, "chekout"},
		`checkout was not found .*Did you mean .*checkout -n ` + s.name: {"-n", "kube-public", "deploy/checkout"},
	} {
		rolltop(t, append([]string{"status"}, arguments...)...).exits(4).says(message)
		u := opens(t, arguments...)
		if code := u.waitsForExit(); code != 4 || u.View().Alternate || !matches(`^rolltop: [^:]*`, u.View().Text) ||
			strings.Contains(u.Raw(), "goroutine") {
			t.Errorf("%v ended with %d, and left:\n%s", arguments, code, u.View().Text)
		}
		u.isRestored()
	}
}

// tokenOnly is the cluster's address and CA, with a user who has no credentials.
func tokenOnly(t *testing.T) string {
	t.Helper()
	path := writeFile(t, filepath.Join(t.TempDir(), "kubeconfig"),
		run(t, "kubectl", "config", "view", "--minify", "--flatten"))
	run(t, "kubectl", "--kubeconfig", path, "config", "set-credentials", "none")
	return path
}

func TestItIsGentleOnTheAPIServer(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	s.deploys("Deployment", "fine", 3)
	s.releases(s.deploys("Deployment", "web", 1), "bad")
	s.opens("--kubeconfig", r.kubeconfig).sees("web stuck").quits()
	if n := r.count("/pods/") - r.count("/pods/.*/log"); n > 0 {
		t.Errorf("the list made %d requests for single pods", n)
	}
	r = newRelay(t)
	s.rolltop("status", "deploy/fine", "--kubeconfig", r.kubeconfig).exits(0)
	all, selected := r.count(`/(pods|replicasets)\?`), r.count(`/(pods|replicasets)\?.*labelSelector=app%3Dfine`)
	const lists = 10 // the workload, its revisions, pods and events, Services, three kinds of route, Jobs and autoscalers
	if all != selected || r.count(`limit=`) > lists {
		requests, _ := r.seen()
		t.Errorf("one rollout took:\n%s", strings.Join(requests, "\n"))
	}
}
