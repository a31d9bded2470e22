// Package canaries has recordings of the real Argo Rollouts and Flagger, and what must be said of each. The tests that
// need those controllers hold the live cluster to the same expectations, and make the recordings.
package canaries

import (
	"embed"
	"slices"
	"strings"
	"testing"

	"github.com/rolltop/rolltop/e2e/lab"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/recording"
)

//go:embed *.rolltop
var files embed.FS

func expect(name string, state model.State, causes string, facts ...string) lab.Scenario {
	s := lab.Scenario{Name: name, State: state, Facts: facts, Wrong: []string{"opensesame", "overlaps", "flagger-id"}}
	for cause := range strings.FieldsSeq(causes) {
		s.Causes = append(s.Causes, model.CauseID(cause))
	}
	return s
}

// Expectations has one for each recording.
var Expectations = []lab.Scenario{
	expect("argo-complete", model.Complete, "", "all on revision 1"),
	expect("argo-at-pause", model.Held, "awaits-promotion", "step 2 of 5", "50% of pods", `✔ 50% › \[. pause\] › 75%`),
	expect("argo-at-timer", model.Progressing, "", "waits for the pause to end", "step 4 of 5", "75% set, 67% of pods"),
	expect("argo-paused-by-hand", model.Held, "paused", "resume"),
	expect("argo-aborted", model.Stuck, "canary-aborted", "aborted at step 2 of 5", "spec still asks for revision 2"),
	expect("argo-crashing", model.Stuck, "crash", "bad is broken", "abort it"),
	expect("argo-new-errors", model.Stuck, "new-errors awaits-promotion", "no such column", "abort it"),
	expect("argo-analysing", model.Progressing, "", "waits for analysis errors"),
	expect("argo-metric-failed", model.Stuck, "analysis-failed", "step 2 of 3", "error-rate measured 0.31", "result < 0.05"),
	expect("argo-metric-unseen", model.Stuck, "analysis-failed", "error-rate", "may not list analysisruns"),
	expect("argo-metric-erred", model.Stuck, "analysis-failed", "error-rate could not be measured", "mend what keeps"),
	expect("argo-inconclusive", model.Held, "analysis-inconclusive", "step 2 of 3", "error-rate measured 0.1,"),
	expect("argo-job-failed", model.Stuck, "analysis-failed", "step 2 of 2", "smoke ran Job", "checkout answered 500"),
	expect("argo-deadline", model.Stuck, "canary-aborted", "until its deadline"),
	expect("argo-invalid", model.Stuck, "spec-invalid", `service "active" not found`),
	expect("argo-blue-green", model.Held, "awaits-promotion", "no live traffic", "preview › .* › switch"),
	expect("argo-blue-green-aborted", model.Stuck, "canary-aborted", "spec still asks for revision 2"),
	expect("argo-standby", model.Complete, "", "keeps 1 old pod without traffic"),
	expect("argo-reference", model.Held, "awaits-promotion", "rollout/pay", "RELEASE.* one → two"),
	expect("argo-routed", model.Held, "awaits-promotion", "5% of traffic"),
	expect("argo-unseen", model.Unknown, "foreign-controller", "rollouts.argoproj.io"),

	expect("flagger-initialized", model.Complete, "", "canary/web", "1 of 1 available", "Initialized"),
	expect("flagger-unnoticed", model.Progressing, "", "Flagger to notice"),
	expect("flagger-iterating", model.Progressing, "", `Progressing, iteration \d of \d`, "failed checks 0 of", "one → two"),
	expect("flagger-weighted", model.Progressing, "", "20% of traffic", `\[. 20%\] › 40%`),
	expect("flagger-failing", model.Progressing, "analysis-failing", `failed checks \d of 3`, "error-rate measured 0.31"),
	expect("flagger-metric-failed", model.Stuck, "analysis-failed", "step 2 of 4", "error-rate measured 0.31", "at most 0.05"),
	expect("flagger-webhook-failed", model.Stuck, "analysis-failed", "webhook smoke did not pass", "checkout answered 500"),
	expect("flagger-events-gone", model.Stuck, "canary-aborted", "gave it up", "expired"),
	expect("flagger-reverted", model.Complete, "", "has been taken back"),
	expect("flagger-crashing", model.Stuck, "crash", "bad is broken", "primary serves revision 1"),
	expect("flagger-deadline", model.Stuck, "canary-aborted", "not ready by its deadline"),
	expect("flagger-gate", model.Held, "awaits-promotion", "webhook start to approve"),
	expect("flagger-promotion-gate", model.Held, "awaits-promotion", "webhook finish to approve", "WaitingPromotion"),
	expect("flagger-traffic-gate", model.Held, "awaits-promotion", "webhook widen to approve"),
	expect("flagger-suspended", model.Held, "paused", "suspended", "spec.suspend to false"),
	expect("flagger-promoting", model.Progressing, "", "Promoting|Finalising"),
	expect("flagger-succeeded", model.Complete, "", "Succeeded", "all on revision 2"),
	expect("flagger-config-failed", model.Stuck, "analysis-failed", "nothing to take back", "configmap/settings"),
	expect("flagger-rolled-back", model.Stuck, "canary-aborted", "rollback webhook"),
	expect("flagger-daemonset-failed", model.Stuck, "analysis-failed", "one → two", "earlier template"),
	expect("flagger-no-target", model.Stuck, "spec-invalid", "Deployment web, was not found"),
	expect("flagger-unseen", model.Complete, "scaled-to-zero", "may not list canaries"),
}

// Expected returns what must be said in a situation.
func Expected(t testing.TB, name string) lab.Scenario {
	t.Helper()
	i := slices.IndexFunc(Expectations, func(s lab.Scenario) bool { return s.Name == name })
	if i < 0 {
		t.Fatalf("nothing is expected of %s", name)
	}
	return Expectations[i]
}

// Open reads a recording.
func Open(t testing.TB, name string) *recording.Recording {
	t.Helper()
	file, err := files.Open(name + ".rolltop")
	if err != nil {
		t.Fatal(err)
	}
	played, err := recording.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	return played
}
