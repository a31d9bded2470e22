package plan_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/internal/fixtures"
	"github.com/rolltop/rolltop/internal/fixtures/canaries"
	"github.com/rolltop/rolltop/internal/fixtures/memcluster"
	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/canary/argo"
	"github.com/rolltop/rolltop/model/deployers/flux"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/ownership"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/store"
)

// A write is an action on a recorded workload, and what the cluster must hold after it.
type write struct {
	recording string
	request   plan.Request
	// prepare changes the recorded workload first.
	prepare func(model.Object)
	result  func(*memcluster.Cluster, *model.Verdict) bool
}

func deployment(holds func(*appsv1.Deployment, *model.Verdict) bool) func(*memcluster.Cluster, *model.Verdict) bool {
	return func(c *memcluster.Cluster, v *model.Verdict) bool {
		return holds(memcluster.Get[*appsv1.Deployment](c, v.Deployed().Ref), v)
	}
}

func rollout(holds func(*argo.Rollout) bool) func(*memcluster.Cluster, *model.Verdict) bool {
	return func(c *memcluster.Cluster, v *model.Verdict) bool {
		return holds(memcluster.Get[*argo.Rollout](c, v.Ref))
	}
}

func asked(action model.Action) plan.Request { return plan.Request{Action: action} }

func isUndone(d *appsv1.Deployment, v *model.Verdict) bool {
	return podspec.SameTemplate(&d.Spec.Template, v.Undo.Target.Template) && !d.Spec.Paused && len(model.UndoNotesOf(d)) == 1
}

func isRestarted(d *appsv1.Deployment, _ *model.Verdict) bool {
	return d.Spec.Template.Annotations[podspec.RestartAnnotation] != ""
}

func byFlux(object model.Object) {
	object.SetLabels(map[string]string{"kustomize.toolkit.fluxcd.io/name": "shop", "kustomize.toolkit.fluxcd.io/namespace": "flux"})
}

var writes = []write{
	{"crash-bad-env", asked(model.Undo), nil, deployment(isUndone)},
	{"paused-midway", asked(model.Undo), nil, deployment(isUndone)},
	{"flagger-metric-failed", asked(model.Undo), nil, deployment(isUndone)},
	{"healthy", asked(model.Restart), nil, deployment(isRestarted)},
	{"flagger-succeeded", asked(model.Restart), nil, deployment(isRestarted)},
	{"healthy", asked(model.Pause), nil, deployment(func(d *appsv1.Deployment, _ *model.Verdict) bool { return d.Spec.Paused })},
	{"paused-midway", asked(model.Resume), nil, deployment(func(d *appsv1.Deployment, _ *model.Verdict) bool { return !d.Spec.Paused })},
	{
		"crash-bad-env", plan.Request{Action: model.Undo, Hold: plan.AlwaysHold}, byFlux,
		deployment(func(d *appsv1.Deployment, v *model.Verdict) bool {
			return isUndone(d, v) && d.Annotations[flux.HoldKey] == flux.HoldValue
		}),
	},
	{
		"healthy", asked(model.LiftHold),
		func(object model.Object) {
			byFlux(object)
			object.GetAnnotations()[flux.HoldKey] = flux.HoldValue
		},
		deployment(func(d *appsv1.Deployment, _ *model.Verdict) bool { return d.Annotations[flux.HoldKey] == "" }),
	},
	{
		"healthy", asked(model.Finish), orphanFields,
		deployment(func(d *appsv1.Deployment, _ *model.Verdict) bool {
			return !ownership.Entries(d.ManagedFields).HasOrphans()
		}),
	},
	{"ds-crash", asked(model.Undo), nil, func(c *memcluster.Cluster, v *model.Verdict) bool {
		return podspec.SameTemplate(&memcluster.Get[*appsv1.DaemonSet](c, v.Ref).Spec.Template, v.Undo.Target.Template)
	}},
	{"sts-undo-trap", asked(model.DeletePod), nil, func(c *memcluster.Cluster, v *model.Verdict) bool {
		pods := c.List(model.PodKind, "")
		return !slices.ContainsFunc(pods, func(pod model.Object) bool { return pod.GetUID() == v.Undo.Blocker.UID })
	}},
	{"rc-rolling-update-abandoned", asked(model.Undo), nil, func(c *memcluster.Cluster, v *model.Verdict) bool {
		replicas := func(r *model.Revision) int32 {
			return *memcluster.Get[*corev1.ReplicationController](c, r.Ref).Spec.Replicas
		}
		return replicas(v.New) == 0 && replicas(v.Old[0]) == 4
	}},
	{"argo-at-pause", asked(model.Promote), nil, rollout(func(r *argo.Rollout) bool { return len(r.Status.PauseConditions) == 0 })},
	{"argo-analysing", asked(model.Promote), nil, rollout(func(r *argo.Rollout) bool { return r.Status.CurrentStepIndex == 2 })},
	{"argo-at-pause", asked(model.PromoteFully), nil, rollout(func(r *argo.Rollout) bool { return r.Status.PromoteFull })},
	{"argo-at-pause", asked(model.Abort), nil, rollout(func(r *argo.Rollout) bool { return r.Status.Abort })},
	{"argo-paused-by-hand", asked(model.Abort), nil, rollout(func(r *argo.Rollout) bool { return r.Status.Abort && !r.Spec.Paused })},
	{"argo-aborted", asked(model.Retry), nil, rollout(func(r *argo.Rollout) bool { return !r.Status.Abort })},
	{"argo-complete", asked(model.Restart), nil, rollout(func(r *argo.Rollout) bool { return !r.Spec.RestartAt.IsZero() })},
}

// orphanFields leaves a workload as an undo does that is cut off before it hands the fields back.
func orphanFields(object model.Object) {
	entry := func(manager string, operation metav1.ManagedFieldsOperationType, field string) metav1.ManagedFieldsEntry {
		return metav1.ManagedFieldsEntry{
			Manager: manager, Operation: operation, APIVersion: "apps/v1", FieldsType: "FieldsV1",
			FieldsV1: metav1.NewFieldsV1(fmt.Sprintf(`{"f:spec":{"f:template":{"f:spec":{"f:%s":{}}}}}`, field)),
		}
	}
	object.SetManagedFields([]metav1.ManagedFieldsEntry{
		entry("kubectl", metav1.ManagedFieldsOperationApply, "containers"),
		entry(model.FieldManager, metav1.ManagedFieldsOperationUpdate, "dnsPolicy"),
	})
}

func (w write) run(t *testing.T, test func(*testing.T, *memcluster.Cluster, *model.Verdict, *plan.Plan)) {
	t.Run(fmt.Sprint(w.request.Action, " of ", w.recording), func(t *testing.T) {
		var snapshot *store.Snapshot
		if slices.ContainsFunc(canaries.Expectations, func(e fixtures.Expectation) bool { return e.Name == w.recording }) {
			snapshot = canaries.Open(t, w.recording).Final
		} else {
			snapshot, _ = recordings.Final(t, w.recording)
		}
		v := snapshot.Verdicts[0]
		if w.prepare != nil {
			w.prepare(v.Object)
		}
		p, err := plan.For(w.request, v, snapshot.Now)
		if err != nil {
			t.Fatal(err)
		}
		synctest.Test(t, func(t *testing.T) { test(t, memcluster.Holding(t, v), v, p) })
	})
}

func TestEveryActionWritesWhatItSaysAndItsDryRunNothing(t *testing.T) {
	for _, action := range plan.Actions {
		if !slices.ContainsFunc(writes, func(w write) bool { return w.request.Action == action.Name }) {
			t.Errorf("no test runs the steps of %s", action.Name)
		}
	}
	for _, w := range writes {
		w.run(t, func(t *testing.T, c *memcluster.Cluster, v *model.Verdict, p *plan.Plan) {
			if answers := c.Ask(p); answers[0].Grade != model.Passed || w.result(c, v) && p.Action != model.DeletePod {
				t.Errorf("the dry run says %+v, or has written", answers[0])
			}
			if err := c.Run(p); err != nil || !w.result(c, v) {
				t.Errorf("the steps end with %v, and the result is there: %t", err, w.result(c, v))
			}
		})
	}
}

func TestNoActionIsTakenOnAWorkloadThatIsReplacedJustBeforeTheWrite(t *testing.T) {
	for _, w := range writes {
		w.run(t, func(t *testing.T, c *memcluster.Cluster, _ *model.Verdict, p *plan.Plan) {
			c.BeforeWrite = func() error {
				c.BeforeWrite = nil
				for _, kind := range append(kinds.Workloads(), model.PodKind) {
					for _, object := range c.List(kind, "") {
						c.Remove(kinds.RefOf(object))
						c.Put("kubectl-create", object)
					}
				}
				return nil
			}
			if err := c.Run(p); !errors.Is(err, plan.ErrOutdated) {
				t.Errorf("the steps end with %v", err)
			}
		})
	}
}
