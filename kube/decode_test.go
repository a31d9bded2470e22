package kube

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/diff"
	"sigs.k8s.io/randfill"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

func TestNoFieldThatIsSkippedWouldHaveBeenKept(t *testing.T) {
	filler := randfill.NewWithSeed(1).NilChance(0).NumElements(1, 2)
	for i := range 20 {
		var sent, whole corev1.Pod
		filler.Fill(&sent)
		filled := sent.Spec.Volumes[0] // with every source at once, where a real one has one
		sent.Spec.Volumes = []corev1.Volume{
			{VolumeSource: corev1.VolumeSource{Projected: filled.Projected}},
			{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: filled.PersistentVolumeClaim}},
		}
		healthy := i%2 == 0
		if healthy {
			sent.DeletionTimestamp = nil
			sent.Status.Conditions[0] = corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue}
			for _, statuses := range [][]corev1.ContainerStatus{sent.Status.ContainerStatuses, sent.Status.InitContainerStatuses} {
				for n := range statuses {
					statuses[n].RestartCount = 0
				}
			}
		}
		encoded, err := sent.Marshal()
		if err != nil || whole.Unmarshal(encoded) != nil || model.Untroubled(&whole) != healthy {
			t.Fatalf("pod %d is not as it was meant to be: %v", i, err)
		}
		decoded, err := new(itemDecoder).decode(model.PodKind, encoded)
		if err != nil {
			t.Fatal(err)
		}
		got := decoded.(*corev1.Pod)
		if hasEnv := len(got.Spec.Containers[0].Env) > 0; hasEnv == healthy {
			t.Errorf("healthy: %t, but env was decoded: %t", healthy, hasEnv)
		}
		store.Trim(got)
		store.Trim(&whole)
		if !equality.Semantic.DeepEqual(got, &whole) {
			t.Fatal(diff.Diff(&whole, got))
		}
	}
}
