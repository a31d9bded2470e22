package plan_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/rolltop/rolltop/internal/fixtures/deliveries"
	"github.com/rolltop/rolltop/internal/fixtures/memcluster"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers"
	"github.com/rolltop/rolltop/model/deployers/flux"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/plan"
)

// A gitOps is a cluster in memory with a recorded workload, and the objects of its tool.
type gitOps struct {
	*memcluster.Cluster
	t *testing.T
	v *model.Verdict
}

func underGitOps(t *testing.T, situation string, test func(gitOps)) {
	t.Run(situation, func(t *testing.T) {
		s := deliveries.Final(t, deliveries.Path(situation))
		synctest.Test(t, func(t *testing.T) {
			g := gitOps{memcluster.Holding(t, s.Verdicts[0]), t, s.Verdicts[0]}
			for query, answer := range s.Answers {
				for _, object := range answer.Objects {
					if deployers.KeepsState(query.Kind) {
						g.Put("owner", object)
					}
				}
			}
			test(g)
		})
	})
}

func (g gitOps) find(places ...model.Ref) (model.Object, model.Status) {
	for _, object := range g.List(places[0].Kind, "") {
		if object.GetName() == places[0].Name {
			return object, model.Present
		}
	}
	return nil, model.Absent
}

func (g gitOps) reversion() model.Likelihood {
	tool, _ := deployers.Of(g.v.Owner())
	return tool.Reversion(g.v.Rollout, g.find).Likelihood
}

// settings are the specs of the objects that a hold may suspend.
func (g gitOps) settings() (specs []string) {
	for _, s := range g.v.Undo.Reversion.Hold {
		object, _ := g.find(s.Ref)
		var fields struct{ Spec json.RawMessage }
		_ = json.Unmarshal(plan.Encode(object), &fields)
		specs = append(specs, string(fields.Spec), object.GetAnnotations()[model.HoldAnnotation])
	}
	return specs
}

func (g gitOps) plans(request plan.Request) (*plan.Plan, []model.Check) {
	g.t.Helper()
	g.v.Delivery = deployers.DeliveryOf(g.v.Rollout, g.find)
	p, err := plan.For(request, g.v, g.Now())
	if err != nil {
		g.t.Fatal(err)
	}
	return p, g.Ask(p)
}

func (g gitOps) takes(request plan.Request) {
	g.t.Helper()
	if p, answers := g.plans(request); g.Run(p, answers...) != nil {
		g.t.Fatalf("%s failed: %+v", request.Action, answers)
	}
}

var holdIfNeeded = plan.Request{Action: model.Undo, Hold: plan.HoldIfNeeded}

func TestAHoldStopsTheToolAndLiftingItRestoresWhatWasThere(t *testing.T) {
	for _, situation := range []string{"argo-cd-self-heal", "argo-cd-parent", "argo-cd-label", "flux-helm-drift"} {
		underGitOps(t, situation, func(g gitOps) {
			before := g.settings()
			if g.plans(holdIfNeeded); !slices.Equal(g.settings(), before) {
				g.t.Error("the dry run has written")
			}
			if g.takes(holdIfNeeded); g.reversion() != model.WillNot {
				g.t.Errorf("it %s put it back all the same", g.reversion())
			}
			if g.takes(plan.Request{Action: model.LiftHold}); !slices.Equal(g.settings(), before) || g.reversion() != model.Will {
				g.t.Errorf("it was %s, and is %s", before, g.settings())
			}
		})
	}
}

func TestNothingIsSuspendedUnlessThatIsNeededAndWanted(t *testing.T) {
	for situation, request := range map[string]plan.Request{
		"argo-cd-no-self-heal": holdIfNeeded, "argo-cd-sync-failed": holdIfNeeded, "flux-helm-failed": holdIfNeeded,
		"argo-cd-self-heal": {Action: model.Undo},
	} {
		underGitOps(t, situation, func(g gitOps) {
			before := g.settings()
			if g.takes(request); !slices.Equal(g.settings(), before) {
				g.t.Errorf("it was %s, and is %s", before, g.settings())
			}
		})
	}
}

func TestAHoldEndsASyncThatWouldTryAgain(t *testing.T) {
	underGitOps(t, "argo-cd-retrying", func(g gitOps) {
		g.takes(holdIfNeeded)
		if app, _ := g.find(g.v.Undo.Reversion.Hold[0].Ref); !strings.Contains(string(plan.Encode(app)), `"phase":"Terminating"`) {
			g.t.Error("the sync goes on")
		}
	})
}

func TestAParentStaysSuspendedWhileAnotherChildIsHeld(t *testing.T) {
	underGitOps(t, "argo-cd-parent", func(g gitOps) {
		g.takes(holdIfNeeded)
		ref := g.v.Undo.Reversion.Hold[0].Ref
		parent, _ := g.find(ref)
		note := model.HoldNoteOf(parent)
		note.For = append(note.For, "another")
		parent.GetAnnotations()[model.HoldAnnotation] = string(plan.Encode(note))
		g.Put("rolltop", parent)
		g.takes(plan.Request{Action: model.LiftHold})
		if parent, _ = g.find(ref); !slices.Equal(model.HoldNoteOf(parent).For, []string{"another"}) || strings.Contains(g.settings()[0], "automated") {
			g.t.Errorf("%s is left as %s", kinds.RefOf(parent), g.settings()[:2])
		}
	})
}

func TestAHoldIsNotLiftedOntoTheCommitThatWasUndone(t *testing.T) {
	for _, situation := range []string{"argo-cd-held", "flux-held", "flux-helm-held"} {
		underGitOps(t, situation, func(g gitOps) {
			if p, answers := g.plans(plan.Request{Action: model.LiftHold}); !strings.Contains(p.Blocker(answers), "has seen no fix in Git") {
				g.t.Errorf("nothing blocks it: %+v", p.Findings(answers))
			}
		})
	}
}

func TestAHelmReleaseIsNotLetGoBeforeTheFixHasReachedIt(t *testing.T) {
	const fix = "main@sha1:f1f1f1f1f1f1f1f1f1f1f1f1f1f1f1f1f1f1f1f1"
	for status, isBlocked := range map[string]bool{
		`"conditions": [{"type": "Ready", "status": "Unknown", "reason": "Progressing"}]`:                              true,
		`"conditions": [{"type": "Ready", "status": "False", "reason": "BuildFailed"}]`:                                true,
		`"conditions": [{"type": "Healthy", "status": "Unknown", "message": "Running health checks for ` + fix + `"}]`: false,
		`"conditions": [{"type": "Ready", "status": "False", "reason": "HealthCheckFailed"}]`:                          false,
		`"lastAppliedRevision": "` + fix + `"`:                                                                         false,
	} {
		underGitOps(t, "flux-helm-held", func(g gitOps) {
			parent := g.List(flux.KustomizationKind, "")[0]
			if err := json.Unmarshal([]byte(`{"status": {"lastAttemptedRevision": "`+fix+`", `+status+`}}`), parent); err != nil {
				g.t.Fatal(err)
			}
			g.Put("flux", parent)
			if p, answers := g.plans(plan.Request{Action: model.LiftHold}); (p.Blocker(answers) != "") != isBlocked {
				g.t.Errorf("with %s: %+v", status, p.Findings(answers))
			}
		})
	}
}

// The file has the annotation in its first format, and is never edited.
func TestAHoldThatWasStoredEarlierIsLifted(t *testing.T) {
	stored, err := os.ReadFile("testdata/hold-1.json")
	if err != nil {
		t.Fatal(err)
	}
	underGitOps(t, "argo-cd-held", func(g gitOps) {
		app, _ := g.find(g.v.Delivery.Held[0].Ref)
		app.GetAnnotations()[model.HoldAnnotation] = strings.ReplaceAll(string(stored), "APP", app.GetName())
		g.Put("rolltop", app)
		if g.takes(plan.Request{Action: model.LiftHold}); !strings.Contains(g.settings()[0], `{"selfHeal":true,"prune":true}`) {
			g.t.Errorf("it is left as %s", g.settings())
		}
	})
}

func TestAHoldThatSomeoneHasHalfEndedCanStillBeLifted(t *testing.T) {
	for situation, resume := range map[string]string{
		"flux-helm-stated-held": `{"spec": {"suspend": false}}`, "argo-cd-parent-held": `{"spec": {"syncPolicy": {"automated": {}}}}`,
	} {
		underGitOps(t, situation, func(g gitOps) {
			held := g.v.Delivery.Held
			own, _ := g.find(held[0].Ref)
			if err := json.Unmarshal([]byte(resume), own); err != nil {
				g.t.Fatal(err)
			}
			g.Put("someone", own)
			g.takes(plan.Request{Action: model.LiftHold})
			for _, s := range held {
				if object, _ := g.find(s.Ref); model.HoldNoteOf(object) != nil || object.GetAnnotations()[flux.HoldKey] != "" {
					g.t.Errorf("%s is left with %v", s.Ref, object.GetAnnotations())
				}
			}
			if own, _ = g.find(held[0].Ref); strings.Contains(string(plan.Encode(own)), `"selfHeal":true`) {
				g.t.Error("their own setting was overwritten")
			}
		})
	}
}
