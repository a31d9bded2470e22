package store_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/store"
)

// A series is a recorded Deployment that is released again and again, with one pod that logs one line a second.
type series struct {
	*store.Store
	deployment *appsv1.Deployment
	set        *appsv1.ReplicaSet
	ref        model.Ref
	now        time.Time
	pod        types.UID
	line       string
}

func newSeries(t *testing.T) *series {
	snapshot, v := recordings.Final(t, "ready-erroring")
	s := &series{
		Store: watching(), deployment: v.Object.(*appsv1.Deployment), set: v.New.Object.(*appsv1.ReplicaSet),
		ref: v.Ref, now: snapshot.Now,
	}
	s.Focus(store.Focus{Rollout: v.Ref})
	return s
}

func (s *series) release(revision, line string) {
	deployment, set, name := s.deployment.DeepCopy(), s.set.DeepCopy(), "journal-"+revision
	deployment.Spec.Template.Spec.Containers[0].Image, set.Spec.Template.Spec.Containers[0].Image = name, name
	deployment.Spec.Replicas, set.Spec.Replicas = new(int32(1)), new(int32(1))
	set.Name, set.UID, set.Annotations = name, types.UID(name),
		map[string]string{"deployment.kubernetes.io/revision": revision}
	deployment.Status.Replicas, deployment.Status.UpdatedReplicas = 1, 1
	deployment.Status.ReadyReplicas, deployment.Status.AvailableReplicas = 1, 1
	set.Status.Replicas, set.Status.ReadyReplicas, set.Status.AvailableReplicas = 1, 1, 1
	if s.pod != "" {
		emptied := s.set.DeepCopy()
		emptied.Spec.Replicas, emptied.Status = new(int32(0)),
			appsv1.ReplicaSetStatus{ObservedGeneration: emptied.Generation}
		s.Apply(store.Change{Put: emptied})
	}
	started := metav1.NewTime(s.now)
	pod := &corev1.Pod{Spec: set.Spec.Template.Spec, Status: corev1.PodStatus{
		Phase: corev1.PodRunning,
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue,
			LastTransitionTime: started}},
		ContainerStatuses: []corev1.ContainerStatus{{
			Name: "app", Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: started}},
		}},
	}}
	pod.Namespace, pod.Name, pod.UID = set.Namespace, name+"-a", types.UID(name+"-a")
	pod.CreationTimestamp = started
	pod.OwnerReferences = []metav1.OwnerReference{{Kind: "ReplicaSet", UID: set.UID, Controller: new(true)}}
	for _, change := range []store.Change{{Put: deployment}, {Put: set}, {Put: pod}, {Delete: s.pod}} {
		s.Apply(change)
	}
	s.set, s.pod, s.line = set, pod.UID, line
}

// after answers the needs for samples while time passes.
func (s *series) after(d time.Duration) *model.Verdict {
	for end := s.now.Add(d); s.now.Before(end); s.now = s.now.Add(logs.SlotLength) {
		s.Tick()
		s.Snapshot(s.now)
		var lines []logs.Line
		for ago := 2 * logs.SlotLength; ago > 0; ago -= time.Second {
			lines = append(lines, logs.Line{Time: s.now.Add(-ago), Text: s.line})
		}
		for query := range s.Wants() {
			switch query.Source {
			case model.LogSample:
				sample := logs.NewSample(lines, lines[0].Time, s.now)
				s.Apply(store.Change{Query: &query, Answer: &model.Answer{Status: model.Present, Sample: &sample}})
			case model.ObjectWatch:
				s.Apply(store.Change{Query: &query, Answer: &model.Answer{Status: model.Present}})
			default:
			}
		}
	}
	return s.Snapshot(s.now).Find(s.ref)
}

func logsErrors(v *model.Verdict) bool {
	return v.State.Failing() && slices.ContainsFunc(v.Causes, func(c model.Cause) bool { return c.ID == "new-errors" })
}

func TestASecondBadReleaseIsComparedWithTheLastGoodOne(t *testing.T) {
	s := newSeries(t)
	s.release("1", "INFO saved")
	s.after(time.Minute)
	for _, revision := range []string{"2", "3"} {
		s.release(revision, "ERROR no table")
		if v := s.after(90 * time.Second); !logsErrors(v) || v.Comparison.OldRevision.Number != 1 {
			t.Fatalf("revision %s is %s %v: %+v", revision, v.State, v.Causes, v.Comparison)
		}
	}
}

func TestABrokenReleaseStaysBrokenInTheListUntilItsErrorsStop(t *testing.T) {
	s := newSeries(t)
	s.release("1", "INFO saved")
	s.after(time.Minute)
	s.release("2", "ERROR no table")
	s.after(90 * time.Second)
	s.Focus(store.Focus{})
	if v := s.after(30 * time.Minute); !logsErrors(v) || s.now.Sub(v.Since) < 30*time.Minute {
		t.Fatalf("it is %s %v, since %s", v.State, v.Causes, v.Since)
	}
	s.now = s.now.Add(5 * time.Minute) // in which no log could be read
	s.Tick()
	if v := s.Snapshot(s.now).Find(s.ref); !logsErrors(v) {
		t.Fatalf("unread, it is %s", v.State)
	}
	s.line = "INFO saved"
	if v := s.after(time.Minute); logsErrors(v) || v.Comparison == nil {
		t.Fatalf("it is %s %v, and sampled: %v", v.State, v.Causes, v.Comparison != nil)
	}
	if v := s.after(time.Hour); v.Comparison != nil {
		t.Fatal("it is still sampled an hour after its deploy")
	}
}

func TestTheListFindsABrokenReleaseThatNobodyHasOpened(t *testing.T) {
	s := newSeries(t)
	s.Focus(store.Focus{})
	s.release("1", "GET /pay 200 1 ms")
	s.after(time.Minute)
	s.release("2", "GET /pay 500 1 ms")
	if v := s.after(35 * time.Second); !logsErrors(v) || v.Brief != "GET /pay fails" || v.Provisional {
		t.Fatalf("it is %s %v", v.State, v.Causes)
	}
}

func TestErrorsLongAfterTheOldPodsWentAreNotBlamedOnTheRelease(t *testing.T) {
	s := newSeries(t)
	s.release("1", "INFO saved")
	s.after(time.Minute)
	s.release("2", "INFO saved")
	s.after(20 * time.Minute)
	s.line = "ERROR no table"
	if v := s.after(10 * time.Minute); logsErrors(v) || v.Comparison.Failure == nil {
		t.Fatalf("it is %s %v: %+v", v.State, v.Causes, v.Comparison.Failure)
	}
}

func TestARecordingWithNoSamplesSaysSo(t *testing.T) {
	_, v := recordings.Final(t, "healthy")
	if c := v.Comparison; c == nil || c.Logs != model.NotRecorded || c.New.Errors.Seen() || v.Provisional {
		t.Errorf("%+v", c)
	}
}

// Those are the last ten, and any other of the last hour.
func TestAWaitOnManyRolloutsComparesThoseThatBeganLast(t *testing.T) {
	c, s := newCrowd(t), watching()
	s.Focus(store.Focus{Everything: true, Waiting: true})
	const workloads = 25
	for n := range workloads {
		for _, object := range c.workload(n, 1) {
			object.SetCreationTimestamp(metav1.NewTime(c.now.Add(time.Duration(n-workloads) * 3 * time.Minute)))
			s.Apply(store.Change{Put: object})
		}
		for _, v := range s.Snapshot(c.now).Verdicts {
			number, _ := strconv.Atoi(strings.TrimPrefix(v.Name, "web"))
			if compared, want := v.Comparison != nil, number > n-10 || workloads-number < 20; compared != want {
				t.Fatalf("%s, of %d: compared is %t", v.Name, n+1, compared)
			}
		}
	}
}

func TestErrorsThatAreTooYoungToJudgeAreMentioned(t *testing.T) {
	for line, want := range map[string]bool{"ERROR no table": true, "INFO saved again": false} {
		s := newSeries(t)
		s.release("1", "INFO saved")
		s.after(time.Minute)
		s.release("2", line)
		v := s.after(2 * logs.SlotLength)
		if said := strings.Join(v.Notes, " "); v.State.Failing() || strings.Contains(said, "too early") != want {
			t.Errorf("with %q it is %s, and notes: %s", line, v.State, said)
		}
	}
}

func TestOnlyOnceSamplesOldPodsOnlyIfThereAreNewOnesToCompare(t *testing.T) {
	for name, c := range map[string]struct{ onlyOnce, newPodServes, sampled bool }{
		"one look, with no new pod": {onlyOnce: true},
		"one look, with a new pod":  {onlyOnce: true, newPodServes: true, sampled: true},
		"a wait, with no new pod":   {sampled: true},
	} {
		s := newSeries(t)
		s.Focus(store.Focus{Rollout: s.ref, OnlyOnce: c.onlyOnce})
		s.release("1", "INFO saved")
		s.pod = "" // so that it stays
		s.release("2", "INFO saved")
		if !c.newPodServes {
			s.Apply(store.Change{Delete: s.pod})
		}
		s.Snapshot(s.now)
		sampled := false
		for query := range s.Wants() {
			sampled = sampled || query.Source == model.LogSample && query.Side.Revision == "journal-1"
		}
		if sampled != c.sampled {
			t.Errorf("in %s, sampled is %t", name, sampled)
		}
	}
}
