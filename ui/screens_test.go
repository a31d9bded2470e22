package ui

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/aymanbagabas/go-udiff"
	"github.com/charmbracelet/x/ansi"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := "testdata/" + name + ".golden"
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, _ := os.ReadFile(path); string(want) != got {
		diff := udiff.Unified("want", "got", string(want), got)
		t.Errorf("%s differs; if that is meant, run go test ./ui -update\n%s", path, diff)
	}
}

func TestGoldenScreensAtEverySize(t *testing.T) {
	snapshot := incident(t)
	for _, size := range [][2]int{{60, 15}, {80, 24}, {160, 45}} {
		var all strings.Builder
		for _, keys := range []string{"", "esc", "w", "d", "d tab tab", "t", "e", "l", "y", "z", "u", "r", "?"} {
			fmt.Fprintf(&all, "=== %s\n%s\n", keys, showing(t, snapshot, size[0], size[1]).press(keys).text())
		}
		golden(t, fmt.Sprintf("%dx%d", size[0], size[1]), all.String())
	}
}

func TestEveryThemeDrawsTheSameWordsAndColoursTheState(t *testing.T) {
	snapshot := incident(t)
	words := showing(t, snapshot, 80, 24).text()
	for _, name := range themes.Names() {
		s := showing(t, snapshot, 80, 24, func(o *screen.Options) {
			if err := o.Theme.SetName(name); err != nil {
				t.Fatal(err)
			}
		})
		s.shows(words)
		for phrase, tone := range map[string]themes.Tone{" STUCK 59s": themes.Bad, "● live": themes.Good} {
			if !strings.Contains(s.View().Content, line.New(tone, phrase).Paint(s.theme)) {
				t.Errorf("in %s, %q is not in its colour", name, phrase)
			}
		}
	}
}

func TestInASCIINothingOfRolltopsOwnIsLost(t *testing.T) {
	snapshot := incident(t)
	for _, key := range everyKey {
		usual := showing(t, snapshot, 80, 24).press(key).text()
		ascii := showing(t, snapshot, 80, 24, func(o *screen.Options) { o.Theme.ASCII = true }).press(key).text()
		if strings.Count(ascii, "?") != strings.Count(usual, "?") {
			t.Errorf("after %s, a glyph has no stand-in:\n%s", key, ascii)
		}
	}
}

func TestEveryScenariosFactsAreOnTheFirstScreen(t *testing.T) {
	for _, want := range recordings.Expectations(t) {
		snapshot, _ := recordings.Final(t, want.Name)
		got := showing(t, snapshot, 80, 24).text()
		if faults := want.Faults(got); len(faults) > 0 || !strings.Contains(got, strings.ToUpper(string(want.State))) {
			t.Errorf("%s %v:\n%s", want.Name, faults, got)
		}
	}
}

func TestNoKeyOrSizeMakesAScreenOverflowOrPassOnControlCharacters(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, e := range recordings.Expectations(t) {
		snapshot, _ := recordings.Final(t, e.Name)
		const hostile = "arn:aws:eks:eu-west-1:123456789012:cluster/\x1b[2J設定-production"
		snapshot.Context = []string{"lab", hostile}[random.IntN(2)]
		if random.IntN(4) == 0 {
			snapshot.Playback, snapshot.Warning = nil, strings.Repeat("disk full ", 20)
			snapshot.Link = store.Link{State: store.Stale, Since: snapshot.Now}
			snapshot.Link.Problem = strings.Repeat("no answer ", 20)
		}
		ascii := random.IntN(2) == 0
		s := showing(t, snapshot, 80, 24, func(o *screen.Options) { o.Theme.ASCII, o.Protected = ascii, random.IntN(4) == 0 })
		for range 60 {
			if random.IntN(4) == 0 {
				widths := []int{random.IntN(60), 60, 61 + random.IntN(40), 300}
				heights := []int{random.IntN(15), 15, 24, 80}
				s.Update(tea.WindowSizeMsg{Width: widths[random.IntN(4)], Height: heights[random.IntN(4)]})
			}
			rows := strings.Split(s.press(everyKey[random.IntN(len(everyKey))]).text(), "\n")
			unprintable := func(r rune) bool { return r < ' ' || r >= 0x7f && (ascii || r < 0xa0) || r == '\u202e' }
			if len(rows) > max(s.height, 1) || slices.ContainsFunc(rows, func(row string) bool {
				return ansi.StringWidth(row) > s.width || strings.ContainsFunc(row, unprintable)
			}) {
				t.Fatalf("%s at %d×%d:\n%s", e.Name, s.width, s.height, strings.Join(rows, "\n"))
			}
		}
	}
}

// crowded gives the incident's old revision many pods, and a third live revision.
func crowded(t testing.TB, pods int) *store.Snapshot {
	snapshot := incident(t)
	v := snapshot.Verdicts[0]
	for i := len(v.Old[0].Pods); i < pods; i++ {
		pod := *v.Old[0].Pods[0]
		pod.Name, pod.UID = fmt.Sprintf("checkout-x-%05d", i), types.UID(fmt.Sprint(i))
		v.Old[0].Pods = append(v.Old[0].Pods, &pod)
	}
	between := *v.New
	between.Name, between.Number, between.Pods, v.New.Pods = "checkout-between", 9, v.New.Pods[:1], v.New.Pods[1:]
	v.Old = slices.Insert(v.Old, 0, &between)
	return snapshot
}

func TestAThousandPodsAndThreeLiveRevisions(t *testing.T) {
	s := showing(t, crowded(t, 1000), 80, 24).shows("OLD rev 9, 1", "▪✖ 1000/1005 ready", "more, all ready")
	s.press("tab G").shows("▸● 00999")
}

func TestLongNamesTakeTheRoomOfTheBars(t *testing.T) {
	snapshot := many(t, 2)
	showing(t, snapshot, 80, 24).shows("OLD NEW")
	snapshot.Verdicts[1].Namespace, snapshot.Verdicts[1].Name = "payments-prod", "checkout-gateway"
	showing(t, snapshot, 80, 24).shows("payments-prod/checkout-gateway stuck", "OOMKilled at 64Mi")
}

func TestHelpAndFooterFollowTheUsersBindings(t *testing.T) {
	s := showing(t, incident(t), 80, 24, func(o *screen.Options) {
		if err := o.Keys.Rebind(string(keymap.Undo), []string{"U"}); err != nil {
			t.Fatal(err)
		}
	})
	s.press("u").shows("U undoes", "logs U undo").lacks("╭ Undo")
	s.press("?").shows("U undo").lacks("u undo")
}

func TestOldDataIsMarkedWithItsAge(t *testing.T) {
	snapshot := incident(t)
	snapshot.Link = store.Link{State: store.Stale, Since: snapshot.Now, Problem: "no answer.\nCheck it."}
	snapshot.Now = snapshot.Now.Add(3 * time.Minute)
	showing(t, snapshot, 80, 24).shows("✖ stale 3m", "was ✖ STUCK").lacks("● live")
}

func BenchmarkFrame(b *testing.B) {
	for name, snapshot := range map[string]*store.Snapshot{
		"list of 1000": many(b, 1000), "rollout": incident(b), "rollout of 1000 pods": crowded(b, 1000),
	} {
		b.Run(name, func(b *testing.B) {
			s := showing(b, snapshot, 120, 40)
			for b.Loop() {
				s.receives(snapshot)
				s.View()
			}
		})
	}
}
