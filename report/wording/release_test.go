package wording_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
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
		summary := wording.ReleaseSummary(&model.Release{Members: []*model.Verdict{v}, History: history}, time.Time{}, "", wording.Hints{})
		if got := summary[0].String(); !strings.HasSuffix(got, want) {
			t.Errorf("with a revision %s after the undo: %q", after, got)
		}
	}
}

func TestAReleaseOffersToGoBackWholeOnlyIfThatWouldHelp(t *testing.T) {
	for scenario, want := range map[string]bool{"crash-bad-env": true, "two-dead-nodes": false, "healthy": false} {
		_, v := recordings.Final(t, scenario)
		release := &model.Release{Members: []*model.Verdict{v}}
		release.Name, release.Namespace = "shop", v.Namespace
		summary := wording.ReleaseSummary(release, time.Time{}, "", wording.Hints{Command: "rolltop"})
		last := summary[len(summary)-1].String()
		if strings.HasSuffix(last, "rolltop undo release/shop -n "+v.Namespace) != want {
			t.Errorf("with %s it ends: %s", scenario, last)
		}
	}
}
