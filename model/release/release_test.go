package release_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers/argocd"
	"github.com/rolltop/rolltop/model/deployers/flux"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/release"
	"github.com/rolltop/rolltop/recording"
)

type answers map[model.Query]model.Answer

func (a answers) Answer(query model.Query) model.Answer { return a[query] }

func noJobs(string) []*model.Job { return nil }

// recorded is the end of a recording of real Helm. e2e/release_test.go makes them.
func recorded(t testing.TB, name string) release.Input {
	played, err := recording.Open("testdata/" + name + ".rolltop")
	if err != nil {
		t.Fatal(err)
	}
	s := played.Final
	return release.Input{
		Verdicts: s.Verdicts, Now: s.Now, Answers: answers(maps.Clone(s.Answers)), Jobs: noJobs,
		Namespace: s.Scope.Namespace, Asked: s.Scope.Releases,
	}
}

func tell(releases []*model.Release) string {
	var all []string
	for _, r := range releases {
		told := fmt.Sprintf("%s %s, changed %d of %d", r.Name, r.State, len(r.Changed), len(r.Members))
		for _, cause := range r.Causes {
			told += fmt.Sprintf(", %s in %d", cause.ID, len(cause.Members))
		}
		told += map[model.ReleaseStep]string{
			model.UndoRelease: ", undo", model.ReadHelmHistory: ", helm history", model.ForgetHelmRevision: ", forget the install",
		}[r.NextStep]
		all = append(all, told+strings.Repeat(", a note", len(r.Notes)))
	}
	return strings.Join(all, "; ")
}

func later(d time.Duration) func(*release.Input) {
	return func(in *release.Input) { in.Now = in.Now.Add(d) }
}

func inAList(in *release.Input) { in.Asked = nil }

func secretsAre(status model.Status) func(*release.Input) {
	return func(in *release.Input) {
		in.Answers.(answers)[helm.Need(in.Namespace).Query] = model.Answer{Status: status}
	}
}

func TestHelmsOwnState(t *testing.T) {
	type edits = []func(*release.Input)
	const failedHook = "shop stuck, changed 0 of 3, helm-failed in 0, helm history"
	stillRolling := func(in *release.Input) { in.Verdicts[0].State = model.Progressing }
	hookRuns := func(since time.Duration) func(*release.Input) {
		return func(in *release.Input) {
			hook := &model.Job{Hook: true, Object: &batchv1.Job{}}
			hook.Object.CreationTimestamp = metav1.NewTime(in.Now.Add(-since))
			in.Jobs = func(string) []*model.Job { return []*model.Job{hook} }
		}
	}
	justRolledOut := func(in *release.Input) {
		in.Verdicts[0].Since = in.Now
		in.Verdicts[0].New.Object.SetCreationTimestamp(metav1.NewTime(in.Now))
	}
	for name, c := range map[string]struct {
		recording string
		edits     edits
		want      string
	}{
		"installed":                   {"healthy", nil, "shop complete, changed 3 of 3"},
		"a shared crash":              {"shared-cause", nil, "shop stuck, changed 2 of 3, crash in 2"},
		"a failed hook":               {"failed-hook", nil, failedHook},
		"a failed hook, in a list":    {"failed-hook", edits{inAList}, failedHook},
		"yesterday's, when asked for": {"failed-hook", edits{later(24 * time.Hour)}, failedHook},
		"yesterday's, in a list": {
			"failed-hook", edits{inAList, later(24 * time.Hour)}, "shop complete, changed 0 of 3, a note",
		},
		"a failed install": {
			"failed-install", edits{inAList}, "shop stuck, changed 0 of 0, helm-failed in 0, helm history",
		},
		"yesterday's failed install": {"failed-install", edits{inAList, later(24 * time.Hour)}, ""},
		"pending for a while": {
			"killed", edits{later(4 * time.Minute)}, "shop progressing, changed 0 of 3, undo",
		},
		"pending for too long": {
			"killed", edits{later(6 * time.Minute)},
			"shop stuck, changed 0 of 3, helm-pending in 0, undo",
		},
		"waiting for a slow rollout": {"killed", edits{later(time.Hour), stillRolling},
			"shop progressing, changed 0 of 3"},
		"waiting for a long hook": {
			"killed", edits{hookRuns(0), later(time.Hour)}, "shop progressing, changed 0 of 3, undo",
		},
		"beside an earlier deploy's hook": {
			"killed", edits{hookRuns(time.Hour), later(time.Hour)},
			"shop stuck, changed 0 of 3, helm-pending in 0, undo",
		},
		"just after a slow rollout": {
			"killed", edits{later(time.Hour), justRolledOut}, "shop progressing, changed 1 of 3, undo",
		},
		"forbidden": {"failed-hook", edits{secretsAre(model.Forbidden)},
			"shop complete, changed 3 of 3"},
		"forbidden, in a list": {"healthy", edits{secretsAre(model.Forbidden), inAList},
			"shop complete, changed 3 of 3"},
		"unreadable": {"healthy", edits{secretsAre(model.Failed)},
			"shop unknown, changed 3 of 3, helm-unseen in 0"},
	} {
		t.Run(name, func(t *testing.T) {
			in := recorded(t, c.recording)
			for _, edit := range c.edits {
				edit(&in)
			}
			if got := tell(all(in)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestCrashesAreOneCauseOnlyIfTheyLogAlike(t *testing.T) {
	for log, want := range map[string]string{
		"2026-01-02T10:00:07Z FATAL no route to the broker":  "crash in 2",
		"2026-01-02T10:00:07Z FATAL the licence has expired": "crash in 1, crash in 1",
	} {
		in := recorded(t, "shared-cause")
		in.Verdicts[0].Causes[0].Log = "2026-01-02T10:00:01Z FATAL no route to the broker"
		in.Verdicts[1].Causes[0].Log = log
		releases := all(in)
		if got := tell(releases); got != "shop stuck, changed 2 of 3, "+want {
			t.Errorf("%s: %s", log, got)
		}
		if r := releases[0]; r.SharesCause(in.Verdicts[0]) || r.SharesCause(in.Verdicts[1]) != (len(r.Causes) == 1) {
			t.Errorf("%s: the wrong one repeats the cause", log)
		}
	}
}

var noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)

// deployed is a complete rollout that began some time before noon.
func deployed(name string, ago time.Duration, marks map[string]string) *model.Verdict {
	object := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{
		Namespace: "shop", Name: name, UID: types.UID(name), CreationTimestamp: metav1.NewTime(noon.Add(-ago)),
		Labels: marks, Annotations: marks,
	}}
	ref := model.Ref{Kind: model.Deployment, Namespace: "shop", Name: name}
	return &model.Verdict{Rollout: &model.Rollout{Ref: ref, Object: object}, State: model.Complete,
		Since: noon.Add(-ago)}
}

func byArgo(app, name string, ago time.Duration) *model.Verdict {
	return deployed(name, ago, map[string]string{model.ArgoTrackingAnnotation: app + ":apps/Deployment:shop/" + name})
}

var byFlux = map[string]string{
	"kustomize.toolkit.fluxcd.io/name": "apps", "kustomize.toolkit.fluxcd.io/namespace": "flux-system",
}

func TestMarksAloneGroupRollouts(t *testing.T) {
	got := tell(all(release.Input{Now: noon, Answers: answers{}, Verdicts: []*model.Verdict{
		byArgo("front", "web", 0), byArgo("front", "api", 0), byArgo("front", "cache", time.Minute),
		deployed("db", time.Hour, byFlux), deployed("by-hand", 0, nil),
	}}))
	if want := "front complete, changed 2 of 3; apps complete, changed 1 of 1"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWithNoRecordOfADeployTimeTellsWhatItChanged(t *testing.T) {
	for name, c := range map[string]struct {
		began, finished time.Duration // before the other member began
		want            int
	}{
		"still rolling out":    {10 * time.Second, -time.Second, 2},
		"finished just before": {10 * time.Second, 5 * time.Second, 1},
		"after a pause":        {time.Minute, -time.Second, 1},
	} {
		earlier := deployed("api", c.began, nil)
		earlier.Since = noon.Add(-c.finished)
		r := release.OfSelection("", "shop", []*model.Verdict{earlier, deployed("web", 0, nil)})
		if len(r.Changed) != c.want {
			t.Errorf("%s: %d changed, want %d", name, len(r.Changed), c.want)
		}
	}
}

func TestTheGitRevisionIsTheOneThatWasDeployed(t *testing.T) {
	old, latest := strings.Repeat("a", 40), strings.Repeat("b", 40)
	application := []model.Ref{
		{Kind: argocd.ApplicationKind, Namespace: "argocd", Name: "front"}, {Kind: argocd.ApplicationKind, Name: "front"},
	}
	owner := deployed("db", 0, byFlux).Owner()
	kustomization := []model.Ref{{Kind: flux.KustomizationKind, Namespace: owner.Namespace, Name: owner.Name}}
	for want, c := range map[string]struct {
		member *model.Verdict
		places []model.Ref
		status string
	}{
		"aaaaaaa": {
			byArgo("front", "web", 0), application,
			`{"sync": {"revision": "LATEST"}, "history": [{"revision": "OLD"}]}`,
		},
		"main@aaaaaaa": {
			deployed("db", 0, byFlux), kustomization,
			`{"lastAppliedRevision": "main@sha1:OLD", "lastAttemptedRevision": "main@sha1:OLD"}`,
		},
		"main@bbbbbbb (attempted)": {
			deployed("db", 0, byFlux), kustomization,
			`{"lastAppliedRevision": "main@sha1:OLD", "lastAttemptedRevision": "main@sha1:LATEST"}`,
		},
	} {
		places, known := c.places, answers{}
		settings, _ := kinds.NewObject(places[0].Kind)
		status := strings.NewReplacer("OLD", old, "LATEST", latest).Replace(c.status)
		if err := json.Unmarshal([]byte(`{"status": `+status+`}`), settings); err != nil {
			t.Fatal(err)
		}
		// It is in the last place that it could be.
		known[model.NeedObjects(places[0]).Query] = model.Answer{Status: model.Present}
		known[model.NeedObjects(places[len(places)-1]).Query] = model.Answer{
			Status: model.Present, Objects: []model.Object{settings},
		}
		r := all(release.Input{Now: noon, Answers: known, Verdicts: []*model.Verdict{c.member}})[0]
		if r.Source != want || r.Provisional {
			t.Errorf("got %q, want %q", r.Source, want)
		}
	}
}

func all(in release.Input) []*model.Release {
	releases, _ := release.All(in)
	return releases
}

// crowd is 1,000 rollouts in 500 releases, half of them Helm's.
func crowd() release.Input {
	in := release.Input{Now: noon, Answers: answers{}}
	for i := range 500 {
		name := fmt.Sprint("app-", i/2)
		marks := map[string]string{"meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": name}
		in.Verdicts = append(in.Verdicts, deployed(fmt.Sprint("h", i), 0, marks), byArgo(name, fmt.Sprint("a", i), 0))
	}
	return in
}

func TestManyReleasesTakeFewRequests(t *testing.T) {
	queries := map[model.Query]bool{}
	_, needs := release.All(crowd())
	for _, need := range needs {
		queries[need.Query] = true
	}
	if len(queries) != 2 {
		t.Errorf("%d queries, want one for Helm and one for Argo CD", len(queries))
	}
}

func BenchmarkAThousandRollouts(b *testing.B) {
	in := crowd()
	b.ReportAllocs()
	for b.Loop() {
		all(in)
	}
}

func TestAttemptsThatFailedInARowCountAsOneDeploy(t *testing.T) {
	marks := map[string]string{"meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": "shop"}
	for statuses, want := range map[string]int{
		"deployed failed failed": 2, "deployed failed pending-upgrade": 2, "failed failed deployed": 1,
		"failed deployed failed": 1,
	} {
		in, secrets := release.Input{Now: noon, Namespace: "shop", Jobs: noJobs}, model.Answer{Status: model.Present}
		for i, status := range strings.Fields(statuses) {
			ago := time.Duration(3-i) * time.Minute
			in.Verdicts = append(in.Verdicts, deployed(fmt.Sprint("changed-by-", i), ago, marks))
			secrets.Objects = append(secrets.Objects, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
				Namespace: "shop", CreationTimestamp: metav1.NewTime(noon.Add(-ago)),
				Labels: map[string]string{"owner": "helm", "name": "shop", "version": fmt.Sprint(i + 1),
					"status": status},
			}})
		}
		in.Answers = answers{helm.Need("shop").Query: secrets}
		if got := len(all(in)[0].Changed); got != want {
			t.Errorf("%s: %d changed, want %d", statuses, got, want)
		}
	}
}

func TestADeployThatChangesNoTemplateHasStillChangedSomething(t *testing.T) {
	r := all(recorded(t, "scaled"))[0]
	got := fmt.Sprint(len(r.Changed), " templates")
	for _, scaled := range r.Scaled {
		got += fmt.Sprintf(", %s %s → %s", scaled.Name, scaled.Replicas.From, scaled.Replicas.To)
	}
	got += fmt.Sprint(", ", r.Edited)
	if want := "0 templates, ledger 1 → 0, orders 3 → 1, [service/orders configmap/settings]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAFailedHealthCheckCountsOnlyWhileWhatItNamesIsNotUp(t *testing.T) {
	for waitedFor, want := range map[string]model.State{"Deployment/shop/db": model.Complete, "Certificate/shop/tls": model.Stuck} {
		member, k := deployed("db", 0, byFlux), &flux.Kustomization{}
		status := fmt.Sprintf(`{"status": {"conditions": [{"type": "Ready", "status": "False", "reason": "HealthCheckFailed",
			"message": "timeout waiting for: [%s status: 'InProgress']"}]}}`, waitedFor)
		if err := json.Unmarshal([]byte(status), k); err != nil {
			t.Fatal(err)
		}
		place := model.Ref{Kind: flux.KustomizationKind, Namespace: member.Owner().Namespace, Name: member.Owner().Name}
		known := answers{model.NeedObjects(place).Query: {Status: model.Present, Objects: []model.Object{k}}}
		if got := all(release.Input{Now: noon, Answers: known, Verdicts: []*model.Verdict{member}})[0].State; got != want {
			t.Errorf("after a wait for %s it is %s", waitedFor, got)
		}
	}
}
