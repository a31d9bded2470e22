package plan_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
)

func TestAnUndoIsMadeUnaskedOnlyIfItHelpsAndTheDeployIsRecent(t *testing.T) {
	const helps = "<nil>"
	for _, c := range []struct {
		recording string
		waitAfter time.Duration
		want      string
	}{
		{"crash-bad-env", 0, helps},
		{"crash-bad-env", 15 * time.Minute, helps},
		{"crash-bad-env", 25 * time.Minute, "nothing was deployed just now"},
		{"old-pods-fail-too", 0, "fail in the same way"},
		{"segfault-first-revision", 0, "nothing to go back to"},
	} {
		snapshot, v := recordings.Final(t, c.recording)
		members := []*model.Verdict{v}
		batch, err := plan.ForEach(plan.Request{Action: model.Undo, Unattended: true}, members, snapshot.Now)
		if err == nil {
			err = plan.Helps(batch, &model.Release{Members: members, Changed: members}, snapshot.Now.Add(c.waitAfter))
		}
		if got := fmt.Sprint(err); !strings.Contains(got, c.want) {
			t.Errorf("%+v: %s", c, got)
		}
	}
}
