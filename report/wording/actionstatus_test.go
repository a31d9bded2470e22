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
		"undone-onto-changed-secret": "undo: the old pods serve, but a fresh one is not proven: Secret login has changed",
		"config-touched-not-changed": "undo: the old pods serve; none has started since",
	} {
		snapshot, v := recordings.Final(t, name)
		v.Actions = []model.ActionRecord{{
			Time: snapshot.Now, Action: model.Undo, Summary: "undo", Outcome: model.Applied,
			Generation: v.Object.GetGeneration(),
		}}
		if story, _ := wording.ActionStatus(v, v.Since); !strings.HasPrefix(story, want) {
			t.Errorf("%s: %q", name, story)
		}
	}
}
