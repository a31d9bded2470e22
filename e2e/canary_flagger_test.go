//go:build e2e && controllers

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

const (
	canary        = "canary/web"
	canaryTarget  = "deployment/web"
	canaryPrimary = "deployment/web-primary"
)

// canaryManifest takes YAML fields of the spec and of the analysis, without their braces.
func canaryManifest(kind, spec, analysis string) string {
	if !strings.Contains(analysis, "threshold:") {
		analysis += ", threshold: 1"
	}
	return fmt.Sprintf(`{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: web}, spec: {%s
		targetRef: {apiVersion: apps/v1, kind: %s, name: web}, service: {port: 8080}, analysis: {interval: 10s, %s}}}`,
		spec, kind, analysis)
}

func (s space) deploysCanary(spec, analysis string) {
	s.t.Helper()
	s.apply(servesAndLogs("Deployment", "web", 1) + "---\n" + canaryManifest("Deployment", spec, analysis))
	s.isInPhase("Initialized")
}

func (s space) isInPhase(phase string) {
	s.t.Helper()
	s.awaits(canary, ".status.phase", phase)
}

func (j judge) hook(name, kind string) string {
	return fmt.Sprintf(`{name: %s, type: %s, url: "%s/cgi-bin/hook?%[1]s", metadata: {token: opensesame-hook}}`,
		name, kind, j.address)
}

func TestCanaryOfFlaggerIsPromotedThroughItsGates(t *testing.T) {
	s := under(t, "flagger")
	j := s.hasJudge()
	j.refuses("start", "no")
	j.refuses("finish", "no")
	s.deploysCanary("", "iterations: 2, webhooks: ["+j.hook("start", "confirm-rollout")+", "+j.hook("finish", "confirm-promotion")+"]")
	s.reaches("flagger-initialized", canary)
	u := s.opens().sees("1 complete", "canary/web complete").seesNo("primary")

	s.releases(canaryTarget, "two")
	s.rolltop("status", canaryTarget, "--wait", "--settle=0").exits(3).says("webhook start")
	s.reaches("flagger-gate", canary)
	s.rolltop("promote", canary, "--yes").exits(1).says("open its gate")
	j.approves("start")
	s.reaches("flagger-iterating", canaryTarget)
	primarysPod := s.kubectl("get", "pods", "-lapp=web-primary", "-o", "name")
	u.presses(enter).sees("PRIMARY rev 1", "CANARY rev 2", strings.TrimSpace(primarysPod[strings.LastIndex(primarysPod, "-")+1:]))
	s.rolltop("restart", canaryTarget, "--yes").exits(1).says("start Flagger's run again", "wait until")
	s.rolltop("pause", canaryTarget, "--yes").exits(1).says("does not stop Flagger", "spec.suspend")
	s.rolltop("undo", canaryTarget, "--yes").exits(1).says("does not end Flagger's run", "rollback webhook")
	s.rolltop("undo", canaryPrimary, "--yes").exits(1).says("Flagger's copy", "Name canary/web")
	s.reaches("flagger-promotion-gate", canaryPrimary)

	j.approves("finish")
	s.reaches("flagger-promoting", canary)
	s.rolltop("status", canary, "--wait", "--settle=0").exits(0)
	s.reaches("flagger-succeeded", canary)
	u.sees("COMPLETE").presses("u").sees("runs every step again", "writes to deployment/web").confirms("undo")
	u.sees("PROGRESSING").sees(servesAgain).quits()
	if s.release(canaryPrimary) != "one" {
		t.Error("the primary did not go back")
	}
}

func TestCanaryOfFlaggerThatFailedIsNeverGreen(t *testing.T) {
	s := under(t, "flagger")
	j := s.hasJudge()
	j.refuses("smoke", "checkout answered 500")
	s.deploysCanary("", "iterations: 1, threshold: 2, webhooks: ["+j.hook("smoke", "pre-rollout")+"]")
	u := s.opens(canaryTarget).sees("COMPLETE")
	s.releases(canaryTarget, "noisy")
	s.isInPhase("Failed")
	s.reaches("flagger-webhook-failed", canary)
	for _, name := range []string{canary, canaryTarget, canaryPrimary, "web", "web-primary", "-lapp=web", "deployments"} {
		s.rolltop("status", name).exits(1).says("webhook smoke")
	}
	s.lists("Canary/web stuck")
	s.lists("Deployment/web-primary stuck", canaryPrimary)
	u.sees("STUCK", "LOG ERROR no such column", "CANARY .* no pods").presses("t").sees("deleted; as last seen")
	u.presses("l").sees("ERROR no such column", "only this tail was kept").presses(escape)
	u.presses("y" + tab + tab).sees("YAML canary/web").presses("/token" + enter).sees(`\[masked`).presses(escape).presses(escape)

	s.kubectl("create", "role", "few", "--verb=get,list,watch", "--resource=deployments,replicasets,pods")
	s.reaches("flagger-unseen", canaryTarget, s.grants("--role=few", "list"))
	s.kubectl("delete", "events", "--field-selector=involvedObject.kind=Canary")
	s.reaches("flagger-events-gone", canary)

	serving := s.get(canaryPrimary, ".metadata.generation")
	u.presses("u").sees("starts no run").confirms("undo").sees(servesAgain).quits()
	s.reaches("flagger-reverted", canary)
	s.awaits(canary, ".status.lastAppliedSpec", s.get(canary, ".status.lastPromotedSpec"))
	s.isInPhase("Failed")
	s.awaits(canaryPrimary, ".metadata.generation", serving)
	if strings.Contains(u.Raw(), "opensesame") {
		t.Error("a webhook's token was shown")
	}

	j.approves("smoke")
	s.rolltop("restart", canary, "--yes", "--wait", "--settle=0").exits(0).says("only if that passes", "Succeeded")
}

func TestCanaryOfFlaggerNamesItsWeightAndItsMetric(t *testing.T) {
	s := under(t, "flagger")
	j := s.hasJudge()
	j.refuses("widen", "no")
	j.measures("0.31")
	s.ingress("web", "web")
	s.apply(fmt.Sprintf(`{apiVersion: flagger.app/v1beta1, kind: MetricTemplate, metadata: {name: errors},
		spec: {provider: {type: prometheus, address: %q}, query: errors}}`, j.address))
	s.deploysCanary("provider: nginx, ingressRef: {apiVersion: networking.k8s.io/v1, kind: Ingress, name: web},",
		"stepWeight: 20, maxWeight: 40, threshold: 3, webhooks: ["+j.hook("widen", "confirm-traffic-increase")+"],"+
			"metrics: [{name: error-rate, templateRef: {name: errors}, thresholdRange: {max: 0.05}}]")
	s.releases(canaryTarget, "two")
	s.reaches("flagger-traffic-gate", canary)
	j.approves("widen")
	s.reaches("flagger-weighted", canary)
	s.reaches("flagger-failing", canary)
	s.kubectl("patch", canary, "--type=merge", "-p", `{"spec":{"suspend":true}}`)
	s.reaches("flagger-suspended", canary)
	s.rolltop("resume", canary, "--yes").exits(1).says("spec.suspend to false")
	s.kubectl("patch", canary, "--type=merge", "-p", `{"spec":{"suspend":false}}`)
	s.rolltop("status", canary, "--wait", quickly).exits(1).says("error-rate measured 0.31")
	s.reaches("flagger-metric-failed", canary)
}

func TestCanaryOfFlaggerWhosePodsCrash(t *testing.T) {
	s := under(t, "flagger")
	s.apply(canaryManifest("Deployment", "progressDeadlineSeconds: 60,", "iterations: 1"))
	s.reaches("flagger-no-target", canary)
	s.deploysCanary("progressDeadlineSeconds: 60,", "iterations: 1")
	u := s.opens(canary).sees("COMPLETE")
	s.releases(canaryTarget, "bad")
	s.reaches("flagger-crashing", canary)
	s.reaches("flagger-deadline", canary)
	u.sees("its deadline", "LOG FATAL: bad is broken").presses("t").sees("deleted; as last seen", "Exit code 3").quits()

	// A pipeline that deploys the fix must not be told of the failure before it.
	s.kubectl("patch", canary, "--type=merge", "-p", `{"spec":{"analysis":{"interval":"60m"}}}`)
	s.releases(canaryTarget, "two")
	s.reaches("flagger-unnoticed", canaryTarget)
	s.kubectl("patch", canary, "--type=merge", "-p", `{"spec":{"analysis":{"interval":"10s"}}}`)
	s.rolltop("status", canaryTarget, "--wait", "--settle=0").exits(0).says("all on revision 3")
}

func TestCanaryOfFlaggerThatChangedOnlyConfig(t *testing.T) {
	s := under(t, "flagger")
	j := s.hasJudge()
	j.refuses("smoke", "no")
	s.kubectl("create", "configmap", "settings", "--from-literal=mode=a")
	s.apply(manifest("Deployment", "web", 1) + "          envFrom: [{configMapRef: {name: settings}}]\n---\n" +
		canaryManifest("Deployment", "", "iterations: 1, webhooks: ["+j.hook("smoke", "pre-rollout")+"]"))
	s.isInPhase("Initialized")
	s.kubectl("patch", "configmap/settings", "-p", `{"data":{"mode":"b"}}`)
	s.rolltop("status", canary, "--fail-after", "1s").exits(1)
	s.reaches("flagger-config-failed", canary)
	s.rolltop("undo", canary, "--yes").exits(1).says("nothing to take back")

	s.apply(canaryManifest("Deployment", "", "iterations: 5, webhooks: ["+j.hook("stop", "rollback")+"]"))
	s.releases(canaryTarget, "two")
	s.reaches("flagger-rolled-back", canary)
	s.rolltop("undo", canary, "--yes", "--wait", "--settle=0").exits(0)
	s.awaits(canaryTarget, ".spec.template.spec.containers[0].envFrom[0].configMapRef.name", "settings")
}

func TestCanaryOfFlaggerGoesOnAfterAForcedUndo(t *testing.T) {
	s := under(t, "flagger")
	s.deploysCanary("", "iterations: 3")
	s.releases(canaryTarget, "two")
	s.awaits(canary, ".status.iterations", "1")
	s.rolltop("undo", canary, "--yes", "--force").exits(0)
	s.isInPhase("Promoting")
	if s.release(canaryPrimary) != "one" {
		t.Error("the release that was undone has been promoted")
	}
}

func TestCanaryOfFlaggerOnADaemonSet(t *testing.T) {
	s := under(t, "flagger")
	j := s.hasJudge()
	j.refuses("smoke", "no")
	s.apply(manifest("DaemonSet", "web", 1) + "---\n" +
		canaryManifest("DaemonSet", "", "iterations: 1, webhooks: ["+j.hook("smoke", "pre-rollout")+"]"))
	s.isInPhase("Initialized")
	s.rolltop("status", "ds/web", "--wait", "--settle=0").exits(0)
	s.releases("daemonset/web", "two")
	s.reaches("flagger-daemonset-failed", "ds/web")
	s.rolltop("undo", canary, "--yes").exits(1).says("node selector")
	s.releases("daemonset/web", "one")
	s.rolltop("status", "ds/web-primary", "--wait", "--settle=0").exits(0)
}
