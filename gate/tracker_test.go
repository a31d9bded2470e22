package gate

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/store"
)

// A trackerTest shows a tracker the verdicts of real recordings, on a clock of the test's own.
type trackerTest struct {
	*tracker
	t   *testing.T
	now time.Time
	log []string
}

func newTrackerTest(t *testing.T, options Options) *trackerTest {
	g := &trackerTest{t: t, now: time.Unix(1e9, 0)}
	g.tracker = newTracker(options, func(_ time.Time, words string) { g.log = append(g.log, words) })
	return g
}

func finalVerdict(t *testing.T, scenario string) *model.Verdict {
	_, v := recordings.Final(t, scenario)
	return v
}

// later is a live picture, some time after the last.
func (g *trackerTest) later(d time.Duration, verdicts ...*model.Verdict) *store.Snapshot {
	g.now = g.now.Add(d)
	return &store.Snapshot{Now: g.now, Heard: g.now, Link: store.Link{State: store.Live}, Listed: true,
		Verdicts: verdicts}
}

func (g *trackerTest) finds(want outcome, s *store.Snapshot) {
	g.t.Helper()
	if got := g.step(s); got != want {
		g.t.Fatalf("outcome %d, want %d, after:\n%s", got, want, strings.Join(g.log, "\n"))
	}
}

func (g *trackerTest) saidOnce(words string) {
	g.t.Helper()
	if log := strings.Join(g.log, "\n"); strings.Count(log, words) != 1 {
		g.t.Errorf("not once %q in:\n%s", words, log)
	}
}

func TestAWaitEndsByTheState(t *testing.T) {
	for scenario, want := range map[string]outcome{
		"healthy": settled, "paused-midway": settled, "slow-but-fine": unsettled, "crash-bad-env": failed,
		"fails-after-rollout": failed,
	} {
		t.Run(scenario, func(t *testing.T) {
			g := newTrackerTest(t, Options{})
			g.finds(want, g.later(0, finalVerdict(t, scenario)))
		})
	}
}

func TestAFailureMustLastAndEndsTheWaitForAll(t *testing.T) {
	stuck, slow := finalVerdict(t, "crash-bad-env"), finalVerdict(t, "slow-but-fine")
	g := newTrackerTest(t, Options{FailAfter: 30 * time.Second})
	g.finds(unsettled, g.later(0, stuck, slow))
	g.finds(unsettled, g.later(29*time.Second, stuck, slow))
	g.finds(failed, g.later(time.Second, stuck, slow))
	g.saidOnce(stuck.Causes[0].Summary)
}

func TestTimeThatWasUnseenCountsForNothing(t *testing.T) {
	for scenario, want := range map[string]outcome{"crash-bad-env": failed, "healthy": settled} {
		v, g := finalVerdict(t, scenario), newTrackerTest(t, Options{FailAfter: time.Minute, Settle: time.Minute, SettleFromNow: true})
		g.finds(unsettled, g.later(0, v))
		stale := g.later(time.Hour, v)
		stale.Link = store.Link{State: store.Stale, Problem: "no answer.\nCheck the network."}
		g.finds(unsettled, stale)
		g.finds(unsettled, g.later(0, v))
		g.finds(unsettled, g.later(59*time.Second, v))
		g.finds(want, g.later(time.Second, v))
		g.saidOnce("no answer\n")
		g.saidOnce("connected again")
	}
}

func TestSettlingDoesNotPassOnALinkThatHasFrozen(t *testing.T) {
	v, g := finalVerdict(t, "healthy"), newTrackerTest(t, Options{Settle: 5 * time.Second, SettleFromNow: true})
	g.finds(unsettled, g.later(0, v))
	frozen := g.later(7*time.Second, v)
	frozen.Heard = frozen.Now.Add(-6 * time.Second)
	g.finds(unsettled, frozen)
	g.finds(settled, g.later(0, v))
}

func TestAPausedCanaryMustSettleToo(t *testing.T) {
	v, g := finalVerdict(t, "sts-partition"), newTrackerTest(t, Options{Settle: time.Minute, SettleFromNow: true})
	g.finds(unsettled, g.later(0, v))
	g.finds(settled, g.later(time.Minute, v))
}

func TestOnlyARolloutThatWentUnfinishedIsMissed(t *testing.T) {
	done, slow := finalVerdict(t, "healthy"), finalVerdict(t, "slow-but-fine")
	g := newTrackerTest(t, Options{})
	g.finds(unsettled, g.later(0, done, slow))
	if gone := g.vanished(g.later(0, slow)); len(gone) > 0 {
		t.Errorf("it misses %v", gone)
	}
	rest := g.later(0, done)
	if gone := g.vanished(rest); !slices.Equal(gone, []model.Ref{slow.Ref}) {
		t.Errorf("it misses %v", gone)
	}
	rest.Unseen = []model.Kind{slow.Kind}
	if failure := vanished(rest, slow.Ref); failure.ID != diagnose.Forbidden.ID {
		t.Errorf("with rights revoked: %+v", failure)
	}
}

func expecting(v *model.Verdict, image string) Manifests {
	template := v.Template.DeepCopy()
	template.Spec.Containers[0].Image = image
	return Manifests{{Ref: v.Ref, Template: template}}
}

func TestMatchWaitsForTheManifestWhateverIsThereNow(t *testing.T) {
	for scenario, want := range map[string]outcome{"healthy": settled, "crash-bad-env": failed} {
		v := finalVerdict(t, scenario)
		g := newTrackerTest(t, Options{Match: true, Manifests: expecting(v, "app:next")})
		absent := g.later(0)
		absent.Scope.Targets = []model.Ref{v.Ref}
		g.finds(unsettled, absent)
		g.finds(unsettled, g.later(0, v))
		g.finds(unsettled, g.later(time.Hour, v))
		g.saidOnce("waiting for it to be created")
		g.saidOnce(", not app:next")
		g.options.Manifests = expecting(v, v.Template.Spec.Containers[0].Image)
		g.finds(want, g.later(0, v))
	}
}

func TestAnImageMatchesOnlyItselfOrItsPinnedForm(t *testing.T) {
	v := finalVerdict(t, "healthy")
	v.Template.Spec.Containers[0].Image = "r.test/app:v10@sha256:abc"
	for image, matches := range map[string]bool{
		"r.test/app:v10": true, "r.test/app:v10@sha256:abc": true,
		"r.test/app:v1": false, "other.test/app:v10": false, "r.test/app:v10@sha256:abd": false,
	} {
		noted := expecting(v, image).noted(&store.Snapshot{Verdicts: []*model.Verdict{v}}).Verdicts[0]
		if hasNote := len(noted.Notes) > len(v.Notes); hasNote == matches {
			t.Errorf("%s: %q", image, noted.Notes)
		}
	}
}

func withHelm(s *store.Snapshot, state model.State, history ...model.HelmRevision) *store.Snapshot {
	owner := model.Owner{Tool: model.Helm, Name: "shop"}
	s.Releases = []*model.Release{{Owner: owner, Members: s.Verdicts, ToolState: state, History: history}}
	return s
}

func TestAWaitFollowsHelmWhileEveryWorkloadIsComplete(t *testing.T) {
	done := finalVerdict(t, "healthy")
	second := func(status model.HelmStatus) model.HelmRevision { return model.HelmRevision{Number: 2, Status: status} }
	inFlight := func() *trackerTest {
		g := newTrackerTest(t, Options{FailAfter: time.Minute})
		g.finds(unsettled, withHelm(g.later(0, done), model.Progressing, second("pending-upgrade")))
		g.finds(unsettled, withHelm(g.later(time.Hour, done), model.Progressing, second("pending-upgrade")))
		return g
	}
	g := inFlight()
	g.finds(settled, withHelm(g.later(0, done), model.Complete, second(model.HelmDeployed)))
	g.saidOnce("release/shop: Helm's revision 2 is deployed")

	g = inFlight()
	rollback := model.HelmRevision{Number: 3, Status: model.HelmDeployed}
	g.finds(failed, withHelm(g.later(0, done), model.Complete, rollback, second(model.HelmFailed)))

	// A failure from before the wait leaves time for the next upgrade to begin.
	g = newTrackerTest(t, Options{FailAfter: time.Minute})
	g.finds(unsettled, withHelm(g.later(0, done), model.Stuck, second(model.HelmFailed)))
	g.finds(failed, withHelm(g.later(time.Minute, done), model.Stuck, second(model.HelmFailed)))
}
