package diagnose

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// awaitNeighbours keeps the verdict provisional until each kind that can break a ready rollout has been read.
func (f *facts) awaitNeighbours() {
	status := f.Neighbours.Status
	isWatched := f.Neighbours.Services != nil
	isPending := status.Services == model.Pending || status.Routes == model.Pending || status.Jobs == model.Pending
	f.incomplete = f.incomplete || isWatched && isPending
}

// selected reads the objects of a kind that a selector matches.
func (f *facts) selected(kind model.Kind, selector string) model.Answer {
	return f.ask(model.Need{Query: model.Query{Source: model.ObjectWatch, Ref: f.ref(kind, ""), Labels: selector}})
}

// readNeighbour reads the revisions and pods of a workload or a Job, and the events that its rules will look for.
func (f *facts) readNeighbour(outline *model.Rollout, build func(kinds.Parts) *model.Rollout) *model.Rollout {
	pods := f.selected(model.PodKind, outline.Selector)
	revisions := model.Answer{Status: model.Present}
	if kind := kinds.Of(outline.Kind).Revisions; kind != "" {
		revisions = f.selected(kind, outline.Selector)
	}
	r := build(slices.Concat(pods.Objects, revisions.Objects))
	r.Visibility = model.Visibility{Pods: pods.Status, Revisions: revisions.Status, Events: model.Present}

	// Events cannot be selected by label, so one pod speaks for all, or the owner if it has none.
	about := r.UID()
	if pod := first(filter(r.Pods(), func(p *model.Pod) bool { return p.Active() && !p.Ready })); pod != nil {
		about = pod.UID
	} else if len(r.Pods()) > 0 || !pods.Status.Seen() {
		return r
	}
	events := f.ask(model.Need{Query: model.Query{Source: model.ObjectWatch, Ref: f.ref(model.EventKind, ""), UID: about}})
	r.Visibility.Events, r.Events = events.Status, map[types.UID][]*model.Event{}
	for _, object := range events.Objects {
		if event, ok := object.(*corev1.Event); ok {
			r.Events[about] = append(r.Events[about], model.NewEvent(event))
		}
	}
	return r
}

// factsOf lets the rules look at a neighbour. What they look for is read as if it were for this rollout.
func (f *facts) factsOf(neighbour *model.Rollout) *facts {
	other := newFacts(Input{Rollout: neighbour, Now: f.now, Answers: f.in.Answers, Detailed: f.in.Detailed})
	other.lookups, other.table = f.lookups, f.table
	return other
}

// inspectJob reads a Job's pods, and applies the table's rules for Jobs to them. It returns what keeps the Job from
// running, and how its last failed try ended. Either may be nil.
func (f *facts) inspectJob(object *batchv1.Job) (obstacle, lastTry *finding) {
	build := func(parts kinds.Parts) *model.Rollout { return kinds.BuildJob(object, parts) }
	job := f.factsOf(f.readNeighbour(build(nil), build))
	for _, pod := range job.pods {
		if obstacle == nil && pod.Active() && pod.Troubled() {
			obstacle = job.firstFinding(JobPods, pod)
		}
	}
	if obstacle == nil {
		obstacle = first(job.apply(f.table.JobObstacles))
	}
	return obstacle, f.table.LastJobFailure(job)
}

// diagnoseNeighbour reads another workload's revisions and pods, and judges it. It returns nil if they are unseen.
func (f *facts) diagnoseNeighbour(outline *model.Rollout) *diagnosis {
	r := f.readNeighbour(outline, func(parts kinds.Parts) *model.Rollout { return kinds.Build(outline.Object, parts) })
	if !r.PodsSeen() {
		return nil
	}
	return f.factsOf(r).diagnose()
}
