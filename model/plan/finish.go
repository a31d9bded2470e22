package plan

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/ownership"
)

var finish = Action{
	Name: model.Finish, Command: "finish", Help: "Complete an undo that was cut off, so that the next deploy works",
	disabled: func(v *model.Verdict) error {
		if !managers(v.TemplateHolder()).HasOrphans() {
			return AlreadyDone(fmt.Sprintf("no undo of %s is left half done", v.Ref))
		}
		return nil
	},
	plan: func(_ Request, v *model.Verdict, _ time.Time) (*Plan, error) {
		return &Plan{
			Title: "Finish the undo of", Summary: "finish the undo",
			Effect: fmt.Sprintf("The fields that an undo changed are handed back to %s, "+
				"so that its next deploy works. No pod is touched.", managers(v.TemplateHolder()).Applier()),
			Steps: []Step{handBack(v.Deployed())},
		}, nil
	},
}

func managers(object metav1.Object) ownership.Entries {
	return object.GetManagedFields()
}

// ThenHandBack ends a plan by leaving the workload as its next deploy expects it.
func (p *Plan) ThenHandBack(written *model.Rollout) {
	applier := managers(written.Object).Applier()
	if applier == "" {
		return
	}
	p.Steps = append(p.Steps, func(ctx context.Context, cluster Cluster) error {
		if err := handBack(written)(ctx, cluster); err != nil {
			return fmt.Errorf("the change is made, but the next deploy by %s may conflict with it (%w); "+
				"rolltop finish mends that", applier, err)
		}
		return nil
	})
}

// handBack changes nothing but managedFields, which the controller's writes of the status change too.
func handBack(shown *model.Rollout) Step {
	return retried(func(ctx context.Context, cluster Cluster) error { return tryHandBack(ctx, cluster, shown) })
}

func tryHandBack(ctx context.Context, cluster Cluster, shown *model.Rollout) error {
	const path = "/metadata/managedFields"
	live, err := cluster.Read(ctx, shown.Ref)
	if err != nil {
		return err
	}
	if live.Metadata.UID != shown.UID() {
		return ErrOutdated
	}
	before := managers(&cluster.FirstRead(shown.Ref).Metadata)
	entries, moved := managers(&live.Metadata).HandBack(before)
	if !moved {
		return nil
	}
	patch := NewPatch(shown.Ref, live, func(d *Document) bool {
		_, movable := managers(&d.Metadata).HandBack(before)
		return !movable
	}, path)
	patch.Set(path, Encode(entries))
	return cluster.Patch(ctx, patch)
}
