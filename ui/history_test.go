package ui

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui/screen"
)

func recordedChanges(t *testing.T) *store.Snapshot {
	played, err := recording.Open("../report/testdata/namespace.rolltop")
	if err != nil {
		t.Fatal(err)
	}
	played.Final.Playback = nil
	return played.Final
}

func TestARowSaysWhatItChangedForAnHour(t *testing.T) {
	snapshot := recordedChanges(t)
	s := showing(t, snapshot, 100, 24).shows("env RELEASE one → two, by kubectl set")
	later := *snapshot
	later.Now = later.Now.Add(time.Hour)
	s.receives(&later).lacks("one → two")
	s.press("h").shows("No change is on record in the last 1h. tab looks further back.")
	s.press("tab").shows("6 changes in the last 6h")
}

func TestTheHistoryReadsConfigOnlyWhileItIsOpen(t *testing.T) {
	s := showing(t, recordedChanges(t), 80, 24).press("h").shows("secret/login complete edited password")
	readsValues := func(need model.Need) bool { return need.Kind == model.Secret && !need.MetadataOnly }
	if needs := s.feed.focus.Needs; len(needs) != 2 || slices.ContainsFunc(needs, readsValues) {
		t.Errorf("it needs %v", needs)
	}
	if s.press("esc"); len(s.feed.focus.Needs) > 0 {
		t.Errorf("the list needs %v", s.feed.focus.Needs)
	}
}

func TestTheHistoryOpensAChangesRolloutButNeverActs(t *testing.T) {
	s := showing(t, recordedChanges(t), 80, 24).press("h j").shows("rev 2: deploy, by kubectl set")
	s.press("u").shows("list of past changes").lacks("Undo deployment")
	s.press("enter").shows("› deployment/cart").press("esc").shows("6 changes", "rev 2: deploy")
}

func TestTheHistoryNamesAsManyDifferencesAsFit(t *testing.T) {
	showing(t, incident(t), 160, 45).press("esc h").shows("BY CHANGE", "kubectl apply v41 → v42, memory limit 256Mi → 64Mi")
	showing(t, incident(t), 60, 15).press("esc h").shows("v41 → v42 and 1 more").lacks("BY")
}

func TestSavingInTheHistorySavesTheHistory(t *testing.T) {
	var saved string
	s := showing(t, recordedChanges(t), 80, 24, func(o *screen.Options) {
		o.Save = func(name, markdown string) (string, error) {
			saved = markdown
			return name + ".md", nil
		}
	}).press("h")
	s.Update(s.screens.top().Update(s.frame(), screen.KeyMsg{Name: keymap.Save}).Command())
	s.shows("─ History", "Saved the history as history.md")
	for _, words := range []string{"## History of", "### Changes in the last 1h", "deployment/cart", "secret/login"} {
		if !strings.Contains(saved, words) {
			t.Errorf("no %q in:\n%s", words, saved)
		}
	}
}

func TestTheHistoryOfAStaleClusterDoesNotLookLive(t *testing.T) {
	snapshot := recordedChanges(t)
	snapshot.Link = store.Link{State: store.Stale, Since: snapshot.Now, Problem: "no answer"}
	showing(t, snapshot, 80, 24).press("h").shows("cart unknown").lacks("cart complete")
}

func TestAReportWaitsForItsLogs(t *testing.T) {
	whole := incident(t)
	brief, v := *whole, *whole.Verdicts[0]
	v.Detailed, v.Provisional = true, true
	brief.Verdicts = []*model.Verdict{&v}
	showing(t, &brief, 80, 24).press("s").shows("Saving a report").press("j").lacks("Saving a report")
}
