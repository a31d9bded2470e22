package ui

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/deployers/flux"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/timeline"
	"github.com/rolltop/rolltop/store"
)

func (p *program) wroteTo(names string) {
	p.t.Helper()
	var written []string
	for _, applied := range p.feed.applied {
		written = append(written, applied.From.Name)
	}
	if got := strings.Join(written, " "); got != names {
		p.t.Errorf("it wrote to %q, and not to %q:\n%s", got, names, p.text())
	}
}

// tell runs a test on its own clock.
func tell(t *testing.T, snapshot *store.Snapshot, story func(*program)) {
	synctest.Test(t, func(t *testing.T) {
		story(running(showing(t, snapshot, 80, 24), false))
	})
}

var blocker = model.Check{Grade: model.Fails, Text: "Secret db is gone", Blocks: true}

func answersAfter(d time.Duration, check model.Check) []plan.Inquiry {
	return []plan.Inquiry{{About: "the target", Ask: func(ctx context.Context) model.Check {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
		return check
	}}}
}

func TestABlockedUndoWantsTheNameWheneverItsCheckAnswers(t *testing.T) {
	snapshot := incident(t)
	for _, delay := range []time.Duration{0, 550 * time.Millisecond, time.Second, 2900 * time.Millisecond} {
		tell(t, snapshot, func(p *program) {
			p.feed.inquiries = answersAfter(delay, blocker)
			p.lives("u 600ms y 4s").shows("Secret db is gone", "not expected to work. Type checkout")
			p.wroteTo("")
			p.lives("backspace 100ms type:checkout").shows("enter undo anyway")
			p.lives("enter 1s").wroteTo("checkout")
		})
	}
}

func TestABlockedDialogStillCancelsAndOffersOtherRevisions(t *testing.T) {
	tell(t, incident(t), func(p *program) {
		p.feed.inquiries = answersAfter(0, blocker)
		p.lives("u 600ms n").lacks("Type checkout")
		p.lives("u 600ms z").shows("─ History").lacks("Type checkout")
	})
}

func TestAnUndoWaitsForItsChecksAndOneThatGetsNoAnswerBlocksIt(t *testing.T) {
	tell(t, incident(t), func(p *program) {
		p.feed.inquiries = answersAfter(10*time.Second, advice.Unanswered("the dry run").Check())
		p.lives("u 600ms y 9s").shows("waiting for the checks")
		p.lives("2s").shows("A check got no answer", "Type checkout")
		p.wroteTo("")
	})
}

func TestUnderFluxTheDialogOffersAHoldAndTheFooterItsLifting(t *testing.T) {
	snapshot := incident(t)
	object := snapshot.Verdicts[0].Object
	showing(t, snapshot, 80, 24).lacks("lift").press("u").lacks("hold Flux")
	object.SetLabels(map[string]string{
		"kustomize.toolkit.fluxcd.io/name": "shop", "kustomize.toolkit.fluxcd.io/namespace": "flux-system",
	})
	s := showing(t, snapshot, 100, 40).press("u").shows("H hold Flux off").lacks("→ " + flux.HoldValue)
	s.press("H").shows("H do not hold", "→ "+flux.HoldValue)
	s.press("H").shows("H hold Flux off")
	object.SetAnnotations(map[string]string{flux.HoldKey: flux.HoldValue})
	showing(t, snapshot, 80, 24).shows("H lift hold").press("H").shows("Lift the hold on deployment/checkout")
}

func TestOneDialogActsOnEveryMarkedRow(t *testing.T) {
	tell(t, many(t, 3), func(p *program) {
		p.lives("m j m").shows("2 marked", "u undo these")
		p.lives("u 600ms").shows("Undo 2 workloads on lab", "deployment/checkout", "deployment/svc-2")
		p.lives("y 1s").shows("done for 2 workloads").lacks("marked")
		p.wroteTo("checkout svc-2")
	})
}

func TestSeveralPlansWaitForTheWholeVerdicts(t *testing.T) {
	brief := many(t, 2)
	brief.Verdicts[1].Detailed = false
	s := showing(t, brief, 80, 24).press("m m u").shows("reading what it would change")
	if !slices.Equal(s.feed.focus.Several, refsOf(brief.Verdicts)) {
		t.Errorf("it asks for %v", s.feed.focus.Several)
	}
	s.receives(many(t, 2)).shows("Undo 2 workloads")
}

func TestAReleaseGoesBackWholeOrOnlyWhereItFails(t *testing.T) {
	snapshot := shop(t)
	core := snapshot.Releases[0]
	core.Changed = core.Members[:3]
	tell(t, snapshot, func(p *program) { // another program wrote audit, which works: that may be a hotfix
		p.lives("u 600ms").shows("3 left alone").lacks("deployment/audit undo")
	})
	managers := core.Members[2].Object.GetManagedFields()
	for i := range managers {
		managers[i].Manager = timeline.Latest(core.Members[0].Rollout).Manager
	}
	tell(t, snapshot, func(p *program) {
		p.lives("u 600ms").shows("Undo release/core on lab", "deployment/audit", "2 left alone", "tab only the failing")
		p.lives("y 1s").wroteTo("billing ledger audit")
	})
	tell(t, snapshot, func(p *program) {
		p.lives("u 600ms tab y 1s").shows("tab all that it changed").lacks("deployment/audit undo")
		p.wroteTo("")
		p.lives("y 1s").wroteTo("billing ledger")
	})
}

func TestAFailureHalfWaySaysWhatWasDone(t *testing.T) {
	tell(t, many(t, 2), func(p *program) {
		p.feed.refused = "svc-1"
		p.lives("m m u 600ms y 20s").shows("1 of 2 done",
			"✔ deployment/checkout: undo to revision 1: applied", "✖ deployment/svc-1: undo to revision 1: refused")
		p.lives("esc").lacks("1 of 2 done")
	})
}

func TestAWarningAboutOneOfManyPlansIsInViewWithoutScrolling(t *testing.T) {
	snapshot := many(t, 6)
	snapshot.Verdicts[5].Strategy.Type = model.Recreate
	showing(t, snapshot, 80, 24).press("m m m m m m r").shows("outage: Recreate", "(svc-5)", "more lines")
}

func TestQuittingWaitsForAWriteAndStaysForItsFailure(t *testing.T) {
	snapshot := incident(t)
	for _, c := range []struct {
		story, refused string
		ends           bool
	}{{"q 1s", "", false}, {"q 3s", "", true}, {"q q", "", true}, {"q j 3s", "", false}, {"q 3s", "checkout", false}} {
		tell(t, snapshot, func(p *program) {
			p.feed.writeTime, p.feed.refused = 2*time.Second, c.refused
			if p.lives("u 600ms y 800ms " + c.story); p.ended != c.ends {
				t.Errorf("%+v:\n%s", c, p.text())
			}
		})
	}
}

func TestAUserWhoMayNotPatchIsOfferedNoUndo(t *testing.T) {
	snapshot := incident(t)
	permission := model.Query{Source: model.Permission, Ref: snapshot.Verdicts[0].Ref}
	s := showing(t, snapshot, 100, 30).shows("u undoes to", "u undo")
	if !slices.Contains(s.feed.focus.Needs, model.Need{Query: permission}) {
		t.Errorf("it asks only for %v", s.feed.focus.Needs)
	}
	snapshot.Answers[permission] = model.Answer{Status: model.Forbidden}
	showing(t, snapshot, 100, 30).shows("Someone who may change it can undo").lacks("u undo").press("h").lacks("undo to this")
}
