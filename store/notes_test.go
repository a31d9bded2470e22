package store_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

func TestANoteOnACompleteRolloutAgesAndExpires(t *testing.T) {
	snapshot, healthy := recordings.Final(t, "healthy")
	deployment, now := healthy.Object, snapshot.Now
	s := watching()
	s.Focus(store.Focus{Everything: true})
	s.Apply(store.Change{Put: deployment})
	s.Apply(store.Change{Put: healthy.New.Object})
	for _, pod := range healthy.New.Pods {
		ended := &corev1.ContainerStateTerminated{ExitCode: 3, FinishedAt: metav1.NewTime(now)}
		status := corev1.ContainerStatus{Name: "app", Ready: true, State: pod.Containers[0].State}
		if pod == healthy.New.Pods[0] {
			status.RestartCount, status.LastTerminationState.Terminated = 1, ended
		}
		s.Apply(store.Change{Put: &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Name: pod.Name, UID: pod.UID, OwnerReferences: []metav1.OwnerReference{{UID: pod.Owner, Controller: new(true)}},
			},
			Spec: corev1.PodSpec{NodeName: pod.Node, Containers: []corev1.Container{{Name: "app"}}},
			Status: corev1.PodStatus{
				StartTime: new(metav1.NewTime(pod.Created)), ContainerStatuses: []corev1.ContainerStatus{status},
				Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
			},
		}})
	}
	notesAfter := func(passed time.Duration) string {
		s.Tick()
		return strings.Join(s.Snapshot(now.Add(passed)).Verdicts[0].Notes, " ")
	}
	for _, passed := range []time.Duration{time.Minute, 5 * time.Minute} {
		if notes := notesAfter(passed); !strings.Contains(notes, "ended "+text.Age(passed)+" ago") {
			t.Errorf("after %s: %q", passed, notes)
		}
	}
	if notes := notesAfter(time.Hour); notes != "" {
		t.Error(notes)
	}
}
