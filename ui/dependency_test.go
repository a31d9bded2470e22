package ui

import (
	"reflect"
	"slices"
	"testing"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// dependent is the incident with a cause that points at the second rollout, svc-1.
func dependent(t *testing.T) *store.Snapshot {
	snapshot := many(t, 2)
	victim := snapshot.Verdicts[0]
	victim.Causes = slices.Clone(victim.Causes)
	victim.Causes[0].Culprit = snapshot.Verdicts[1].Ref
	victim.Causes[0].BlamesWorkload = true
	return snapshot
}

func TestOneKeyGoesToTheWorkloadThatIsBehindAFailureAndEscComesBack(t *testing.T) {
	s := showing(t, dependent(t), 80, 24).press("enter").shows("b go to svc-1")
	s.press("w b").shows("› deployment/svc-1", "esc back to checkout").lacks("b go to", "─ Why")
	if s.feed.focus.Rollout.Name != "svc-1" {
		t.Errorf("it reads more of %s", s.feed.focus.Rollout)
	}
	s.press("u").shows("Undo deployment/svc-1")
	s.press("esc esc").shows("› deployment/checkout", "STUCK")
	if s.press("esc").shows("ROLLOUT"); len(s.feed.scopes) > 0 {
		t.Errorf("the scope was changed to %v", s.feed.scopes)
	}
}

func TestADependencyIsReadIfOnlyOneRolloutWasAskedFor(t *testing.T) {
	both := dependent(t)
	alone := *both
	alone.Verdicts, alone.Scope = both.Verdicts[:1], store.Scope{Targets: []model.Ref{both.Verdicts[0].Ref}}
	both.Scope = store.Scope{Namespace: "shop", Targets: []model.Ref{both.Verdicts[0].Ref, both.Verdicts[1].Ref}}

	s := showing(t, &alone, 80, 24).press("b").receives(&alone).shows("Reading deployment/svc-1")
	s.receives(&store.Snapshot{Scope: both.Scope}).shows("› deployment/checkout").lacks("does not exist")
	s.receives(both).shows("› deployment/svc-1").lacks("Reading")
	s.press("esc").shows("› deployment/checkout").press("esc")
	if want := []store.Scope{both.Scope, {Namespace: "shop"}}; !reflect.DeepEqual(s.feed.scopes, want) {
		t.Errorf("the scopes were %v", s.feed.scopes)
	}

	deleted := alone
	deleted.Scope = both.Scope
	showing(t, &alone, 80, 24).press("b").receives(&deleted).shows("svc-1 does not exist, or you may not read it")
}
