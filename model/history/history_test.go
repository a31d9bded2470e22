package history_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/incident"
	"github.com/rolltop/rolltop/model/timeline"
)

// A past is a workload that numbers and prunes its revisions as the controllers do, and the truth about it.
type past struct {
	model.Rollout
	// revisions has the newest first.
	revisions []*model.Revision
	// images and times are those of each revision number, from 1.
	images []string
	times  []time.Time
}

func (p *past) deploy(image string, at time.Time, kept int) {
	p.images, p.times = append(p.images, image), append(p.times, at)
	revision := &model.Revision{
		Ref:      model.Ref{Name: image},
		Object:   &appsv1.ControllerRevision{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(at)}},
		Template: &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: image}}}},
	}
	if i := slices.IndexFunc(p.revisions, func(r *model.Revision) bool { return r.Name == image }); i >= 0 {
		revision = p.revisions[i]
		p.revisions = slices.Delete(p.revisions, i, i+1)
		if p.RevisionsOwnPods {
			revision.Formerly = strings.TrimPrefix(fmt.Sprint(revision.Formerly, ",", revision.Number), ",")
		}
	}
	revision.Number = int64(len(p.images))
	revision.Object.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: "controller", Time: new(metav1.NewTime(at))}})
	p.revisions = slices.Insert(p.revisions[:min(len(p.revisions), kept)], 0, revision)
	p.New, p.Old, p.Template = revision, p.revisions[1:], revision.Template
	p.Object.SetManagedFields([]metav1.ManagedFieldsEntry{{
		Manager: "deployer", Time: new(metav1.NewTime(at)), FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:template":{}}}`),
	}})
}

func randomPast(random *rand.Rand) *past {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	p := &past{}
	p.Object = &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(now)}}
	p.RevisionsOwnPods, p.Visibility.Revisions = random.IntN(2) == 0, model.Present
	kept := []int{0, 1, 2, 10}[random.IntN(4)]
	for range 1 + random.IntN(12) {
		if image := fmt.Sprint("v", random.IntN(5)); p.New == nil || p.New.Name != image {
			p.deploy(image, now, kept)
			now = now.Add(time.Duration(10+random.IntN(600)) * time.Second)
		}
	}
	return p
}

func TestWhatIsToldOfAnyPastIsTrue(t *testing.T) {
	for seed := range uint64(3000) {
		p := randomPast(rand.New(rand.NewPCG(seed, 0)))
		v := &model.Verdict{Rollout: &p.Rollout, State: model.Complete}
		changes, lastNumber := history.Templates(v), int64(0)
		for _, e := range changes {
			if e.Number == 0 {
				continue
			}
			image, happened := p.images[e.Number-1], p.times[e.Number-1]
			timeIsRight := e.Time.Equal(happened) || !e.Exact && e.Time.After(happened) && !e.Earliest.After(happened)
			if e.Number <= lastNumber || e.Revision.Name != image || !timeIsRight {
				t.Fatalf("seed %d, %v: revision %d was %s at %s, but is told as %s at %+v",
					seed, p.images, e.Number, image, happened, e.Revision.Name, e.When)
			}
			lastNumber = e.Number
		}
		if latest := changes[len(changes)-1]; latest.Revision != p.New || !latest.Exact {
			t.Fatalf("seed %d, %v: it ends with %+v", seed, p.images, latest)
		}
		found := incident.Of(v, noAnswers{}, p.times[len(p.times)-1])
		if wasUndone := changes[len(changes)-1].Kind == timeline.Undo; wasUndone != (found != nil) {
			t.Fatalf("seed %d, %v: the incident is %+v", seed, p.images, found)
		}
	}
}

func TestRevisionsOfOneSecondKeepTheirOrder(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, images := range [][]string{{"a", "b"}, {"a", "b", "a"}, {"a", "b", "c", "a"}, {"a", "b", "c", "b"}} {
		p := &past{}
		p.Object = &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(start)}}
		p.Visibility.Revisions = model.Present
		for i, image := range images {
			p.deploy(image, start.Add(time.Duration(max(0, i-1))*time.Minute), 10)
		}
		var told []string
		for i, e := range history.Templates(&model.Verdict{Rollout: &p.Rollout, State: model.Complete}) {
			if e.Number == int64(i+1) {
				told = append(told, e.Revision.Name)
			}
		}
		if !slices.Equal(told, images) {
			t.Errorf("%v is told as %v", images, told)
		}
	}
}

type noAnswers struct{}

func (noAnswers) Answer(model.Query) model.Answer { return model.Answer{} }

func TestOnlyWhatFailsOrWasTakenBackIsAnIncident(t *testing.T) {
	for _, scenario := range recordings.Expectations(t) {
		snapshot := recordings.Open(t, scenario.Name).Final
		for _, v := range snapshot.Verdicts {
			found := incident.Of(v, snapshot, snapshot.Now)
			lasts := found != nil && found.Ended.IsZero() && len(found.Faults) > 0
			isCalm := v.Incident == nil && history.Latest(v).Kind != timeline.Undo
			if v.State.Failing() && !lasts || !v.State.Failing() && isCalm && found != nil {
				t.Errorf("%s is %s, and its incident is %+v", scenario.Name, v.State, found)
			}
		}
	}
}

func TestAMemoSparesTheWorkForAVerdictThatHasNotChanged(t *testing.T) {
	snapshot, _ := recordings.Final(t, "crash-bad-env")
	in, memo := history.Input{Verdicts: snapshot.Verdicts, Answers: snapshot}, new(history.Memo)
	first := history.Of(in, memo).Entries[0].Previous
	if history.Of(in, memo).Entries[0].Previous != first {
		t.Error("its changes were worked out again")
	}
	in.Verdicts = []*model.Verdict{new(*snapshot.Verdicts[0])}
	if history.Of(in, memo).Entries[0].Previous == first {
		t.Error("a new verdict got the old one's changes")
	}
}

func TestDeployingWhatWasUndoneIsNoUndo(t *testing.T) {
	for images, want := range map[string]timeline.Kind{
		"good bad good fixed bad": timeline.Release, "good bad good fixed good": timeline.Undo,
		"good next good next newest next": timeline.Undo,
	} {
		now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
		p := &past{}
		p.Object = &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(now)}}
		p.RevisionsOwnPods, p.Visibility.Revisions = true, model.Present
		for i, image := range strings.Fields(images) {
			p.deploy(image, now.Add(time.Duration(i)*time.Minute), 10)
		}
		if got := history.Latest(&model.Verdict{Rollout: &p.Rollout}).Kind; got != want {
			t.Errorf("the last of %s is told as %s, want %s", images, got, want)
		}
	}
}
