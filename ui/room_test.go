package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	realshop "github.com/rolltop/rolltop/internal/fixtures/shop"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui/screen"
)

// brokenShop is a release whose checkout fails, as its list shows it.
func brokenShop(t *testing.T) *store.Snapshot {
	snapshot := *realshop.Open(t, "checkout-key-error-watching").Final
	snapshot.Playback, snapshot.Scope = nil, store.Scope{Namespace: snapshot.Scope.Namespace}
	return &snapshot
}

func TestGoldenScreensOfTheShop(t *testing.T) {
	snapshot := brokenShop(t)
	var all strings.Builder
	for _, size := range [][2]int{{80, 24}, {120, 35}, {200, 50}} {
		for _, keys := range []string{"", "enter", "j enter"} {
			fmt.Fprintf(&all, "=== %v %s\n%s\n", size, keys, showing(t, snapshot, size[0], size[1]).press(keys).text())
		}
	}
	golden(t, "shop", all.String())
}

func TestThePreviewReadsNothingUntilTheCursorRests(t *testing.T) {
	s := showing(t, many(t, 30), 200, 50)
	var rest tea.Cmd
	for range 10 {
		if _, rest = s.Update(keyPress("j")); len(s.feed.focus.Several)+len(s.feed.focus.Needs) > 0 {
			t.Fatalf("it reads %+v while the cursor moves", s.feed.focus)
		}
	}
	s.Update(rest())
	if several := s.feed.focus.Several; len(several) != 1 || several[0].Name != "svc-10" {
		t.Errorf("at rest it reads %v", several)
	}
	s.shows("WHY", "NEXT", "╭ OLD", "╭ NEW")
}

func (s session) click(words string) session {
	s.t.Helper()
	rows := strings.Split(s.text(), "\n")
	y := slices.IndexFunc(rows, func(row string) bool { return strings.Contains(row, words) })
	if y < 0 {
		s.t.Fatalf("no %q in:\n%s", words, s.text())
	}
	before, _, _ := strings.Cut(rows[y], words)
	s.Update(tea.MouseClickMsg{X: len([]rune(before)), Y: y, Button: tea.MouseLeft})
	return s
}

func TestAClickSelectsAndNeverConfirms(t *testing.T) {
	s := showing(t, many(t, 30), 80, 24).click("svc-7").shows("▸✖ shop/svc-7")
	s.Update(tea.MouseWheelMsg{Button: tea.MouseWheelDown})
	s.shows("▸✖ shop/svc-8")

	snapshot := incident(t)
	v := snapshot.Verdicts[0]
	pod := v.SortedPods(v.Old[0])[1].Name
	s = showing(t, snapshot, 120, 35).click(pod[len(pod)-5:]).press("d").shows(pod).press("esc u")
	before := s.text()
	if s.click("esc cancel").text() != before {
		t.Errorf("a click changed the dialog:\n%s", s.text())
	}
}

func TestATerminalThatIsOutOfFocusIsNotified(t *testing.T) {
	s := showing(t, incident(t), 80, 24, func(o *screen.Options) { o.Bell = true })
	v := s.current.Snapshot.Verdicts[0]
	sent := func() string { return fmt.Sprint(s.ring(v)()) }
	if strings.Contains(sent(), "\x1b]9;") {
		t.Errorf("in focus it sends %q", sent())
	}
	if s.Update(tea.BlurMsg{}); !strings.Contains(sent(), "\x1b]9;rolltop: "+v.String()+" is stuck") {
		t.Errorf("out of focus it sends %q", sent())
	}
}

func TestTheHelpListsWhatWorksHereAndRunsIt(t *testing.T) {
	s := showing(t, incident(t), 80, 60).press("?").shows("undo").lacks("canary", "Flux", "in a dialog", "mark rows")
	s.press("/ e v e n t s enter").shows("enter events").press("enter").shows("─ Events")
	showing(t, incident(t), 80, 60, func(o *screen.Options) { o.ReadOnly = true }).
		shows("Someone who may change it can undo").press("?").lacks("undo")
}

func TestALogIsFoldedForReadingAndRawOnAKey(t *testing.T) {
	written := mask.RawLines(
		`{"level":30,"time":1767322800000,"orderId":17,"msg":"cart is ready"}`,
		`10.0.0.1 - - [02/Jan/2026:03:00:01 +0000] "GET /healthz HTTP/1.1" 200 2 "-" "kube-probe/1.34"`,
		"cache is cold", "cache is cold", "cache is cold",
		"ERROR checkout failed", "Traceback (most recent call last):",
		`  File "/usr/lib/python3/site-packages/flask/app.py", line 9, in run`, "    return dispatch()",
		`  File "/usr/lib/python3/site-packages/flask/app.py", line 7, in dispatch`, "    return view()",
		`  File "/app/app.py", line 3, in checkout`, "    total += order['tax']", "KeyError: 'tax'")
	snapshot := incident(t)
	s := showing(t, snapshot, 120, 30).press("l")
	next := *snapshot
	next.Answers = map[model.Query]model.Answer{s.lastNeed(): {Status: model.Present, Lines: new(mask.Log).Mask(written, nil)}}
	s.receives(&next).lacks("orderId", "healthz", "flask").shows(time.UnixMilli(1767322800000).UTC().Format("Jan _2"),
		"INFO cart is ready", "(1 probe hidden)", "cache is cold ×3", "2 library frames", "order['tax']", "KeyError")
	s.press("E").shows("checkout failed", "app.py", "KeyError").lacks("cache is cold")
	s.press("E v").shows("orderId", "healthz", "flask").lacks("×3")
}

func TestOneKeyWidensALogFromAPodToItsRelease(t *testing.T) {
	s := showing(t, brokenShop(t), 80, 24).press("j enter l L").shows("Logs of the new side").press("L").shows("Logs of the release")
	if needs := s.feed.focus.Needs; len(needs) < len(s.current.Snapshot.Releases[0].Members) {
		t.Errorf("it reads only %v", needs)
	}
}
