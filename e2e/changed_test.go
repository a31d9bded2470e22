//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

const settingsAndService = `
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {PAGE_SIZE: {{ default "10" .Values.pageSize | quote }} }
---
apiVersion: v1
kind: Service
metadata: {name: orders}
spec:
  selector: {app: orders}
  ports: [{port: {{ default 80 .Values.port }}, targetPort: 8080}]`

func TestScaleAndOtherObjectsCountAsChanges(t *testing.T) {
	withEachHelm(t, func(_ *testing.T, f fleet) {
		writeFile(f.t, filepath.Join(f.chart, "templates", "others.yaml"), settingsAndService)
		for name, replicas := range map[string]string{"ledger": "ternary 0 1", "orders": "ternary 1 3"} {
			templated := strings.NewReplacer(
				"replicas: 1", "replicas: {{ "+replicas+" (default false .Values.small) }}",
				"env:", "envFrom: [{configMapRef: {name: settings}}]\n          env:",
			).Replace(manifest("Deployment", name, 1))
			writeFile(f.t, filepath.Join(f.chart, "templates", name+".yaml"), templated)
		}
		f.installed()
		nextSecond()
		f.upgrades("--wait", "--set", "small=true,pageSize=ten,port=81").exits(0)

		f.status("scaled", "--wait", quickly).exits(0).
			says("CHANGED ledger: replicas 1 → 0; orders: replicas 3 → 1; edited service/orders and configmap/settings")
		f.rolltop("status", "deployment/orders").exits(0).says("CHANGED replicas 3 → 1 .helm")
		f.rolltop("history", "release/shop").exits(0).
			says("deployment/ledger .* scaled, by helm replicas 1 → 0", "scaled, by helm replicas 3 → 1")

		nextSecond()
		f.kubectl("scale", "deployment/billing", "--replicas=2")
		f.rolledOut("deployment/billing")
		f.rolltop("status", "deployment/billing").exits(0).says("CHANGED replicas 1 → 2")
		f.rolltop("status", "release/shop").exits(0).says("CHANGED ledger: replicas 1 → 0; orders")
	})
}

func TestChangedShowsWhatTheLastDeployDid(t *testing.T) {
	withEachHelm(t, func(_ *testing.T, f fleet) {
		f.installed()
		for _, release := range []string{"two", "three", "two"} {
			nextSecond()
			f.upgrades("--wait", "--set", "orders="+release).exits(0)
		}
		f.upgrades("--set", "orders=four,hook=exit 1").exits(1)
		f.rolltop("status", "deployment/orders").says("CHANGED app: env RELEASE three → two .helm")
		f.rolltop("history", "deployment/orders").exits(0).says("helm 5 failed", "rev 4, helm 4 current .* back to rev 2, by helm")
	})
}
