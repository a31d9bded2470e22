package diagnose

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/lists"
)

// awaitNeighbours keeps the verdict provisional until each kind that can break a ready rollout has been read.
func (pass *Pass) awaitNeighbours() {
	status := pass.Neighbours.Status
	isWatched := pass.Neighbours.Services != nil
	isPending := status.Services == model.Pending || status.Routes == model.Pending || status.Jobs == model.Pending
	pass.incomplete = pass.incomplete || isWatched && isPending
}

// readNeighbour reads the revisions and pods of a workload or a Job, and the events that its rules will look for.
func (pass *Pass) readNeighbour(outline *model.Rollout, build func(kinds.Parts) *model.Rollout) *model.Rollout {
	pods := pass.AskBySelector(model.PodKind, outline.Selector)
	revisions := model.Answer{Status: model.Present}
	if kind := kinds.Of(outline.Kind).Revisions; kind != "" {
		revisions = pass.AskBySelector(kind, outline.Selector)
	}
	r := build(slices.Concat(pods.Objects, revisions.Objects))
	r.Visibility = model.Visibility{Pods: pods.Status, Revisions: revisions.Status, Events: model.Present}

	// Events cannot be selected by label, so one pod speaks for all, or the owner if it has none.
	about := r.UID()
	if pod := lists.First(lists.Filter(r.Pods(), func(p *model.Pod) bool { return p.Active() && !p.Ready })); pod != nil {
		about = pod.UID
	} else if len(r.Pods()) > 0 || !pods.Status.Seen() {
		return r
	}
	events := pass.Ask(model.Need{Query: model.Query{Source: model.ObjectWatch, Ref: pass.Beside(model.EventKind, ""),
		UID: about}})
	r.Visibility.Events, r.Events = events.Status, map[types.UID][]*model.Event{}
	for _, object := range events.Objects {
		if event, ok := object.(*corev1.Event); ok {
			r.Events[about] = append(r.Events[about], model.NewEvent(event))
		}
	}
	return r
}

// passOver lets the rules look at a neighbour. What they look for is read as if it were for this rollout.
func (pass *Pass) passOver(neighbour *model.Rollout) *Pass {
	other := newPass(pass.table, Input{Rollout: neighbour, Now: pass.Now, Answers: pass.answers, Detailed: pass.Detailed})
	other.lookups = pass.lookups
	return other
}

// InspectJob reads a Job's pods, and applies the table's rules for Jobs to them. It returns what keeps the Job from
// running, and how its last failed try ended. Either may be nil.
func (pass *Pass) InspectJob(object *batchv1.Job) (obstacle, lastTry *Finding) {
	build := func(parts kinds.Parts) *model.Rollout { return kinds.BuildJob(object, parts) }
	job := pass.passOver(pass.readNeighbour(build(nil), build))
	for _, pod := range job.AllPods {
		if obstacle == nil && pod.Active() && pod.Troubled() {
			obstacle = job.firstFinding(JobPods, pod)
		}
	}
	if obstacle == nil {
		obstacle = lists.First(job.apply(pass.table.JobObstacles))
	}
	return obstacle, pass.table.LastJobFailure(job)
}

// DiagnoseNeighbour reads another workload's revisions and pods, and judges it. It returns nil if they are unseen.
func (pass *Pass) DiagnoseNeighbour(outline *model.Rollout) *Diagnosis {
	if r := pass.readWorkload(outline); r.PodsSeen() {
		return pass.passOver(r).diagnose()
	}
	return nil
}

// LookAtNeighbour reads another workload, with the Services and routes around it. It returns nil if its pods are unseen.
func (pass *Pass) LookAtNeighbour(outline *model.Rollout) *Pass {
	if r := pass.readWorkload(outline); r.PodsSeen() {
		r.Neighbours = pass.Neighbours
		return pass.passOver(r)
	}
	return nil
}

func (pass *Pass) readWorkload(outline *model.Rollout) *model.Rollout {
	return pass.readNeighbour(outline, func(parts kinds.Parts) *model.Rollout { return kinds.Build(outline.Object, parts) })
}
