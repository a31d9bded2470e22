//go:build e2e && controllers

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const (
	pay       = "rollout/pay"
	fiveSteps = `{canary: {steps: [{setWeight: 50}, {pause: {}}, {setWeight: 75}, {pause: {duration: 1h}}, {pause: {}}]}}`
	onePause  = `{canary: {steps: [{setWeight: 50}, {pause: {}}]}}`
)

func argoManifest(replicas int, strategy string) string {
	asRollout := strings.NewReplacer("apps/v1", "argoproj.io/v1alpha1", "kind: Deployment", "kind: Rollout")
	return asRollout.Replace(servesAndLogs("Deployment", "pay", replicas)) + "  strategy: " + strategy + "\n"
}

func (s space) deploysRollout(replicas int, strategy string) {
	s.t.Helper()
	s.apply(argoManifest(replicas, strategy))
	s.awaits(pay, ".status.phase", "Healthy")
}

func (s space) releasesRollout(release string) {
	s.t.Helper()
	s.kubectl("patch", pay, "--type=json", "-p",
		`[{"op": "replace", "path": "/spec/template/spec/containers/0/env/0/value", "value": "`+release+`"}]`)
}

func (s space) isAtStep(index string) {
	s.t.Helper()
	s.awaits(pay, ".status.currentStepIndex", index)
	s.awaits(pay, ".status.pauseConditions[0].reason", "CanaryPauseStep")
}

func (s space) service(name, app string) {
	s.t.Helper()
	s.apply(fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: %s},
		spec: {selector: {app: %s}, ports: [{port: 8080}]}}`, name, app))
}

func TestCanaryOfArgoIsPromotedStepByStep(t *testing.T) {
	s := under(t, "argo-rollouts")
	s.deploysRollout(2, fiveSteps)
	s.reaches("argo-complete", "ro/pay")
	s.rolltop("promote", pay, "--yes").exits(1).says("no canary revision")
	u := s.opens().sees("ro/pay complete").seesNo("rs/")

	s.releasesRollout("two")
	s.rolltop("status", pay, "--wait", "--settle=0").exits(3).says("HELD", "step 2 of 5")
	s.reaches("argo-at-pause", pay)
	u.sees("ro/pay held .* 50%, step 2 of 5: promote").presses(enter).sees("STABLE rev 1", "CANARY rev 2", "> promotes it")
	canary := "pay-" + s.get(pay, ".status.currentPodHash")
	s.lists("ReplicaSet/"+canary+" held", "rs/"+canary)
	s.lists("Rollout/pay held", "-f", writeFile(t, filepath.Join(t.TempDir(), "pay.yaml"), argoManifest(2, fiveSteps)))
	s.rolltop("abort", "rs/"+canary, "--yes").exits(1).says("only one revision of rollout/pay")
	s.rolltop("resume", pay, "--yes").exits(1).says("resume never skips")
	s.rolltop("promote", pay, "--dry-run").exits(0).says("API server accepts it", "step 5 of 5, where it pauses again")
	s.isAtStep("1")

	u.presses(">").sees("Promote rollout/pay", "1 pod ready, and none failing").confirms("promote")
	s.reaches("argo-at-timer", pay)
	s.rolltop("pause", pay, "--yes").exits(0)
	s.reaches("argo-paused-by-hand", pay)
	u.sees("HELD").presses("P").sees("No step is skipped").confirms("resume").sees("waits for the pause to end")
	s.isAtStep("3")
	s.rolltop("promote", pay, "--yes", "--wait", "--settle=0").exits(3).says("cuts the pause short", "step 5 of 5")
	s.rolltop("promote", pay, "--yes", "--wait", "--settle=0").exits(0).says("COMPLETE")
	s.rolltop("abort", pay, "--yes").exits(1).says("too late to abort")

	s.rolltop("undo", pay, "--yes", "--wait", "--settle=0").exits(3).says("runs every step again", "step 2 of 5")
	u.sees("F skips the steps").presses("F").sees("Every pause and analysis that is left").confirms("promote fully")
	u.sees("COMPLETE", "all on revision 3").quits()

	before := s.get("pods", ".items[*].metadata.name")
	s.rolltop("restart", pay, "--yes", "--wait", "--settle=0").exits(0).says("no new revision", "all on revision 3")
	for pod := range strings.FieldsSeq(before) {
		s.kubectl("wait", "--for=delete", "pod/"+pod)
	}
}

func TestCanaryOfArgoIsAbortedRetriedAndUndone(t *testing.T) {
	s := under(t, "argo-rollouts")
	withRoles := strings.Replace(fiveSteps, "steps:", `canaryMetadata: {labels: {role: canary}},
    stableMetadata: {labels: {role: stable}},
    antiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: {weight: 1}}, steps:`, 1)
	s.deploysRollout(2, withRoles)
	stable := s.get(pay, ".status.stableRS")
	s.releasesRollout("two")
	u := s.opens(pay).sees("HELD", "u aborts it", `CHANGED app: env RELEASE one → two \(`)
	u.presses("u").sees("Abort rollout/pay").confirms("abort").sees("revision 1 has all the traffic")
	s.reaches("argo-aborted", pay)
	if s.release(pay) != "two" {
		t.Error("an abort changed the spec")
	}
	s.rolltop("abort", pay, "--yes").exits(0).says("aborted already")
	u.presses("R").sees("tried again from the start").confirms("retry").sees("HELD")
	u.presses("A").confirms("abort").sees("has all the traffic")
	s.rolltop("retry", pay, "--yes", "--wait", "--settle=0").exits(3)
	s.rolltop("pause", pay, "--yes").exits(0)
	s.rolltop("abort", pay, "--yes", "--wait", quickly).exits(0).says("resumes it too")

	u.sees("u undoes the spec").presses("u").sees("without running the steps").confirms("undo").sees(servesAgain).quits()
	s.awaits(pay, ".status.currentPodHash", stable)
}

func TestCanaryOfArgoThatFailsIsNotPromotedByOneKey(t *testing.T) {
	s := under(t, "argo-rollouts")
	s.deploysRollout(2, onePause)
	s.releasesRollout("bad")
	s.reaches("argo-crashing", pay)
	s.rolltop("promote", "--full", pay, "--yes").exits(1).says("1 pod failing", "--force")
	u := s.opens(pay).sees("STUCK", "FATAL: bad is broken")
	u.presses("F").sees("1 pod failing", "[Tt]ype").seesNo("╰ y ").presses(escape).seesNo("Fully promote")
	gate, _ := s.gates(deployers["client-side"], pay)
	gate.exits(1).says("was aborted")
	u.sees("aborted", "LOG FATAL: bad is broken").quits()

	s.releasesRollout("noisy")
	s.reaches("argo-new-errors", pay)
	s.rolltop("promote", pay, "--yes").exits(1).says("worse than revision 1")
	s.rolltop("promote", "--full", pay, "--yes", "--force").exits(0)
	s.awaits(pay, ".status.stableRS", s.get(pay, ".status.currentPodHash"))
}

func TestCanaryOfArgoIsNotPromotedPastWhatWasShown(t *testing.T) {
	s := under(t, "argo-rollouts")
	s.deploysRollout(1, `{canary: {steps: [{pause: {}}, {pause: {}}, {pause: {}}]}}`)
	s.releasesRollout("two")
	s.isAtStep("0")
	u := runs(t, nil, binary, "promote", pay, "-n", s.name).sees(`\[y/N\]`)
	s.rolltop("promote", pay, "--yes").exits(0)
	s.isAtStep("1")
	u.answers(`step 1 of 3\? \[y/N\]`, "y").sees("It has changed since that plan was shown").answers(`step 2 of 3\? \[y/N\]`, "n")
	if code := u.waitsForExit(); code != 1 {
		t.Errorf("exit code %d", code)
	}
	s.isAtStep("1")
}

const errorsTemplate = `
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata: {name: errors}
spec:
  args: [{name: api-token}]
  metrics:
    - name: error-rate
      initialDelay: 12s
      consecutiveErrorLimit: 0
      successCondition: result < 0.05
      %s
      provider:
        web:
          url: "%s/api/v1/query?t={{args.api-token}}"
          jsonPath: "{$.rate}"
          headers: [{key: X-Api-Key, value: opensesame-header}]
`

const analysed = `{canary: {steps: [{setWeight: 50},
    {analysis: {templates: [{templateName: errors}], args: [{name: api-token, value: opensesame-argument}]}}, {pause: {}}]}}`

func TestCanaryOfArgoNamesWhatItsAnalysisMeasured(t *testing.T) {
	s := under(t, "argo-rollouts")
	j := s.hasJudge()
	j.measures("0.31")
	s.apply(fmt.Sprintf(errorsTemplate, "", j.address))
	s.deploysRollout(2, analysed)
	u := s.opens(pay).sees("COMPLETE")
	s.releasesRollout("two")
	s.reaches("argo-analysing", pay)
	s.reaches("argo-metric-failed", pay)
	u.sees("STUCK", "measured 0.31", "CANARY .* no pods").presses("t").sees("deleted; as last seen").presses("l").sees("INFO ok")
	u.presses(escape).presses("y" + tab + tab).sees("YAML rollout/pay").presses("/api-token" + enter).sees(`\[masked`)
	if u.quits(); strings.Contains(u.Raw(), "opensesame") {
		t.Error("an argument was shown")
	}
	s.kubectl("create", "role", "few", "--verb=get,list,watch", "--resource=rollouts,deployments,replicasets,pods")
	s.reaches("argo-metric-unseen", pay, s.grants("--role=few", "list"))

	j.measures("0.1")
	s.apply(fmt.Sprintf(errorsTemplate, "failureCondition: result > 0.2", j.address))
	s.rolltop("retry", pay, "--yes").exits(0).says("last time error-rate measured 0.31")
	s.reaches("argo-inconclusive", pay)
	s.rolltop("promote", pay, "--yes").exits(0).says("analysis inconclusive")
	s.isAtStep("2")

	s.apply(fmt.Sprintf(errorsTemplate, "", strings.Replace(j.address, "8080", "8081", 1)))
	s.releasesRollout("three")
	s.reaches("argo-metric-erred", pay)
}

func TestCanaryOfArgoQuotesItsJob(t *testing.T) {
	s := under(t, "argo-rollouts")
	s.apply(fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, metadata: {name: smoke},
		spec: {metrics: [{name: smoke, provider: {job: {spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never,
		containers: [{name: test, image: %q, command: [sh, -c, "echo FAIL checkout answered 500; exit 1"]}]}}}}}}]}}`, image))
	s.deploysRollout(1, `{canary: {steps: [{setWeight: 50}, {analysis: {templates: [{templateName: smoke}]}}]}}`)
	s.releasesRollout("two")
	s.rolltop("status", pay, "--wait", quickly, "--fail-after=0").exits(1).says("analysis failed")
	s.reaches("argo-job-failed", pay)

	s.kubectl("patch", pay, "--type=merge", "-p", `{"spec": {"progressDeadlineSeconds": 10, "progressDeadlineAbort": true}}`)
	s.releasesRollout("bad")
	s.reaches("argo-deadline", pay)
}

func TestCanaryOfArgoInBlueGreen(t *testing.T) {
	s := under(t, "argo-rollouts")
	s.apply(argoManifest(1, `{blueGreen: {activeService: active, autoPromotionEnabled: false,
		scaleDownDelaySeconds: 600, abortScaleDownDelaySeconds: 45}}`))
	s.reaches("argo-invalid", pay)
	s.service("active", "pay")
	s.awaits(pay, ".status.phase", "Healthy")
	const selected = ".spec.selector.rollouts-pod-template-hash"
	blue := s.get("service/active", selected)

	s.releasesRollout("two")
	s.reaches("argo-blue-green", pay)
	s.rolltop("undo", pay, "--yes", "--wait", quickly).exits(0).says("Abort rollout/pay")
	s.reaches("argo-blue-green-aborted", pay)
	s.rolltop("retry", pay, "--yes").exits(1).says("switch all live traffic to them at once")
	s.awaits("replicaset/pay-"+s.get(pay, ".status.currentPodHash"), ".status.replicas", "0")
	s.rolltop("retry", pay, "--yes", "--wait", "--settle=0").exits(3)
	s.awaits("service/active", selected, blue)
	s.rolltop("promote", pay, "--yes", "--wait", "--settle=0").exits(0).says("All live traffic switches")
	s.awaits("service/active", selected, s.get(pay, ".status.currentPodHash"))
	s.reaches("argo-standby", pay)
	s.rolltop("undo", pay, "--yes", "--wait", "--settle=0").exits(0).says("without running the steps")
	s.awaits("service/active", selected, blue)
}

func TestCanaryOfArgoWhoseTemplateIsInADeployment(t *testing.T) {
	s := under(t, "argo-rollouts")
	template := s.deploys("Deployment", "template", 0)
	s.apply(`{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: pay}, spec: {replicas: 2,
		workloadRef: {apiVersion: apps/v1, kind: Deployment, name: template}, strategy: ` + onePause + `}}`)
	s.awaits(pay, ".status.phase", "Healthy")
	s.releases(template, "two")
	s.rolltop("status", template, "--wait", "--settle=0").exits(3)
	s.reaches("argo-reference", template)
	s.opens().sees("1 held", "ro/pay held").seesNo("template").quits()
	s.rolltop("promote", pay, "--yes", "--wait", "--settle=0").exits(0)
	s.rolltop("undo", pay, "--yes", "--wait", "--settle=0").exits(3).says("writes to deployment/template")
	if s.release(template) != "one" {
		t.Error("the Deployment did not go back")
	}
	s.rolltop("promote", "--full", pay, "--yes", "--wait", "--settle=0").exits(0)
}

func (s space) ingress(name, service string) {
	s.t.Helper()
	s.apply(fmt.Sprintf(`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: %s}, spec: {rules: [{host: shop.test,
		http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: %s, port: {number: 8080}}}}]}}]}}`, name, service))
}

func TestCanaryOfArgoBehindARouterWithTheDocumentedRoles(t *testing.T) {
	s := under(t, "argo-rollouts")
	s.service("stable", "pay")
	s.service("canary", "pay")
	s.ingress("pay", "stable")
	s.deploysRollout(1, `{canary: {stableService: stable, canaryService: canary,
    trafficRouting: {nginx: {stableIngress: pay}}, steps: [{setWeight: 5}, {pause: {}}]}}`)
	s.releasesRollout("two")
	s.reaches("argo-routed", pay)

	s.kubectl("create", "role", "few", "--verb=get,list,watch", "--resource=deployments,replicasets,pods")
	as := s.grants("--role=few", "list")
	s.reaches("argo-unseen", "rs/pay-"+s.get(pay, ".status.currentPodHash"), as)
	s.rolltop("status", pay, as).exits(4).says("may not list")
	s.kubectl("apply", "-f", "../docs/roles.yaml")
	s.grants("--role=rolltop-watch", "list")
	s.rolltop("abort", pay, "--dry-run", as).exits(1).says("you lack the permission", "rollouts/status")
	s.grants("--role=rolltop-act", "patch")
	s.rolltop("abort", pay, "--yes", "--wait", quickly, as).exits(0)
	s.awaits(pay, ".status.canary.weights.canary.weight", "0")
}
