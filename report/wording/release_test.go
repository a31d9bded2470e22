package wording_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rolltop/rolltop/e2e/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/wording"
)

func TestARollbackNamesWhatItTookBackAndALaterDeployDoesNot(t *testing.T) {
	snapshot, v := recordings.Final(t, "healthy")
	v.Undos = []model.UndoNote{{Time: snapshot.Now, To: v.New.Name, Becomes: v.New.Number}}
	for after, want := range map[time.Duration]string{
		time.Second: v.Name + " (taken back)", time.Hour: "none of its rollouts",
	} {
		history := []model.HelmRevision{{Number: 3, Created: snapshot.Now.Add(after)}}
		summary := wording.ReleaseSummary(&model.Release{Members: []*model.Verdict{v}, History: history}, "")
		if got := summary[0].String(); !strings.HasSuffix(got, want) {
			t.Errorf("with a revision %s after the undo: %q", after, got)
		}
	}
}
