package store_test

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/store/trim"
)

// listOf returns a store that has listed healthy Deployments and then stuck ones, and the parts of the last of those.
func (c crowd) listOf(healthy, stuck int) (s *store.Store, parts []model.Object) {
	s = store.New("lab")
	s.Apply(store.Change{Link: &store.Link{State: store.Live}})
	for n := range healthy + stuck {
		objects := c.workload(n, 1)
		d := objects[0].(*appsv1.Deployment)
		d.Spec.Selector.MatchLabels = map[string]string{"app": d.Name}
		if n < healthy {
			d.Status.Replicas, d.Status.UpdatedReplicas = *d.Spec.Replicas, *d.Spec.Replicas
			d.Status.AvailableReplicas = *d.Spec.Replicas
		}
		s.Apply(store.Change{Put: d})
		parts = objects[1:]
	}
	c.answerAll(s)
	return s, parts
}

func (c crowd) answerAll(s *store.Store) *store.Snapshot {
	for query := range s.Wants() {
		s.Apply(store.Change{Query: &query, Answer: &model.Answer{Status: model.Present}})
	}
	return s.Snapshot(c.now)
}

func podSelectors(s *store.Store) (selectors []string) {
	for query := range s.Wants() {
		if query.Source == model.IndexWatch && query.Kind == model.PodKind {
			selectors = append(selectors, query.Labels)
		}
	}
	slices.Sort(selectors)
	return selectors
}

func TestALongListTellsItsTroubleBeforeItReadsAllPods(t *testing.T) {
	c := newCrowd(t)
	s, parts := c.listOf(60, 1)
	wantsPodsOf := func(want ...string) {
		t.Helper()
		if got := podSelectors(s); !slices.Equal(got, want) {
			t.Fatalf("it wants the pods of %q, not %q", got, want)
		}
	}
	wantsPodsOf("app=web60")
	for _, part := range parts {
		s.Apply(store.Change{Put: part})
	}
	snapshot := c.answerAll(s)
	first, second := snapshot.Verdicts[0], snapshot.Verdicts[1]
	if first.Name != "web60" || first.State != model.Stuck || first.Causes[0].ID != c.recorded.Causes[0].ID {
		t.Errorf("the list begins with %s, %s: %s", first.Name, first.State, first.Brief)
	}
	if !first.Provisional || !second.Visibility.Reading() {
		t.Error("what has not been read passes for known")
	}
	wantsPodsOf("", "app=web60")

	// Trouble that begins now does not hold up the whole list.
	s.Apply(store.Change{Put: c.workload(61, 0)[0]})
	s.Snapshot(c.now)
	wantsPodsOf("", "app=web60")
	c.answerAll(s)
	wantsPodsOf("")
}

func TestFewPodsAreReadFirst(t *testing.T) {
	for _, list := range []struct{ healthy, stuck, selected int }{{3, 1, 0}, {60, 0, 0}, {30, 30, 4}} {
		s, _ := newCrowd(t).listOf(list.healthy, list.stuck)
		selectors := podSelectors(s)
		readsAllAtOnce := slices.Equal(selectors, []string{""})
		if list.selected == 0 && !readsAllAtOnce || list.selected > 0 && len(selectors) != list.selected {
			t.Errorf("%+v: it wants the pods of %q", list, selectors)
		}
	}
}

func TestRevisionsShareOnlyWhatIsEqual(t *testing.T) {
	sets := newCrowd(t).workload(1, 0)
	before, set := sets[1].(*appsv1.ReplicaSet), sets[2].(*appsv1.ReplicaSet)
	want := set.DeepCopy()
	trim.Share(set, before)
	if !equality.Semantic.DeepEqual(set, want) {
		t.Error("sharing changed the revision")
	}
	own, other := set.Spec.Template.Spec.Containers[0], before.Spec.Template.Spec.Containers[0]
	if own.ReadinessProbe == nil || own.ReadinessProbe != other.ReadinessProbe {
		t.Error("each has its own copy of the same probe")
	}
}

func TestARowFollowsItsWorkloadWhileItsPodsAreBeingRead(t *testing.T) {
	c := newCrowd(t)
	s, _ := c.listOf(60, 0)
	failing := c.workload(7, 1)
	web := model.Ref{Kind: model.Deployment, Namespace: failing[0].GetNamespace(), Name: "web7"}
	before := s.Snapshot(c.now).Find(web)
	for _, part := range failing[1:] {
		s.Apply(store.Change{Put: part})
	}
	if s.Snapshot(c.now).Find(web) != before || before.State != model.Complete {
		t.Errorf("a row that was %s is judged again for each part that arrives", before.State)
	}
	s.Apply(store.Change{Put: failing[0]})
	if v := s.Snapshot(c.now).Find(web); v.State != model.Unknown {
		t.Errorf("after its status has changed, it is %s", v.State)
	}
	if v := c.answerAll(s).Find(web); v.State != model.Stuck {
		t.Errorf("with its pods read, it is %s", v.State)
	}
}
