package plan

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/ownership"
)

var finish = Action{
	Name: model.Finish, Command: "finish", Help: "Complete an undo that was cut off, so that the next deploy works",
	disabled: func(v *model.Verdict) error {
		if !managers(v.TemplateHolder()).Stranded() {
			return alreadyDone(fmt.Sprintf("no undo of %s is left half done", v.Ref))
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

// thenHandBack ends a plan by leaving the workload as its next deploy expects it.
func (p *Plan) thenHandBack(written *model.Rollout) {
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

// handBackTries allows for the controller, whose writes of the status change the same list.
const handBackTries = 10

// handBack changes nothing but managedFields, and so is safe to build and send again.
func handBack(shown *model.Rollout) Step {
	return func(ctx context.Context, cluster Cluster) (err error) {
		for range handBackTries {
			err = tryHandBack(ctx, cluster, shown)
			if !errors.Is(err, ErrOutdated) {
				break
			}
		}
		return err
	}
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
	patch := newPatch(shown.Ref, live, func(d *Document) bool {
		_, movable := managers(&d.Metadata).HandBack(before)
		return !movable
	}, path)
	patch.set(path, encode(entries))
	return cluster.Patch(ctx, patch)
}
