package wording_test

import (
	"strings"
	"testing"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/wording"
)

func TestRecoveryIsNotClaimedForPodsOlderThanTheirConfig(t *testing.T) {
	for name, want := range map[string]string{
		"undone-onto-changed-secret": "undo: serving, but on pods that are older than the change to Secret login",
		"config-touched-not-changed": "undo: recovered",
	} {
		snapshot, v := recordings.Final(t, name)
		v.Actions = []model.ActionRecord{{
			Time: snapshot.Now, Action: model.Undo, Summary: "undo", Outcome: model.Applied,
			Generation: v.Object.GetGeneration(),
		}}
		if story, _ := wording.ActionStatus(v); !strings.HasPrefix(story, want) {
			t.Errorf("%s: %q", name, story)
		}
	}
}
