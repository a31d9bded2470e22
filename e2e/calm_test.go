//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// A calmCluster has three nodes, and only healthy things happen in it. Its sleeps are how long those things take.
type calmCluster struct {
	space
	random   *rand.Rand
	targets  []string
	releases int
}

// A chore is one of those things.
type chore struct {
	name string
	do   func()
	// takesANodeDown is set if pods are left on a node that is off, which rolltop is right to tell of.
	takesANodeDown bool
}

var calmNodes = []string{"calm-2", "calm-3"}

const lateNode = "calm-4"

// TestSoakOfACalmCluster does every chore at least once, and counts the false alarms.
func TestSoakOfACalmCluster(t *testing.T) {
	needsSoak(t)
	c := newCalmCluster(t)
	chores := []chore{
		{name: "releases of every kind", do: c.releasesEverything},
		{name: "scaling", do: c.scales},
		{name: "a slow start", do: c.startsSlowly},
		{name: "a slow pull", do: c.pullsSlowly},
		{name: "a slow volume", do: c.provisionsSlowly},
		{name: "a drain", do: c.drains},
		{name: "a graceful shutdown", do: c.shutsANodeDown, takesANodeDown: true},
		{name: "a node that vanishes", do: c.losesANode, takesANodeDown: true},
		{name: "a node that joins", do: c.gainsANode},
		{name: "an API server restart", do: c.restartsTheAPIServer},
	}
	alarms := countAlarms(t, c.space)
	for began, done := time.Now(), 0; done < len(chores) || time.Since(began) < *soak; done++ {
		if done%len(chores) == 0 {
			c.random.Shuffle(len(chores), func(i, j int) { chores[i], chores[j] = chores[j], chores[i] })
		}
		next := chores[done%len(chores)]
		t.Logf("%s: %s", time.Since(began).Round(time.Second), next.name)
		alarms.during(next)
		next.do()
		c.settles()
	}
}

func newCalmCluster(t *testing.T) *calmCluster {
	t.Cleanup(func() {
		for _, node := range append([]string{lateNode}, calmNodes...) {
			lab(t, "node", "remove", node)
		}
	})
	for _, node := range calmNodes {
		lab(t, "node", "add", node, "--zone", node)
	}
	c := &calmCluster{space: newSpace(t), random: rand.New(rand.NewPCG(*seed, 1))}
	c.targets = []string{
		c.creates("Deployment", "web", 4, `{}`),
		c.creates("Deployment", "api", 2, `spec: {minReadySeconds: 3, strategy: {rollingUpdate: {maxUnavailable: 0}},
			template: {spec: {terminationGracePeriodSeconds: 10,
			containers: [{name: app, lifecycle: {preStop: {exec: {command: [sleep, "4"]}}}}]}}}`),
		c.creates("Deployment", "worker", 2, `spec: {strategy: {type: Recreate}}`),
		c.creates("StatefulSet", "db", 3, `{}`),
		c.creates("DaemonSet", "agent", 1, `{}`),
	}
	c.releasesEverything() // so that each has a revision to go back to
	c.settles()
	return c
}

// creates applies the tests' usual workload with a patch, and returns its target.
func (c *calmCluster) creates(kind, name string, replicas int, patch string) string {
	patch = strings.ReplaceAll(patch, "\t", " ")
	patched := execute(c.t, manifest(kind, name, replicas), nil,
		"kubectl", "patch", "--local", "-f", "-", "-o", "yaml", "-p", patch).exits(0)
	c.apply(patched.stdout)
	target := strings.ToLower(kind) + "/" + name
	c.rolledOut(target)
	return target
}

func (c *calmCluster) settles() {
	for _, target := range c.targets {
		c.rolledOut(target)
	}
}

func (c *calmCluster) release(target string) {
	c.releases++
	c.space.releases(target, fmt.Sprint("good", c.releases))
}

func (c *calmCluster) releasesEverything() {
	for _, target := range c.targets {
		c.release(target)
	}
}

func (c *calmCluster) anyNode() string { return calmNodes[c.random.IntN(len(calmNodes))] }

func (c *calmCluster) scales() {
	for _, replicas := range []string{"7", "0", "4"} {
		c.kubectl("scale", "deployment/web", "--replicas", replicas)
		c.kubectl("rollout", "restart", "deployment/web")
		c.rolledOut("deployment/web")
		time.Sleep(time.Second) // kubectl refuses two restarts within a second
	}
	for _, replicas := range []string{"1", "3"} {
		c.kubectl("scale", "statefulset/db", "--replicas", replicas)
		c.awaits("statefulset/db", ".status.replicas", replicas)
	}
}

// startsSlowly has an init container work for a while, and then the program, which has no startup probe.
func (c *calmCluster) startsSlowly() {
	target := c.creates("Deployment", "search", 2, `spec: {strategy: {rollingUpdate: {maxSurge: 2}}}`)
	const work = `for i in $(seq 20); do echo "loaded part $i"; sleep 1; done`
	c.kubectl("patch", target, "-p", fmt.Sprintf(`spec: {template: {spec: {
    initContainers: [{name: fetch, image: %s, command: [sh, -c, '%s']}],
    containers: [{name: app, command: [sh, -c, '%[2]s; exec httpd -f -p 8080']}]}}}`, image, work))
	c.rolledOut(target)
	c.kubectl("delete", target)
}

func (c *calmCluster) pullsSlowly() {
	c.releases++
	tag := fmt.Sprintf("%s:v%d", c.name, c.releases)
	lab(c.t, "image", tag, "")
	lab(c.t, "freeze", "registry")
	defer lab(c.t, "thaw", "registry")
	for _, target := range []string{"deployment/api", "daemonset/agent"} {
		c.kubectl("set", "image", target, "app=registry.test/"+tag)
	}
	time.Sleep(80 * time.Second)
}

func (c *calmCluster) provisionsSlowly() {
	lab(c.t, "start", "provisioner")
	c.apply(fmt.Sprintf(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s},
    provisioner: lab.test/disk, volumeBindingMode: WaitForFirstConsumer, parameters: {seconds: "40"}}`, c.name))
	target := c.creates("Deployment", "files", 1, `{}`)
	c.kubectl("patch", target, "-p", fmt.Sprintf(`spec: {template: {spec: {
    containers: [{name: app, volumeMounts: [{name: data, mountPath: /data}]}],
    volumes: [{name: data, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: %s,
      accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}}}`, c.name))
	c.rolledOut(target)
	c.kubectl("delete", target, "storageclass/"+c.name)
	c.kubectl("delete", "persistentvolumes", "-l", "scenario="+c.name, "--wait=false")
}

func (c *calmCluster) drains() {
	node := c.anyNode()
	c.releasesEverything()
	lab(c.t, "node", "drain", node)
	c.settles()
	lab(c.t, "node", "start", node)
}

func (c *calmCluster) shutsANodeDown() {
	node := c.anyNode()
	c.release("deployment/web")
	lab(c.t, "node", "shutdown", node)
	time.Sleep(35 * time.Second)
	lab(c.t, "node", "start", node)
}

// losesANode takes one away as a cloud does: it dies, its Node is deleted a little later, and another replaces it.
func (c *calmCluster) losesANode() {
	node := c.anyNode()
	lab(c.t, "node", "stop", node)
	c.awaits("node/"+node, `.status.conditions[?(@.type=="Ready")].status`, "Unknown")
	time.Sleep(15 * time.Second)
	lab(c.t, "node", "remove", node)
	c.awaitsNoPodOn(node)
	lab(c.t, "node", "add", node, "--zone", node)
}

func (c *calmCluster) awaitsNoPodOn(node string) {
	eventually(c.t, patience, func() (bool, string) {
		left := c.kubectl("get", "pods", "--field-selector", "spec.nodeName="+node, "-o", "name")
		return left == "", left
	})
}

// gainsANode releases a workload with a pod on each node, whose surge needs one more. Then that node leaves again.
func (c *calmCluster) gainsANode() {
	target := c.creates("Deployment", "edge", 3, `spec: {template: {spec: {affinity: {podAntiAffinity: {
		requiredDuringSchedulingIgnoredDuringExecution:
		[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: edge}}}]}}}}}`)
	c.release(target)
	var pending string
	eventually(c.t, patience, func() (bool, string) {
		pending = c.kubectl("get", "pods", "-l", "app=edge", "--field-selector", "spec.nodeName=",
			"-o", "jsonpath={.items[*].metadata.name}")
		return pending != "", "no pod is pending"
	})
	lab(c.t, "announce", "TriggeredScaleUp", c.name, pending)
	lab(c.t, "node", "add", lateNode, "--late", "25")
	c.rolledOut(target)
	lab(c.t, "node", "drain", lateNode)
	lab(c.t, "node", "shutdown", lateNode)
	lab(c.t, "node", "remove", lateNode)
	c.kubectl("delete", target)
}

func (c *calmCluster) restartsTheAPIServer() {
	c.releasesEverything()
	lab(c.t, "stop", "apiserver")
	lab(c.t, "start", "apiserver")
	eventually(c.t, patience, func() (bool, string) {
		answer := execute(c.t, "", nil, "kubectl", "get", "--raw", "/readyz")
		return answer.code == 0, answer.stderr
	})
	// These exit if they could not renew their Lease meanwhile, and a real cluster would start them again.
	lab(c.t, "start", "controller-manager")
	lab(c.t, "start", "scheduler")
}
