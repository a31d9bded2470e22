//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func (s space) isOn(target, release string) {
	s.t.Helper()
	if got := s.release(target); got != release {
		s.t.Fatalf("%s is on %s, want %s", target, got, release)
	}
}

func TestASecondUndoDoesNothing(t *testing.T) {
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := newSpace(t)
			web := s.deploys(kind, "web", 1)
			s.releases(web, "bad")
			s.fails(web)
			undo := []string{"undo", web, "--yes", "--delete-blocking-pod"}
			s.rolltop(append(undo, "--reason", "it crashes")...).exits(0)
			s.rolltop(undo...).exits(0) // at once, while the pods are still being replaced
			s.rolltop(append(undo, "--wait", quickly)...).exits(0).says(`was undone by admin .* ago \("it crashes"\)`, "nothing to do", "COMPLETE")
			s.isOn(web, "one")
			s.opens(web).sees("COMPLETE", `admin "it crashes"`).seesNo("u undoes").presses("u").sees("was undone by admin").quits()
			s.rolltop("history", web).exits(0).says(`rev 3 current .*undo to rev 1, by admin .*"it crashes".* rev 2 failed`)

			s.rolltop("undo", web, "--yes", "--to-revision", "2").exits(0).says("revision 2 was undone by admin", ": applied")
			s.isOn(web, "bad")
		})
	}
}

func TestAnUndoAfterKubectlsDoesNothing(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	web := s.deploys("Deployment", "web", 1)
	s.releases(web, "bad")
	s.observed(web)
	s.kubectl("rollout", "undo", web)
	s.rolledOut(web)
	s.rolltop("undo", web, "--yes").exits(0).says("was undone with kubectl", "nothing to do")
	s.isOn(web, "one")
}

func TestOfTwoUndosAtOnceTheSlowerDoesNothing(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	web := s.idleWorkload()
	var raced atomic.Bool
	r.set(func(_ http.ResponseWriter, request *http.Request) bool {
		if persists(request) && !raced.Swap(true) {
			s.rolltop("undo", web, "--yes").exits(0)
		}
		return false
	})
	s.rolltop("undo", web, "--yes", "--kubeconfig", r.kubeconfig).exits(0).says("already done .nothing was written")
	s.isOn(web, "one")
}

// Here v3's pods turn ready, so that only the notes on the workload tell that it is bad.
func TestAColleaguesRolltopKnowsWhichRevisionsFailed(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	web := s.deploys("Deployment", "web", 1)
	for range 2 {
		s.releases(web, "v3")
		s.rolledOut(web)
		r := s.rolltop("undo", web, "--yes", "--wait", quickly, "--reason", "500s at checkout").exits(0)
		if s.isOn(web, "one"); strings.Contains(r.stdout, "undoes the last undo") {
			t.Errorf("the right undo was flagged:\n%s", r.stdout)
		}
	}
	s.releases(web, "v3")
	s.rolltop("status", web, "--wait", quickly).exits(0).says(`This revision was undone by admin .*500s at checkout`)
	s.releases(web, "bad-fix")
	s.fails(web)
	s.rolltop("undo", web, "--yes", "--wait", quickly).exits(0).says(`skips revision \d+, which was undone by admin`)
	s.isOn(web, "one")
}

func TestABlockedUndoNeedsForce(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.kubectl("create", "configmap", "settings")
	s.apply(strings.Replace(manifest("Deployment", "web", 1), "env: [", "envFrom: [{configMapRef: {name: settings}}]\n          env: [", 1))
	s.rolledOut("deploy/web")
	s.apply(strings.Replace(manifest("Deployment", "web", 1), "value: one", "value: two", 1))
	s.rolledOut("deploy/web")
	s.kubectl("delete", "configmap", "settings")
	s.rolltop("undo", "web", "--yes").exits(1).says("ConfigMap settings is missing", "nothing was changed", "--force")
	s.isOn("deploy/web", "two")
	s.rolltop("undo", "web", "--yes", "--force").exits(0)
	s.isOn("deploy/web", "one")
}

func TestAWriteThatIsAppliedAndAnsweredWithA500IsCalledApplied(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	web := s.idleWorkload()
	r.set(func(w http.ResponseWriter, request *http.Request) bool {
		if !persists(request) {
			return false
		}
		r.forward.ServeHTTP(httptest.NewRecorder(), request)
		return refuse(w, http.StatusInternalServerError, "etcdserver: request timed out")
	})
	s.rolltop("undo", web, "--yes", "--kubeconfig", r.kubeconfig).exits(0).says("applied .*request timed out.*the object shows it")
}

func TestAPolicysRefusalKeepsItsOwnWords(t *testing.T) {
	for _, reason := range []string{"Forbidden", "Invalid"} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			needsLab(t)
			s := newSpace(t)
			web := s.idleWorkload()
			policy := strings.NewReplacer("NAME", s.name, "REASON", reason).Replace(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: NAME}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAME}}
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments]}]
  validations: [{expression: "false", message: you cannot deploy on a Friday, reason: REASON}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: NAME}
spec: {policyName: NAME, validationActions: [Deny]}`)
			s.apply(policy)
			t.Cleanup(func() { execute(t, policy, nil, "kubectl", "delete", "-f", "-").exits(0) })
			eventually(t, patience, func() (bool, string) {
				r := s.rolltop("undo", web, "--dry-run")
				return r.code == 1, r.stdout
			})
			s.rolltop("undo", web, "--yes").exits(1).says(`refused \(the API server refuses it: .*you cannot deploy on a Friday`)
		})
	}
}
