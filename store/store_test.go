package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/store/trim"
)

// A crowd is a recorded Deployment, copied: each copy has its two ReplicaSets, and pods like the recorded new one.
type crowd struct {
	recorded *model.Verdict
	now      time.Time
}

func newCrowd(t testing.TB) crowd {
	snapshot, v := recordings.Final(t, "crash-bad-env")
	return crowd{v, snapshot.Now}
}

func (c crowd) workload(n, pods int) (objects []model.Object) {
	clone := func(original model.Object, name string, owner model.Object) model.Object {
		object := original.DeepCopyObject().(model.Object)
		object.SetName(name)
		object.SetUID(types.UID(name))
		if owner != nil {
			object.GetOwnerReferences()[0].UID = owner.GetUID()
		}
		objects = append(objects, object)
		return object
	}
	deployment := clone(c.recorded.Object, fmt.Sprint("web", n), nil)
	clone(c.recorded.Old[0].Object, fmt.Sprint("web", n, "-old"), deployment)
	set := clone(c.recorded.New.Object, fmt.Sprint("web", n, "-new"), deployment)
	for i := range pods {
		clone(c.recorded.New.Pods[0].Full, fmt.Sprint("web", n, "-new-", i), set)
	}
	return objects
}

func watching() *store.Store {
	s := store.New("lab")
	s.Apply(store.Change{Link: &store.Link{State: store.Live}})
	for range 3 { // tables are wanted in stages
		for query := range s.Wants() {
			s.Apply(store.Change{Query: &query, Answer: &model.Answer{Status: model.Present}})
		}
	}
	return s
}

// settled answers all that a store wants in the seconds before a moment, and returns its snapshot at that moment.
func settled(s *store.Store, at time.Time) (snapshot *store.Snapshot) {
	for _, earlier := range []time.Duration{4, 2, 0} { // an answer can lead to another need, or to a second look
		for query, need := range s.Wants() {
			s.Apply(store.Change{Query: &query, Answer: &model.Answer{Status: model.Present, Version: need.Version}})
		}
		s.Tick()
		snapshot = s.Snapshot(at.Add(-earlier * time.Second))
	}
	return snapshot
}

func picture(s *store.Snapshot) (rows []string) {
	for _, v := range s.Verdicts {
		rows = append(rows, fmt.Sprint(v.Name, len(v.Old), v.New != nil, len(v.Pods()), v.PodStates))
	}
	slices.Sort(rows)
	return rows
}

// Watches of different kinds are not in step, so anything can arrive before or after anything else.
func TestThePictureDependsOnlyOnWhatExists(t *testing.T) {
	c, random := newCrowd(t), rand.New(rand.NewPCG(1, 1))
	objects := slices.Concat(c.workload(1, 3), c.workload(2, 1), c.workload(3, 2))
	for range 30 {
		s, exists := watching(), map[int]bool{}
		for range 80 {
			i := random.IntN(len(objects))
			if exists[i] = random.IntN(3) > 0; exists[i] {
				s.Apply(store.Change{Put: objects[i]})
			} else {
				s.Apply(store.Change{Delete: objects[i].GetUID()})
			}
			if random.IntN(2) == 0 && !slices.IsSortedFunc(s.Snapshot(c.now).Verdicts, model.CompareVerdicts) {
				t.Fatal("the list is out of order")
			}
		}
		fresh := watching()
		for i, object := range objects {
			if exists[i] {
				fresh.Apply(store.Change{Put: object})
			}
		}
		if got, want := picture(s.Snapshot(c.now)), picture(fresh.Snapshot(c.now)); !slices.Equal(got, want) {
			t.Fatalf("got  %v\nwant %v", got, want)
		}
	}
}

func TestWhatIsKeptIsBounded(t *testing.T) {
	c, s := newCrowd(t), watching()
	objects := c.workload(1, 50)
	for _, object := range objects {
		s.Apply(store.Change{Put: object})
	}
	s.Snapshot(c.now)
	for _, pod := range objects[3:] {
		s.Apply(store.Change{Delete: pod.GetUID()})
	}
	stream := model.Query{Source: model.LogStream}
	for i := range 500 {
		event := &corev1.Event{InvolvedObject: corev1.ObjectReference{UID: objects[0].GetUID()}}
		event.UID = types.UID(fmt.Sprint(i))
		s.Apply(store.Change{Put: event})
		s.Apply(store.Change{Query: &model.Query{Source: model.ExitLog, UID: event.UID}, Answer: &model.Answer{Status: model.Present}})
		s.Apply(store.Change{Query: &stream, Answer: &model.Answer{Status: model.Present, Continues: true, Lines: make([]mask.Line, 10)}})
	}
	snapshot := s.Snapshot(c.now)
	v := snapshot.Verdicts[0]
	if len(v.Gone) != 5 || len(v.AllEvents()) != 40 || len(snapshot.Answers) > 60 || len(snapshot.Answer(stream).Lines) != model.MaxLogLines {
		t.Errorf("%d pods, %d events, %d answers, %d lines", len(v.Gone), len(v.AllEvents()), len(snapshot.Answers), len(snapshot.Answer(stream).Lines))
	}
}

func TestOnlyTheLatestEventsOfAbsentPodsAreKept(t *testing.T) {
	c, s := newCrowd(t), watching()
	const absent = 1000
	objects := c.workload(1, absent+1)
	pods := objects[3:]
	for _, object := range objects[:4] {
		s.Apply(store.Change{Put: object})
	}
	for i, pod := range pods {
		event := &corev1.Event{InvolvedObject: corev1.ObjectReference{UID: pod.GetUID()}, LastTimestamp: metav1.NewTime(c.now.Add(time.Duration(i) * time.Second))}
		event.UID = types.UID(fmt.Sprint(i))
		s.Apply(store.Change{Put: event})
	}
	s.Snapshot(c.now)
	for _, pod := range pods {
		s.Apply(store.Change{Put: pod})
	}
	events := s.Snapshot(c.now).Verdicts[0].Events
	if len(events) != 1+200 || events[pods[0].GetUID()] == nil || events[pods[absent].GetUID()] == nil {
		t.Errorf("%d pods have events", len(events))
	}
}

func TestThePictureStandsStillWhileTheLinkIsDown(t *testing.T) {
	c, s := newCrowd(t), watching()
	lagging := c.workload(1, 0)[0].(*appsv1.Deployment)
	lagging.Generation++
	s.Apply(store.Change{Put: lagging})
	before := s.Snapshot(c.now).Verdicts[0]
	s.Apply(store.Change{Link: &store.Link{State: store.Stale, Since: c.now}})
	s.Tick()
	if after := s.Snapshot(c.now.Add(time.Hour)).Verdicts[0]; after != before || after.State != model.Progressing {
		t.Errorf("it went from %s to %s", before.State, after.State)
	}
}

func TestTrimKeepsNoValueOfASecretOrConfigMap(t *testing.T) {
	secret := &corev1.Secret{Data: map[string][]byte{"url": []byte("hunter2")}}
	secret.Annotations = map[string]string{"copy": "hunter2"}
	settings := &corev1.ConfigMap{Data: map[string]string{"url": "hunter2"}}
	trim.Object(secret)
	trim.Object(settings)
	if got := fmt.Sprintf("%s %v %v", secret.Data, secret.Annotations, settings.Data); got != "map[url:] map[] map[url:]" {
		t.Error(got)
	}
}

func BenchmarkOnePodChanges(b *testing.B) {
	for _, workloads := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(workloads*10, " pods"), func(b *testing.B) {
			c, s := newCrowd(b), watching()
			var last model.Object
			for n := range workloads {
				for _, last = range c.workload(n, 10) {
					s.Apply(store.Change{Put: last})
				}
			}
			s.Snapshot(c.now)
			for b.Loop() {
				s.Apply(store.Change{Put: last})
				s.Snapshot(c.now)
			}
		})
	}
}
