package rcpair

import (
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// The counts here are inputs to the arithmetic; the real-cluster tests scale real controllers.
func TestAStepwiseUndoNeverGoesBelowItsFloorAndEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	controller := func(replicas, available int32) *corev1.ReplicationController {
		return &corev1.ReplicationController{
			Spec:   corev1.ReplicationControllerSpec{Replicas: &replicas},
			Status: corev1.ReplicationControllerStatus{Replicas: replicas, AvailableReplicas: available},
		}
	}
	for range 2000 {
		size := 1 + random.Int32N(8)
		leaving := random.Int32N(size + 1)
		staying := min(size, size-leaving+random.Int32N(2))
		from, to := controller(leaving, random.Int32N(leaving+1)), controller(staying, random.Int32N(staying+1))
		w := stepwiseUndo{Size: size, Floor: min(size, from.Status.AvailableReplicas+to.Status.AvailableReplicas)}
		for steps := 0; ; steps++ {
			fromSize, toSize := w.next(from, to)
			waiting := fromSize == *from.Spec.Replicas && toSize == *to.Spec.Replicas
			if waiting && fromSize == 0 {
				break
			}
			from = controller(fromSize, min(fromSize, from.Status.AvailableReplicas))
			to = controller(toSize, to.Status.AvailableReplicas)
			if waiting {
				to.Status.AvailableReplicas = min(toSize, to.Status.AvailableReplicas+1)
			}
			available := from.Status.AvailableReplicas + to.Status.AvailableReplicas
			if available < w.Floor || fromSize+toSize > size+1 || steps > 100 {
				t.Fatalf("%+v came to %+v and %+v after %d steps", w, from.Status, to.Status, steps)
			}
		}
		if *from.Spec.Replicas != 0 || *to.Spec.Replicas != size {
			t.Fatalf("%+v ended at %d and %d", w, *from.Spec.Replicas, *to.Spec.Replicas)
		}
	}
}
