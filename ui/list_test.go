package ui

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

func TestTheCursorFollowsTheWorstRowUntilItIsMoved(t *testing.T) {
	snapshot := many(t, 4)
	showing(t, snapshot, 80, 24).receives(reversed(snapshot)).shows("▸✖ shop/svc-3")
	showing(t, snapshot, 80, 24).press("enter esc").receives(reversed(snapshot)).shows("▸✖ shop/svc-3")
	showing(t, snapshot, 80, 24).press("j").receives(reversed(snapshot)).shows("▸✖ shop/svc-1")
	showing(t, snapshot, 80, 24).press("j k").receives(reversed(snapshot)).shows("▸✖ shop/checkout")
}

func TestTheCursorStaysOnWhatAFilterFound(t *testing.T) {
	showing(t, many(t, 4), 80, 24).press("/ - 2 enter esc").shows("▸✖ shop/svc-2", "svc-3")
}

func TestADialogSaysIfTheCursorMovedJustBeforeTheKey(t *testing.T) {
	const warning = "the cursor went from deployment/checkout to deployment/svc-3"
	snapshot := many(t, 4)
	synctest.Test(t, func(t *testing.T) {
		s := showing(t, snapshot, 80, 24).receives(reversed(snapshot))
		time.Sleep(300 * time.Millisecond)
		s.press("u").shows("Undo deployment/svc-3", warning)
		time.Sleep(time.Second)
		s.press("esc esc u").shows("Undo deployment/svc-3").lacks(warning)
	})
}

func TestLeavingTheOneRolloutThatWasAskedForShowsItsNamespace(t *testing.T) {
	s := showing(t, incident(t), 80, 24).press("esc")
	if len(s.feed.scopes) != 1 || s.feed.scopes[0].Namespace != "shop" || len(s.feed.scopes[0].Targets) > 0 {
		t.Fatal(s.feed.scopes)
	}
	s.receives(&store.Snapshot{}).receives(reversed(many(t, 3))).shows("▸✖ shop/checkout")
}

func TestARolloutThatMayNoLongerBeListedIsNotCalledDeleted(t *testing.T) {
	snapshot := incident(t)
	s, emptied := showing(t, snapshot, 80, 24), *snapshot
	emptied.Verdicts = nil
	s.receives(&emptied).shows("It does not exist")
	emptied.Unseen = []model.Kind{model.Deployment}
	s.receives(&emptied).shows("you may no longer list deployments").lacks("does not exist")
}

func TestTheColumnsOfTheHelpNeitherTouchNorCutALine(t *testing.T) {
	s := showing(t, incident(t), 80, 100).press("?")
	for _, binding := range s.current.Keys {
		start, _, _ := strings.Cut(binding.Help, " ")
		isListed := len(binding.Keys) > 0 && strings.Contains(squeezed(s.text()), " "+binding.Keys[0]+" "+start)
		if isListed && binding.Places&keymap.Rollout != 0 && !strings.Contains(strings.ReplaceAll(s.text(), "\n", " "), binding.Help+" ") {
			t.Errorf("%q does not stand by itself in:\n%s", binding.Help, s.text())
		}
	}
}
