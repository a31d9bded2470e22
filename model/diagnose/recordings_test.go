package diagnose_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/rolltop/rolltop/e2e/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/report"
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
		if c := v.Comparison; c != nil && c.Failure.Strong() { // only then does the list go on sampling
			inList.Comparison = &model.Comparison{Comparison: c.Comparison, OldRevision: c.OldRevision, Logs: c.Logs}
		}
		brief := diagnose.Verdict(inList)
		if brief.State != v.State || !slices.Equal(ids(brief), ids(v)) {
			t.Errorf("%s is %s %v in the list", want.Name, brief.State, ids(brief))
		}
		if i := slices.IndexFunc(brief.Needs, func(need model.Need) bool { return need.Kind != model.Lease && need.Kind != model.Quota }); i >= 0 {
			t.Errorf("for %s the list reads %+v", want.Name, brief.Needs[i])
		}
		if slices.ContainsFunc(v.Needs, func(need model.Need) bool { return need.Kind == model.Secret }) {
			t.Errorf("the verdict of %s reads a Secret", want.Name)
		}
	}
}

func TestTheDocsHaveEveryCauseAndNoOther(t *testing.T) {
	inCode := []string{string(report.NotFound), string(report.Unreachable), string(report.Forbidden)}
	sources, _ := filepath.Glob("*.go")
	for _, path := range sources {
		source, _ := os.ReadFile(path)
		for _, m := range regexp.MustCompile(`\bid(?::|(?:, [\w.]+)* =) "([a-z-]+)"`).FindAllSubmatch(source, -1) {
			inCode = append(inCode, string(m[1]))
		}
	}
	slices.Sort(inCode)
	page, _ := os.ReadFile("../../docs/causes.md")
	var inDocs []string
	for _, m := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|").FindAllSubmatch(page, -1) {
		inDocs = append(inDocs, string(m[1]))
	}
	if slices.Sort(inDocs); !slices.Equal(slices.Compact(inCode), inDocs) {
		t.Errorf("the rules have %v\nthe docs have  %v", slices.Compact(inCode), inDocs)
	}
	// These come from the command line, or from registries that the lab does not have; other tests cover them.
	recorded := []model.CauseID{report.NotFound, report.Unreachable, report.Forbidden, "image-rate-limited", "image-pull-failed"}
	for _, e := range recordings.Expectations(t) {
		recorded = append(recorded, e.Causes...)
	}
	for _, id := range inDocs {
		if !slices.Contains(recorded, model.CauseID(id)) {
			t.Errorf("no scenario has the cause %s", id)
		}
	}
}

func BenchmarkVerdict(b *testing.B) {
	for _, name := range []string{"healthy", "crash-bad-env"} {
		snapshot, v := recordings.Final(b, name)
		for mode, detailed := range map[string]bool{"list": false, "detailed": true} {
			b.Run(name+"/"+mode, func(b *testing.B) {
				for b.Loop() {
					diagnose.Verdict(diagnose.Input{Rollout: v.Rollout, Now: snapshot.Now.Add(time.Second), Answers: snapshot, Detailed: detailed})
				}
			})
		}
	}
}
