package memory

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

func TestAFaultKeepsItsBaselineWhenAnUndoRenumbersThat(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	v := &model.Verdict{Rollout: &model.Rollout{New: &model.Revision{Number: 3}}, State: model.Stuck, Causes: []model.Cause{{ID: "crash"}}}
	for _, number := range []int64{1, 4} {
		v.Undo.Target = &model.Revision{Number: number, Template: &corev1.PodTemplateSpec{}}
		v.Faults = withFault(v, now, now)
		if len(v.Faults) != 1 || v.Faults[0].BaselineNumber != 1 || v.Faults[0].Baseline == nil {
			t.Fatalf("with the target as revision %d, the faults are %+v", number, v.Faults)
		}
	}
}
