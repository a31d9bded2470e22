package timeline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/timeline"
)

// A deployment numbers its revisions as the controller does. A minute passes before each change.
type deployment struct {
	model.Rollout
	now time.Time
}

func newDeployment() *deployment {
	d := &deployment{now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	d.Object = &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(d.now)}}
	d.RevisionsOwnPods, d.Visibility.Revisions = true, model.Present
	d.Events = map[types.UID][]*model.Event{}
	return d
}

func (d *deployment) write(manager, field string) {
	d.Object.SetManagedFields([]metav1.ManagedFieldsEntry{{
		Manager: manager, Time: new(metav1.NewTime(d.now)), FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:` + field + `":{}}}`),
	}})
}

func (d *deployment) deploy(manager, tag string) {
	d.now = d.now.Add(time.Minute)
	container := corev1.Container{Name: "api", Image: "api:" + tag}
	revision := &model.Revision{
		Ref:      model.Ref{Name: tag},
		Object:   &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(d.now)}},
		Template: &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{container}}},
	}
	others, number := slices.Clone(d.Revisions()), int64(1)
	if d.New != nil {
		number = d.New.Number + 1
	}
	if i := slices.IndexFunc(others, func(r *model.Revision) bool { return r.Name == tag }); i >= 0 {
		revision = others[i]
		revision.Reused = true
		revision.Formerly = strings.TrimPrefix(fmt.Sprint(revision.Formerly, ",", revision.Number), ",")
		others = slices.Delete(others, i, i+1)
	}
	revision.Number = number
	revision.Object.SetManagedFields([]metav1.ManagedFieldsEntry{{Time: new(metav1.NewTime(d.now))}})
	d.New, d.Old, d.Template, d.Completed = revision, others, revision.Template, d.now.Add(10*time.Second)
	d.write(manager, "template")
}

// reports adds an event that comes some time after the last deploy.
func (d *deployment) reports(after time.Duration, message string) {
	event := &model.Event{Reason: "ScalingReplicaSet", Message: message, Last: d.now.Add(after)}
	d.Events[d.UID()] = append(d.Events[d.UID()], event)
}

func TestTheLastChangeIsComparedWithTheOneBefore(t *testing.T) {
	d := newDeployment()
	for _, tag := range []string{"1.1.0", "1.2.0", "1.3.0", "1.2.0"} {
		d.deploy("helm", tag)
	}
	last := timeline.Latest(&d.Rollout).Summary()
	if got := podspec.Summarize(last.Changes); got != "api: image 1.3.0 → 1.2.0" {
		t.Errorf("it changed %s", got)
	}
	if last.ChangedBy != "helm" || !last.ChangedAt.Equal(d.now) {
		t.Errorf("it is put down to %q at %s", last.ChangedBy, last.ChangedAt)
	}
}

func TestADeployThatHadToBeUndoneIsNoUndo(t *testing.T) {
	for _, tags := range []string{"1.9.0 1.7.0 1.9.0", "1.7.0 1.9.0 1.7.0 1.9.0"} {
		d := newDeployment()
		for tag := range strings.FieldsSeq(tags) {
			d.deploy("helm", tag)
		}
		d.deploy(model.FieldManager, "1.7.0")
		d.Undos = []model.UndoNote{{
			Time: d.now, From: "1.9.0", To: "1.7.0", Becomes: d.New.Number, ShippedBy: "helm", Redo: true,
		}}
		last := timeline.Latest(&d.Rollout)
		if last.Kind != timeline.Undo || last.Previous.Kind != timeline.Release {
			t.Errorf("after %s, Helm's last is a %s and rolltop's a %s", tags, last.Previous.Kind, last.Kind)
		}
	}
}

func TestEventsTellOfScaleButNotOfARolloutsSteps(t *testing.T) {
	for name, test := range map[string]struct {
		manager, message string
		after            time.Duration
		want             string
	}{
		"from 1.32":        {"helm", "Scaled down replica set v2 from 3 to 1", time.Minute, "replicas 3 → 1 by helm"},
		"from 1.25":        {"helm", "Scaled down replica set v2 to 1 from 3", time.Minute, "replicas 3 → 1 by helm"},
		"before 1.25":      {"helm", "Scaled down replica set v2 to 1", time.Minute, "replicas ? → 1 by helm"},
		"a step":           {"helm", "Scaled up replica set v2 from 0 to 1", time.Second, ""},
		"the last step":    {"helm", "Scaled up replica set v2 from 0 to 1", 10 * time.Second, ""},
		"the old revision": {"helm", "Scaled down replica set v1 from 2 to 1", time.Minute, ""},
		"scaled on since":  {"helm", "Scaled down replica set v2 from 3 to 2", time.Minute, ""},
		"an autoscaler":    {"kube-controller-manager", "Scaled down replica set v2 from 3 to 1", time.Minute, ""},
	} {
		d := newDeployment()
		d.deploy("helm", "v1")
		d.deploy("helm", "v2")
		d.reports(test.after, test.message)
		d.now, d.Wanted = d.now.Add(test.after), 1
		d.write(test.manager, "replicas")
		got := ""
		if last := timeline.LastScaling(&d.Rollout); last != nil {
			got = podspec.Summarize(last.Differences()) + " by " + last.Manager
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAScalingThatWasWatchedIsToldOnce(t *testing.T) {
	d := newDeployment()
	d.deploy("helm", "v1")
	d.reports(time.Minute, "Scaled up replica set v1 from 1 to 3")
	d.reports(2*time.Minute, "Scaled down replica set v1 from 3 to 0")
	seen := model.Edit{Manager: "kubectl", Time: d.now.Add(2*time.Minute + time.Second/2)}
	d.Writes = []model.Write{{Edit: seen, Field: model.ReplicasField, Watched: true, From: 3}}
	var got []string
	for _, c := range timeline.Scalings(&d.Rollout) {
		got = append(got, podspec.Summarize(c.Differences()))
	}
	if want := []string{"replicas 1 → 3", "replicas 3 → 0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWriteGetsTheCommitThatWasBeingDeployed(t *testing.T) {
	at := func(seconds int) time.Time { return time.Unix(int64(1e9+seconds), 0) }
	ends := func(commit model.Commit, ended int, repeated bool) model.PastDelivery {
		return model.PastDelivery{Commit: commit, Ended: at(ended), Repeated: repeated}
	}
	for name, c := range map[string]struct {
		past []model.PastDelivery
		want model.Commit
	}{
		"within a sync":            {[]model.PastDelivery{{Commit: "new", Began: at(99), Ended: at(130)}, {Commit: "old", Began: at(0), Ended: at(9)}}, "new"},
		"between two syncs":        {[]model.PastDelivery{{Commit: "new", Began: at(200), Ended: at(230)}, {Commit: "old", Began: at(0), Ended: at(9)}}, ""},
		"just after a reconcile":   {[]model.PastDelivery{ends("later", 500, false), ends("new", 99, false)}, "new"},
		"on the heels of a repeat": {[]model.PastDelivery{ends("new", 130, false), ends("old", 100, true), ends("old", 0, false)}, "new"},
		"with only beginnings":     {[]model.PastDelivery{{Commit: "later", Began: at(300)}, {Commit: "new", Began: at(90)}, {Commit: "old", Began: at(0)}}, "new"},
	} {
		if got := timeline.CommitAt(model.Delivery{Past: c.past}, at(100)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
