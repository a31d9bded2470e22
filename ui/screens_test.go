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
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/e2e/recordings"
	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/store"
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
		t.Errorf("%s differs; if that is meant, run go test ./ui -update\n%s", path, udiff.Unified("want", "got", string(want), got))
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

func TestGoldenScreensInEveryThemeAndColourDepth(t *testing.T) {
	snapshot := incident(t)
	for _, theme := range []string{"dark", "light", "high-contrast", "colorblind", "ascii"} {
		s := showing(t, snapshot, 80, 24, func(o *Options) {
			if o.Theme.ASCII = theme == "ascii"; !o.Theme.ASCII && o.Theme.SetName(theme) != nil {
				t.Fatal(theme)
			}
		})
		var all strings.Builder
		for _, depth := range []colorprofile.Profile{colorprofile.TrueColor, colorprofile.ANSI256, colorprofile.ANSI, colorprofile.ASCII} {
			fmt.Fprintf(&colorprofile.Writer{Forward: &all, Profile: depth}, "=== %s\n%s\n", depth, s.View().Content)
		}
		golden(t, theme, strings.ReplaceAll(all.String(), "\x1b", `\e`))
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
	keys := strings.Fields("j k g G tab enter esc esc / n N w d t e l p y z m x u r P ? pgdown a")
	for _, e := range recordings.Expectations(t) {
		snapshot, _ := recordings.Final(t, e.Name)
		snapshot.Context = []string{"lab", "arn:aws:eks:eu-west-1:123456789012:cluster/\x1b[2J設定-production"}[random.IntN(2)]
		if random.IntN(4) == 0 {
			snapshot.Playback, snapshot.Warning = nil, strings.Repeat("disk full ", 20)
			snapshot.Link = store.Link{State: store.Stale, Since: snapshot.Now, Problem: strings.Repeat("no answer ", 20)}
		}
		ascii := random.IntN(2) == 0
		s := showing(t, snapshot, 80, 24, func(o *Options) { o.Theme.ASCII, o.Protected = ascii, random.IntN(4) == 0 })
		for range 60 {
			if random.IntN(4) == 0 {
				s.Update(tea.WindowSizeMsg{Width: []int{random.IntN(60), 60, 61 + random.IntN(40), 300}[random.IntN(4)], Height: []int{random.IntN(15), 15, 24, 80}[random.IntN(4)]})
			}
			rows := strings.Split(s.press(keys[random.IntN(len(keys))]).text(), "\n")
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
	s := showing(t, crowded(t, 1000), 80, 24)
	if got := s.text(); !strings.Contains(got, "OLD  rev 9, 1") || !strings.Contains(got, "█✖ 1000/1005 ready") || !strings.Contains(got, "more, all ready") {
		t.Error(got)
	}
	if got := s.press("tab G").text(); !strings.Contains(got, "▸● 00999") {
		t.Error(got)
	}
}

func many(t testing.TB, count int) *store.Snapshot {
	snapshot := incident(t)
	snapshot.Scope = store.Scope{}
	for i := 1; i < count; i++ {
		v, r := *snapshot.Verdicts[0], *snapshot.Verdicts[0].Rollout
		v.Rollout, r.Name = &r, fmt.Sprint("svc-", i)
		snapshot.Verdicts = append(snapshot.Verdicts, &v)
	}
	return snapshot
}

func TestTheCursorStaysOnItsRolloutAsRowsMove(t *testing.T) {
	snapshot := many(t, 4)
	s := showing(t, snapshot, 80, 24).press("j")
	moved := *snapshot
	moved.Verdicts = slices.Clone(snapshot.Verdicts)
	slices.Reverse(moved.Verdicts)
	s.Update(snapshotMsg(&moved))
	if got := s.text(); !strings.Contains(strings.Split(got, "\n")[4], "▸✖ shop/svc-1") {
		t.Error(got)
	}
}

func TestTheCursorStaysOnWhatAFilterFound(t *testing.T) {
	if got := showing(t, many(t, 4), 80, 24).press("/ - 2 enter esc").text(); !strings.Contains(got, "▸✖ shop/svc-2") || !strings.Contains(got, "svc-3") {
		t.Error(got)
	}
}

func TestLongNamesTakeTheRoomOfTheBars(t *testing.T) {
	snapshot := many(t, 2)
	if got := showing(t, snapshot, 80, 24).text(); !strings.Contains(got, "OLD  NEW") {
		t.Error(got)
	}
	snapshot.Verdicts[1].Namespace, snapshot.Verdicts[1].Name = "payments-prod", "checkout-gateway"
	if got := showing(t, snapshot, 80, 24).text(); !strings.Contains(got, "payments-prod/checkout-gateway stuck") || !strings.Contains(got, "OOMKilled at 64Mi") {
		t.Error(got)
	}
}

func TestHelpAndFooterFollowTheUsersBindings(t *testing.T) {
	s := showing(t, incident(t), 80, 24, func(o *Options) {
		if _, err := o.Keys.Rebind(string(keymap.Undo), []string{"U"}); err != nil {
			t.Fatal(err)
		}
	})
	if got := s.press("u").text() + s.press("?").text(); !strings.Contains(got, "U undoes") || !strings.Contains(got, "  U undo  ") || !strings.Contains(got, "U      undo") || strings.Contains(got, "╭ Undo") {
		t.Error(got)
	}
}

func TestOldDataIsMarkedWithItsAge(t *testing.T) {
	snapshot := incident(t)
	snapshot.Link = store.Link{State: store.Stale, Since: snapshot.Now, Problem: "no answer.\nCheck it."}
	snapshot.Now = snapshot.Now.Add(3 * time.Minute)
	if got := showing(t, snapshot, 80, 24).text(); !strings.Contains(got, "✖ stale 3m") || !strings.Contains(got, "was ✖ STUCK") || strings.Contains(got, "● live") {
		t.Error(got)
	}
}

func BenchmarkFrame(b *testing.B) {
	for name, snapshot := range map[string]*store.Snapshot{"list of 1000": many(b, 1000), "rollout": incident(b), "rollout of 1000 pods": crowded(b, 1000)} {
		b.Run(name, func(b *testing.B) {
			s := showing(b, snapshot, 120, 40)
			for b.Loop() {
				s.Update(snapshotMsg(snapshot))
				s.View()
			}
		})
	}
}
