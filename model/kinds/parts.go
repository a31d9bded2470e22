package kinds

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
)

// Parts is an Index over a few revisions and pods, in any order. With none, it builds what the workload alone tells.
type Parts []model.Object

func (p Parts) ownedBy(owner types.UID) Parts {
	return slices.DeleteFunc(slices.Clone(p), func(o model.Object) bool { return model.ControllerOf(o).UID != owner })
}

// Revisions implements Index.
func (p Parts) Revisions(owner types.UID) []model.Object {
	return slices.DeleteFunc(p.ownedBy(owner), func(o model.Object) bool { return OfObject(o) == model.PodKind })
}

// Template implements Index.
func (p Parts) Template(revision types.UID) *RevisionTemplate {
	if i := slices.IndexFunc(p, func(o model.Object) bool { return o.GetUID() == revision }); i >= 0 {
		return TemplateOf(p[i])
	}
	return &RevisionTemplate{}
}

// Pods implements Index.
func (p Parts) Pods(owner types.UID) (pods []*model.Pod) {
	for _, object := range p.ownedBy(owner) {
		if pod, ok := object.(*corev1.Pod); ok {
			pods = append(pods, model.NewPod(pod))
		}
	}
	return pods
}

// Workload implements Index.
func (p Parts) Workload(ref model.Ref) model.Object {
	for _, object := range p {
		if object.GetName() == ref.Name && RefOf(object) == ref {
			return object
		}
	}
	return nil
}

// Controllers implements Index.
func (Parts) Controllers(string) []*corev1.ReplicationController { return nil }

// BuildJob makes a rollout of a Job's pods, so that the rules for pods can be applied to them.
func BuildJob(job *batchv1.Job, index Index) *model.Rollout {
	r := NewRollout(model.JobKind, job, &job.Spec.Template, job.Generation)
	r.Selector, r.Wanted, r.RefusalsOnlyInEvents = SelectorOf(job.Spec.Selector), 1, true
	r.New = &model.Revision{Ref: r.Ref, Object: job, Template: r.Template, Pods: index.Pods(job.UID)}
	return r
}
