package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
)

// stepLimit is as long as kubectl rolling-update waits for a step.
const stepLimit = 5 * time.Minute

// walk scales a pair of ReplicationControllers back. It has its own watch, so the user can look elsewhere meanwhile.
func (c *Client) walk(ctx context.Context, p *plan.Plan) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	updates := c.watchControllers(ctx, p.From.Namespace, stop)
	w := p.Walk
	latest := map[types.UID]*corev1.ReplicationController{}
	expected := map[types.UID]int32{w.From.UID(): w.From.Scale.Wanted, w.To.UID(): w.To.Scale.Wanted}
	patience := time.NewTimer(stepLimit)
	defer patience.Stop()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-patience.C:
			return errors.New("no pod has become available for 5 minutes")
		case rc := <-updates:
			wanted, ours := expected[rc.UID]
			if known := latest[rc.UID]; !ours || known != nil && rc.Generation < known.Generation {
				continue
			}
			if *rc.Spec.Replicas != wanted {
				return fmt.Errorf("something else is scaling %s", rc.Name)
			}
			latest[rc.UID] = rc
		}
		for len(latest) == len(expected) {
			step, done := w.Next(latest[w.From.UID()], latest[w.To.UID()])
			if done {
				return nil
			} else if step == nil {
				break
			}
			scaled, err := c.scale(ctx, step)
			if err != nil {
				return err
			}
			latest[scaled.UID], expected[scaled.UID] = scaled, step.Replicas
			patience.Reset(stepLimit)
		}
	}
}

func (c *Client) scale(ctx context.Context, step *plan.Step) (*corev1.ReplicationController, error) {
	rc := step.Controller
	body, err := c.json(ctx, c.patch(model.Ref{Kind: model.ReplicationController, Namespace: rc.Namespace, Name: rc.Name}, step.Patch(), persist))
	if err != nil {
		return nil, fmt.Errorf("%s could not be scaled, or something else is scaling it (%s)", rc.Name, c.reason(err))
	}
	var scaled corev1.ReplicationController
	return &scaled, json.Unmarshal(body, &scaled)
}

func (c *Client) watchControllers(ctx context.Context, namespace string, stop context.CancelCauseFunc) <-chan *corev1.ReplicationController {
	updates := make(chan *corev1.ReplicationController)
	source := &informer{
		client: c, query: model.Query{Ref: model.Ref{Kind: model.ReplicationController, Namespace: namespace}},
		remove: func(types.UID) {}, listed: func(map[types.UID]bool) {},
		put: func(object model.Object) {
			if rc, ok := object.(*corev1.ReplicationController); ok {
				select {
				case updates <- rc:
				case <-ctx.Done():
				}
			}
		},
	}
	go func() {
		for ctx.Err() == nil {
			if watching, err := source.run(ctx); err != nil && !watching {
				stop(errors.New(c.reason(err)))
			}
			sleep(ctx, redialWait)
		}
	}()
	return updates
}
