package ui

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/release"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// renamed returns copies of a recorded verdict in the namespace shop.
func renamed(v *model.Verdict, names string) (copies []*model.Verdict) {
	for name := range strings.FieldsSeq(names) {
		verdict, rollout := *v, *v.Rollout
		rollout.Namespace, rollout.Name, verdict.Rollout = "shop", name, &rollout
		rollout.Object = v.Object.DeepCopyObject().(model.Object)
		rollout.Object.SetUID(types.UID(name))
		copies = append(copies, &verdict)
	}
	return copies
}

func helmRelease(name string, members ...[]*model.Verdict) *model.Release {
	r := release.OfSelection(name, "shop", slices.Concat(members...))
	r.Tool, r.History = model.Helm, []model.HelmRevision{{Number: 14}}
	return r
}

// shop has a release that fails for one reason, a healthy release, a release of one, and two rollouts on their own.
func shop(t testing.TB) *store.Snapshot {
	snapshot := incident(t)
	stuck := snapshot.Verdicts[0]
	_, healthy := recordings.Final(t, "healthy")
	snapshot.Scope = store.Scope{Namespace: "shop"}
	snapshot.Releases = []*model.Release{
		helmRelease("core", renamed(stuck, "billing ledger"), renamed(healthy, "audit mail web")),
		helmRelease("edge", renamed(healthy, "gateway limiter")),
		helmRelease("solo", renamed(healthy, "single")),
	}
	snapshot.Verdicts = slices.Concat(renamed(stuck, "search"), renamed(healthy, "cart"))
	for _, r := range snapshot.Releases {
		snapshot.Verdicts = append(snapshot.Verdicts, r.Members...)
	}
	slices.SortFunc(snapshot.Verdicts, model.CompareVerdicts)
	return snapshot
}

func TestTheListGroupsByReleaseFoldsTheHealthyAndTellsACauseOnce(t *testing.T) {
	s := showing(t, shop(t), 80, 24)
	s.shows("▸✖ core helm 14 stuck 59s 25/29 OOMKilled at 64Mi ✖ billing")
	s.shows("8/10 the same ✖ ledger", "the same ● 3 more")
	s.shows("✖ search", "● edge helm 14 complete", "● single").lacks("audit", "gateway", "solo")
	if told := strings.Count(s.text(), "OOMKilled"); told != 2 {
		t.Errorf("the cause is told %d times, for a release and one rollout outside it:\n%s", told, s.text())
	}
}

func TestAFilterFindsFoldedRolloutsAndTheyStayInView(t *testing.T) {
	s := showing(t, shop(t), 80, 24).press("/ e d g e space c o m p enter").shows("gateway", "limiter").lacks("billing")
	s.press("j esc").shows("▸● limiter", "billing")
}

func TestAFilterTakesAReleaseAsTheCommandLineNamesIt(t *testing.T) {
	showing(t, shop(t), 80, 24).press("/ r e l e a s e / e d g e enter").shows("2 of 10 match")
}

func TestEnterOpensAReleaseWithAllItsRollouts(t *testing.T) {
	s := showing(t, shop(t), 80, 24).press("enter")
	s.shows("shop › release/core", "STUCK", "WHY OOMKilled at 64Mi (billing and ledger)")
	s.shows("audit", "mail", "web").lacks("search")
	s.press("j enter").shows("shop › deployment/billing")
	s.press("esc").shows("release/core", "▸✖ billing")
	s.press("esc j j j enter").shows("▸● audit")
	s.press("esc g l").shows("deployment/billing", "─ Logs")
}

func TestAReleaseAsksForAFewFailingMembersInDetailToSayWhatNext(t *testing.T) {
	snapshot := shop(t)
	s := showing(t, snapshot, 80, 24).press("enter").shows("NEXT u on the release's own row")
	if asked, failing := s.feed.focus.Several, refsOf(snapshot.Releases[0].Members[:2]); !slices.Equal(asked, failing) {
		t.Errorf("it asks for %v, want %v", asked, failing)
	}
	if s.press("esc G k enter").shows("release/edge").lacks("NEXT"); len(s.feed.focus.Several) > 0 {
		t.Errorf("a healthy release asks for %v", s.feed.focus.Several)
	}

	snapshot.Verdicts = renamed(snapshot.Verdicts[0], "a b c d e f g")
	snapshot.Releases = []*model.Release{helmRelease("core", snapshot.Verdicts)}
	if asked := showing(t, snapshot, 80, 24).press("enter").feed.focus.Several; len(asked) != 5 {
		t.Errorf("it asks for %v", asked)
	}
}

func TestAReleaseThatWasAskedForOpensAndEscShowsItsNamespace(t *testing.T) {
	snapshot := shop(t)
	snapshot.Scope.Releases, snapshot.Releases = []string{"edge"}, snapshot.Releases[1:2]
	snapshot.Verdicts = snapshot.Releases[0].Members
	s := showing(t, snapshot, 80, 24).shows("release/edge", "gateway").press("esc")
	if len(s.feed.scopes) != 1 || len(s.feed.scopes[0].Releases) > 0 {
		t.Fatal(s.feed.scopes)
	}
	s.receives(shop(t)).shows("▸● edge")
}

func TestADeployThatFailedWithHealthyRolloutsIsCountedAndComesFirst(t *testing.T) {
	snapshot := shop(t)
	edge := snapshot.Releases[1]
	edge.State, edge.ToolState, edge.Brief = model.Stuck, model.Stuck, "a hook failed"
	empty := &model.Release{Owner: model.Owner{Tool: model.Helm, Name: "new"}}
	empty.State, empty.ToolState = model.Stuck, model.Stuck
	snapshot.Releases = []*model.Release{edge, empty}
	snapshot.Verdicts = slices.Concat(edge.Members, snapshot.Verdicts[4:5])
	s := showing(t, snapshot, 80, 24).shows("2 stuck · 3 complete", "▸✖ edge", "a hook failed ● gateway", "✖ new")
	if left := line.Paint(s.Farewell(), themes.Uncolored(false)); !strings.Contains(left, "a hook failed") {
		t.Error(left)
	}
	s.press("j j j l").shows("release/new", "has no rollout")
}

func TestMarks(t *testing.T) {
	s := showing(t, shop(t), 80, 24)
	s.press("m").shows("5 marked", "✖+core", "✖+billing")
	s.press("m").shows("4 marked", "✖ core", "✖ billing", "✖+ledger")
	s.press("esc").lacks("marked", "+")
}
