//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tours opens the panes of the first few pods on both sides, so that the recording has their content.
func (u *user) tours(pods int) *user {
	u.t.Helper()
	const newSide = "╭ (NEW|CANARY)"
	for range 2 {
		u.presses(tab).presses("g")
		for range pods {
			// The pod, its revision and its workload.
			for steps := range 3 {
				u.presses("y" + strings.Repeat(tab, steps)).sees("─ YAML").seesNo("reading…").presses(escape).
					sees(newSide)
			}
			u.presses("t").sees("─ Last termination").seesNo("reading…").presses(escape)
			u.presses("l").sees("─ Logs").seesNo("reading…").presses(escape).sees(newSide).presses("j")
		}
	}
	return u
}

func shop(name, image string, replicas, minReady int, memory string) string {
	return fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: %s, labels: {app: %[1]s}, annotations: {kubernetes.io/change-cause: release %[2]s}}
spec:
  replicas: %[3]d
  minReadySeconds: %d
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: registry.test/shop/%[1]s:%[2]s
          ports: [{containerPort: 8080}]
          resources: {limits: {memory: %[5]s}, requests: {memory: 16Mi}}
          readinessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 2}
`, name, image, replicas, minReady, memory)
}

// TestRecordTheDemo replaces the recordings that are built into rolltop.
func TestRecordTheDemo(t *testing.T) {
	needsLab(t)
	if !*rerecord {
		t.Skip("only with -record")
	}
	record := func(s space, name string, story func(*user), arguments ...string) {
		path := filepath.Join(t.TempDir(), name)
		u := s.opens(append(arguments, "--record", path)...)
		story(u)
		u.quits()
		content, _ := os.ReadFile(path)
		writeFile(t, "../cli/demo/"+name+".rolltop", string(content))
	}
	for _, c := range []struct{ name, namespace, scenario string }{
		{"no-controller", "web", "controller-disabled"}, {"segfault", "ci", "segfault-first-revision"},
		{"rolling-update", "jobs", "rc-rolling-update-stall"},
	} {
		t.Run(c.name, func(t *testing.T) {
			record(arrangedIn(t, c.namespace, c.scenario), c.name, func(u *user) { u.sees("STUCK").tours(2) },
				targetOf(t, c.scenario))
		})
	}
	t.Run("shop", func(t *testing.T) {
		s := namedSpace(t, "shop")
		for _, image := range []string{"checkout:v41", "search:v7", "search:v8", "cart:v19"} {
			lab(t, "image", "shop/"+image, `echo "`+strings.Replace(image, ":", " ", 1)+
				` starting"; echo "connected to db-0"`)
		}
		lab(t, "image", "shop/checkout:v42", `echo "checkout v42 starting"; echo "connected to db-0"; echo "loading the price catalogue into memory"; sleep 1; exec tail /dev/zero`)
		s.apply(shop("checkout", "v41", 10, 0, "256Mi") + "---" + shop("search", "v7", 6, 8, "128Mi") + "---" +
			shop("cart", "v19", 3, 0, "128Mi"))
		s.rolledOut("deployments")
		s.apply(shop("checkout", "v42", 10, 0, "64Mi"))
		s.awaits("pods", `.items[?(@.spec.containers[0].image=="registry.test/shop/checkout:v42")].status.containerStatuses[0].restartCount`, "3 3 3 3 3")
		record(s, "bad-release", func(u *user) {
			u.sees("STUCK", `\(5 of 5 new pods\)`, "LOG loading").tours(8).presses("u").sees("dry run").
				confirms("undo").sees(servesAgain).seesNo("╭ OLD")
		}, "deploy/checkout")
		s.apply(shop("search", "v8", 6, 8, "128Mi"))
		record(s, "in-progress", func(u *user) {
			u.sees("search progressing").presses(enter).sees("PROGRESSING").tours(3).sees("COMPLETE").tours(6).
				presses(escape)
			u.presses("/cart" + enter + enter).sees("deployment/cart").tours(3)
		}, "-l", "app in (search, cart)")
	})
	t.Run("shared-cause", func(t *testing.T) {
		t.Parallel()
		s := namedSpace(t, "pay")
		failing := []string{"billing", "ledger", "orders"}
		s.breaksAHelmRelease(failing, "gateway", "mailer")
		eventually(t, patience, func() (bool, string) {
			said := s.rolltop("status", "release/core").stdout
			return matches("3 stuck", said), said
		})
		record(s, "shared-cause", func(u *user) {
			for _, name := range failing {
				u.sees(name + " stuck").presses("/" + name + enter).presses("w").sees("─ Why").presses(escape).tours(2)
				u.presses(escape).sees("ROLLOUT").presses(escape).sees("ROLLOUT")
			}
		}, "release/core")
	})
	t.Run("ready-but-broken", func(t *testing.T) {
		t.Parallel()
		s := namedSpace(t, "books")
		lab(t, "image", "shop/journal:1.8", `(while sleep 0.5; do echo "INFO POST /entries 201 12ms"; done) &`)
		lab(t, "image", "shop/journal:1.9", `echo "WARN migration 0042 skipped: lock timeout"; `+
			`(while sleep 0.5; do echo 'ERROR relation "event_log" does not exist'; done) &`)
		s.apply(shop("journal", "1.8", 3, 0, "128Mi"))
		s.rolledOut("deploy/journal")
		record(s, "ready-but-broken", func(u *user) {
			u.sees(`COMPLETE ([3-5]\ds|\dm)`).presses("o").sees(`memory - \S+ \d`).presses(escape)
			s.apply(shop("journal", "1.9", 3, 0, "128Mi"))
			u.sees(`DEGRADED ([2-5]\ds|\dm)`, "3 of 3 available, all on revision 2").tours(3)
			u.presses("u").sees("dry run").confirms("undo").sees(servesAgain).seesNo("╭ OLD")
		}, "deploy/journal")
	})
}

// breaksAHelmRelease upgrades a release called core, so that some of its workloads want a key that their Secret lacks.
func (s space) breaksAHelmRelease(failing []string, others ...string) {
	const env = `
          {{- if .Values.sasl }}
          env: [{name: KAFKA_SASL, valueFrom: {secretKeyRef: {name: kafka, key: sasl}}}]
          {{- end }}
`
	chart := s.t.TempDir()
	if err := os.Mkdir(filepath.Join(chart, "templates"), 0o700); err != nil {
		s.t.Fatal(err)
	}
	writeFile(s.t, filepath.Join(chart, "Chart.yaml"), "{apiVersion: v2, name: core, version: 1.0.0}")
	for _, name := range slices.Concat(failing, others) {
		lab(s.t, "image", "shop/"+name+":v12", `echo "`+name+` v12 starting"; echo "connected to kafka-0"`)
		workload := shop(name, "v12", 2, 0, "128Mi")
		if slices.Contains(failing, name) {
			workload += env
		}
		writeFile(s.t, filepath.Join(chart, "templates", name+".yaml"), workload)
	}
	s.kubectl("create", "secret", "generic", "kafka", "--from-literal=brokers=kafka-0")
	run(s.t, "helm4", "install", "core", chart, "-n", s.name, "--wait")
	run(s.t, "helm4", "upgrade", "core", chart, "-n", s.name, "--set", "sasl=true")
}
