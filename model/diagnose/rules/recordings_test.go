package rules_test

import (
	"slices"
	"testing"
	"time"

	"github.com/rolltop/rolltop/internal/fixtures/canaries"
	"github.com/rolltop/rolltop/internal/fixtures/deliveries"
	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/internal/fixtures/shop"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules"
)

func ids(v *model.Verdict) (ids []model.CauseID) {
	for _, cause := range v.Causes {
		ids = append(ids, cause.ID)
	}
	return ids
}

// Each scenario names all its causes, so a rule that cries wolf on another's case fails here.
func TestEveryRecordingGetsItsVerdictAndNoOther(t *testing.T) {
	for _, want := range recordings.Expectations(t) {
		snapshot, v := recordings.Final(t, want.Name)
		if v.State != want.State || !slices.Equal(ids(v), want.Causes) {
			t.Errorf("%s is %s %v, want %s %v", want.Name, v.State, ids(v), want.State, want.Causes)
		}
		inList := diagnose.Input{Rollout: v.Rollout, Now: snapshot.Now, Answers: snapshot, Previous: v}
		if c := v.Comparison; c != nil && (c.Failure.Strong() || v.State == model.Degraded) { // the list goes on sampling those
			inList.Comparison = &model.Comparison{Comparison: c.Comparison, OldRevision: c.OldRevision, Logs: c.Logs}
		}
		brief := rules.Verdict(inList)
		if brief.State != v.State || !slices.Equal(ids(brief), ids(v)) {
			t.Errorf("%s is %s %v in the list", want.Name, brief.State, ids(brief))
		}
		// A suspect neighbour is looked into, also in the list. Otherwise it reads only what many rollouts share.
		hasSuspect := len(v.Neighbours.Services)+len(v.Neighbours.JobsOf)+len(v.Neighbours.FailedRuns) > 0
		for _, need := range brief.Needs {
			isShared := need.Kind == model.Lease || need.Kind == model.Quota || need.Kind == model.Autoscaler
			isWatch := need.Source == model.ObjectWatch || need.Source == model.IndexWatch
			if !isShared && !mayExcuse(need, v) && (!hasSuspect || !isWatch) {
				t.Errorf("for %s the list reads %s of %s", want.Name, need.Source, need.Ref)
			}
		}
		if slices.ContainsFunc(v.Needs, func(need model.Need) bool {
			return need.Kind == model.Secret && need.Name != "" && !need.MetadataOnly
		}) {
			t.Errorf("the verdict of %s reads a Secret", want.Name)
		}
	}
}

// mayExcuse matches what can show that a pod which seems to fail does not. The list must agree on that.
func mayExcuse(need model.Need, v *model.Verdict) bool {
	isMissing := slices.ContainsFunc(v.Causes, func(c model.Cause) bool { return c.Culprit == need.Ref && c.ID == "config-missing" })
	isRival := slices.Contains(v.Neighbours.WorkloadNeeds, need) // it may be about to give room back
	return v.State != model.Complete && (need.Source == model.RecentLog || need.Kind == model.Node || isMissing || isRival)
}

func BenchmarkVerdict(b *testing.B) {
	for _, name := range []string{"healthy", "crash-bad-env"} {
		snapshot, v := recordings.Final(b, name)
		for mode, detailed := range map[string]bool{"list": false, "detailed": true} {
			b.Run(name+"/"+mode, func(b *testing.B) {
				for b.Loop() {
					rules.Verdict(diagnose.Input{Rollout: v.Rollout, Now: snapshot.Now.Add(time.Second), Answers: snapshot, Detailed: detailed})
				}
			})
		}
	}
}

func TestEveryCauseIsDeclaredOnceAndIsTested(t *testing.T) {
	// These come from the command line, whose tests cover them.
	covered := []model.CauseID{"not-found", "unreachable", "forbidden"}
	covered = append(covered, "helm-failed", "helm-pending", "helm-unseen") // model/release has recordings of these
	for _, e := range shop.Expectations {
		covered = append(covered, e.Cause)
	}
	expectations := slices.Concat(recordings.Expectations(t), canaries.Expectations)
	for _, e := range deliveries.Expectations {
		expectations = append(expectations, e.Expectation)
	}
	for _, e := range expectations {
		covered = append(covered, e.Causes...)
	}
	for _, fixture := range textFixtures(t) {
		covered = append(covered, fixture.Expect.Causes...)
	}
	declared := map[model.CauseID]bool{}
	for _, cause := range rules.Causes() {
		if declared[cause.ID] || cause.Meaning == "" {
			t.Errorf("%s is declared twice, or has no meaning", cause.ID)
		}
		declared[cause.ID] = true
		if !slices.Contains(covered, cause.ID) {
			t.Errorf("no fixture or recording has the cause %s. docs/contributing/code.md says how to write one.", cause.ID)
		}
	}
}
