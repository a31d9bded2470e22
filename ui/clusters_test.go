package ui

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
)

func optionsFor(snapshot *store.Snapshot) screen.Options {
	return screen.Options{Feed: &stillFeed{}, Keys: keymap.Default(), Initial: snapshot, Zone: time.UTC, Pattern: "prod-*"}
}

func showingSeveral(t testing.TB, width, height int, snapshots ...*store.Snapshot) session {
	var all []screen.Options
	for _, snapshot := range snapshots {
		all = append(all, optionsFor(snapshot))
	}
	s := session{New(t.Context(), all...), t, all[0].Feed.(*stillFeed)}
	s.Update(tea.WindowSizeMsg{Width: width, Height: height})
	return s.receives(snapshots[0])
}

func (s session) feedOf(cluster int) *stillFeed { return s.clusters[cluster].Feed.(*stillFeed) }

// regions has checkout and cart in three clusters. checkout is stuck in the second.
func regions(t testing.TB) (snapshots []*store.Snapshot) {
	failing := incident(t)
	calm, healthy := recordings.Final(t, "healthy")
	calm.Playback = nil
	for _, name := range []string{"prod-ap", "prod-eu", "prod-us"} {
		snapshot := *calm
		snapshot.Verdicts = renamed(healthy, "cart checkout")
		if name == "prod-eu" {
			snapshot = *failing
			cart := renamed(healthy, "cart")
			cart[0].Since = failing.Now.Add(-time.Hour)
			snapshot.Verdicts = slices.Concat(renamed(failing.Verdicts[0], "checkout"), cart)
		}
		snapshot.Context, snapshot.Scope = name, store.Scope{Namespace: "shop"}
		snapshots = append(snapshots, &snapshot)
	}
	return snapshots
}

func cutOff(snapshot *store.Snapshot) *store.Snapshot {
	stale := *snapshot
	problem := fmt.Sprintf("connection refused by https://10.0.0.1 (context %s).\nCheck it.", snapshot.Context)
	stale.Link = store.Link{State: store.Stale, Since: snapshot.Now, Problem: problem}
	stale.Now = snapshot.Now.Add(3 * time.Minute)
	return &stale
}

func TestGoldenScreensOfSeveralClusters(t *testing.T) {
	var all strings.Builder
	for _, size := range [][2]int{{60, 15}, {80, 24}, {160, 45}} {
		snapshots := regions(t)
		snapshots[2] = cutOff(snapshots[2])
		for _, keys := range []string{"", "m k u"} {
			s := showingSeveral(t, size[0], size[1], snapshots...).press(keys)
			fmt.Fprintf(&all, "=== %dx%d %s\n%s\n", size[0], size[1], keys, s.text())
		}
	}
	golden(t, "clusters", all.String())
}

func TestAWorkloadsRowsStandTogetherAndTheCursorIsOnTheWorst(t *testing.T) {
	s := showingSeveral(t, 80, 24, regions(t)...).shows("prod-* › shop", "1 stuck · 5 complete", "● 3 live")
	var order []string
	for _, row := range strings.Split(s.text(), "\n")[2:8] {
		order = append(order, strings.Join(strings.Fields(row)[:3], " "))
	}
	const want = "● checkout prod-ap, ▸✖ checkout prod-eu, ● checkout prod-us, ● cart prod-ap, ● cart prod-eu, ● cart prod-us"
	if got := strings.Join(order, ", "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestARegionThatADeployHasNotReachedSaysWhatItRuns(t *testing.T) {
	running := func(images ...string) session {
		snapshots := regions(t)
		template := *snapshots[0]
		for i, image := range images {
			members := renamed(template.Verdicts[0], "web cart")
			revision := *members[0].New
			revision.Template = revision.Template.DeepCopy()
			revision.Template.Spec.Containers = []corev1.Container{{Image: image}, {Image: "proxy:1"}}
			members[0].New = &revision
			snapshots[i].Verdicts, snapshots[i].Releases = members, []*model.Release{helmRelease("core", members)}
		}
		return showingSeveral(t, 100, 15, snapshots...) // too low to unfold what is healthy
	}
	running("eu.test/web:v2", "us.test/web:v2", "us.test/web:v1").
		shows("3/3 runs web:v2 ● web prod-us", "3/3 runs web:v1 enter open").lacks("proxy")
	running("eu.test/web:v2", "us.test/web:v2", "web:v2").shows("core").lacks("runs", "web")
}

func TestADeadClusterIsNeverCountedAsComplete(t *testing.T) {
	snapshots := regions(t)
	snapshots[0], snapshots[1] = cutOff(snapshots[0]), cutOff(snapshots[1])
	s := showingSeveral(t, 100, 24, snapshots...)
	s.shows("4 unknown · 2 complete", "✖ 1 of 3 live", "prod-ap is stale 3m: connection refused by https://10.0.0.1.")
	s.shows("? cart prod-ap unknown", "was complete", "was stuck: OOMKilled")
	if left := line.Paint(s.Farewell(), themes.Uncolored(false)); !strings.Contains(left, "prod-eu is stale 3m") {
		t.Error(left)
	}
}

func TestADeadClusterIsUnknownWhenItIsTheOnlyOneToo(t *testing.T) {
	s := showingSeveral(t, 100, 24, cutOff(regions(t)[0]))
	s.shows("2 unknown", "✖ stale 3m", "Not live: connection refused", "? cart unknown", "was complete").lacks("CLUSTER")
	if left := line.Paint(s.Farewell(), themes.Uncolored(false)); !strings.Contains(left, "Not live: connection refused") {
		t.Error(left)
	}
}

func TestAClusterWithoutRowsIsNamed(t *testing.T) {
	for want, change := range map[string]func(*store.Snapshot){
		"Still reading prod-us":           func(s *store.Snapshot) { s.Listed = false },
		"prod-us has no rollouts in shop": func(*store.Snapshot) {},
		"prod-us: unseen, as you may not": func(s *store.Snapshot) { s.Unseen = []model.Kind{model.Deployment} },
		"prod-us has no cart in shop":     func(s *store.Snapshot) { s.Scope.Targets = []model.Ref{{Name: "cart"}} },
		"prod-us is not live: no answer":  func(s *store.Snapshot) { s.Link = store.Link{State: store.Stale, Problem: "no answer"} },
	} {
		snapshots := regions(t)
		snapshots[2].Verdicts = nil
		change(snapshots[2])
		showingSeveral(t, 80, 24, snapshots...).shows(want, "checkout prod-eu stuck")
	}
}

func TestOnlyTheOpenRolloutsClusterIsAskedForDetails(t *testing.T) {
	s := showingSeveral(t, 80, 24, regions(t)...).press("enter").shows("prod-eu › shop › deployment/checkout", "● live")
	for i, want := range []string{"", "checkout", ""} {
		if got := s.feedOf(i).focus.Rollout.Name; got != want {
			t.Errorf("cluster %d looks at %q", i, got)
		}
	}
	s.Update(arrivalMsg{s.clusters[0], cutOff(s.clusters[0].Snapshot)})
	s.shows("STUCK", "● live").press("esc").shows("▸✖ checkout prod-eu", "2 of 3 live")
}

func TestAnActionGoesToTheClusterThatItsDialogNames(t *testing.T) {
	snapshots := regions(t)
	for keys, want := range map[string]int{"r": 1, "k r": 0, "j r": 2, "m k k r": 1, "j m j j m r": 2, "enter esc j r": 2} {
		synctest.Test(t, func(t *testing.T) {
			p := running(showingSeveral(t, 80, 24, snapshots...), false)
			p.lives(keys + " 2s").shows("on " + snapshots[want].Context)
			p.lives("y 2s")
			for i := range snapshots {
				if wrote := len(p.feedOf(i).applied) > 0; wrote != (i == want) {
					t.Errorf("after %s, %d plans went to cluster %d", keys, len(p.feedOf(i).applied), i)
				}
			}
		})
	}
}

func TestMarksStayInOneCluster(t *testing.T) {
	s := showingSeveral(t, 80, 24, regions(t)...).press("m m")
	s.shows("An action never spans clusters", "1 marked on prod-eu", "✖+checkout prod-eu", "▸● checkout prod-us")
	s.press("esc m").shows("1 marked on prod-us")
}

func TestAFilterFindsAClusterByName(t *testing.T) {
	s := showingSeveral(t, 80, 24, regions(t)...).press("/ - u s enter")
	s.shows("2 of 6 match", "cart prod-us").lacks("prod-eu", "prod-ap")
}

func TestNoKeyMakesTheScreenOfSeveralOverflow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pictures := append(regions(t), shop(t), &store.Snapshot{})
	pick := func(name string) *store.Snapshot {
		snapshot := *pictures[random.IntN(len(pictures))]
		snapshot.Context = name
		if random.IntN(3) == 0 {
			return cutOff(&snapshot)
		}
		return &snapshot
	}
	for range 20 {
		var snapshots []*store.Snapshot
		name := []string{"prod-", "arn:aws:eks:eu-west-1:123456789012:cluster/\x1b[2J設定-"}[random.IntN(2)]
		for i := range 2 + random.IntN(8) {
			snapshots = append(snapshots, pick(fmt.Sprint(name, i)))
		}
		s := showingSeveral(t, 60+random.IntN(60), 15+random.IntN(20), snapshots...)
		for range 40 {
			c := s.clusters[random.IntN(len(s.clusters))]
			s.Update(arrivalMsg{c, pick(c.Snapshot.Context)})
			rows := strings.Split(s.press(everyKey[random.IntN(len(everyKey))]).text(), "\n")
			tooWide := func(row string) bool { return ansi.StringWidth(row) > s.width }
			if len(rows) != s.height || slices.ContainsFunc(rows, tooWide) || strings.Contains(s.View().Content, "\x1b[2J") {
				t.Fatalf("at %d×%d:\n%s", s.width, s.height, s.text())
			}
		}
	}
}

// A stillSwitcher goes to the snapshot of that name, and notes the namespace that it was given.
type stillSwitcher struct {
	snapshots []*store.Snapshot
	namespace *string
	refusal   error
}

func (w *stillSwitcher) Contexts() (names []string, err error) {
	for _, snapshot := range w.snapshots {
		names = append(names, snapshot.Context)
	}
	return names, w.refusal
}

func (w *stillSwitcher) Switch(pattern string, namespace *string) ([]screen.Options, error) {
	w.namespace = namespace
	for _, snapshot := range w.snapshots {
		if snapshot.Context == pattern {
			options := optionsFor(snapshot)
			options.Switcher = w
			return []screen.Options{options}, nil
		}
	}
	return nil, errors.New("nothing matches.\nTry another")
}

func TestAKeySwitchesContext(t *testing.T) {
	switcher := &stillSwitcher{snapshots: regions(t)}
	synctest.Test(t, func(t *testing.T) {
		p := running(showing(t, switcher.snapshots[1], 80, 24, func(o *screen.Options) { o.Switcher = switcher }), false)
		left := p.current
		p.lives("m C 1s").shows("Context", "prod-ap", "prod-us")
		p.lives("type:x* enter 1s").shows("Nothing matches.", "prod-eu › shop")
		p.lives("C 1s type:us enter 1s").shows("prod-us › shop", "2 complete").lacks("marked")
		p.Update(arrivalMsg{left, left.Snapshot})
		p.lacks("stuck")

		p.lives("n type:pay enter C 1s type:ap enter 1s").shows("prod-ap")
		if got := *cmp.Or(switcher.namespace, new("")); got != "pay" {
			t.Errorf("the switch was given the namespace %q", got)
		}
		switcher.refusal = errors.New("a recording keeps its contexts")
		p.lives("C 1s").shows("A recording keeps its contexts", "prod-ap ›").lacks("type to filter")
	})
}
