package plan

import (
	"context"
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
)

var deletePod = Action{
	Name: model.DeletePod,
	disabled: func(v *model.Verdict) error {
		if v.Undo.Blocker == nil {
			return fmt.Errorf("no pod blocks %s", v.Ref)
		}
		return nil
	},
	plan: func(_ Request, v *model.Verdict, _ time.Time) (*Plan, error) {
		pod := v.Undo.Blocker
		return &Plan{
			Title: "Delete a pod of", Summary: "delete pod " + pod.Name,
			Effect: fmt.Sprintf("Pod %s is broken and blocks the rollout. "+
				"Once deleted, it comes back on %s, with any volume claims that it had.", pod.Name, v.New.Label()),
			Kubectl: []model.Command{v.Kubectl("delete", "pod", pod.Name)},
			Steps:   []Step{removePod(v.Rollout, pod)},
		}, nil
	},
}

func removePod(shown *model.Rollout, pod *model.Pod) Step {
	return func(ctx context.Context, cluster Cluster) error {
		if _, err := ReadShown(ctx, cluster, shown); err != nil {
			return err
		}
		return cluster.Delete(ctx, model.Ref{Kind: model.PodKind, Namespace: shown.Namespace, Name: pod.Name}, pod.UID)
	}
}
