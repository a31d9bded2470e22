package timeline

import (
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
)

// How far apart writes can be and still belong together.
const (
	// ControllerDelay is how long after a write its controller answers it, as by making the revision.
	ControllerDelay = 2 * time.Second
	// OneCommand is the longest pause between two writes of one kubectl apply or helm upgrade.
	OneCommand = 15 * time.Second
	// OneDeploy is how long a deploy can take, with its hooks and its waits.
	OneDeploy = 20 * time.Minute
)

// Shortly is how long before some trouble a change may have caused it.
const Shortly = 30 * time.Minute

// A Deploy is the writes that one run of a tool made to a release.
type Deploy struct {
	// Began and Ended are those of Helm's work and of the controllers' answer to it, or else the first and the last
	// change of a template. Ended is zero while Helm is at work.
	Began, Ended time.Time
	// margin is how far outside those a write may lie and still be part of it.
	margin time.Duration
}

// LatestDeploy goes by Helm's record where there is one, and otherwise by which members changed together.
func LatestDeploy(r *model.Release) Deploy {
	if len(r.History) == 0 {
		deploy := Deploy{Began: changedTogetherSince(r.Members), margin: OneCommand}
		for _, v := range r.Members {
			deploy.Ended = model.Latest(deploy.Ended, v.Shipped())
		}
		return deploy
	}
	// What a failed attempt changed is still in the cluster, so attempts in a row are one deploy.
	first := r.History[0]
	for _, earlier := range r.History[1:] {
		if first.Status.Succeeded() || earlier.Status.Succeeded() {
			break
		}
		first = earlier
	}
	deploy := Deploy{Began: first.Created}
	if last := r.Revision(); !last.Status.Pending() {
		deploy.Ended = model.Latest(last.Created, last.Modified).Add(ControllerDelay)
	}
	return deploy
}

// TemplateChanges returns the times at which any member of a release got a new pod template, the latest first.
func TemplateChanges(r *model.Release) (times []time.Time) {
	for _, v := range r.Members {
		times = append(times, v.Began())
		for _, old := range v.Old {
			times = append(times, old.Created())
		}
	}
	slices.SortFunc(times, func(a, b time.Time) int { return b.Compare(a) })
	return times
}

// changedTogetherSince goes back from the member that changed last, over those that led up to it without a pause. One
// that had finished before the next began belongs to an earlier deploy.
func changedTogetherSince(members []*model.Verdict) (first time.Time) {
	latestFirst := slices.SortedFunc(slices.Values(members), func(a, b *model.Verdict) int {
		return b.Shipped().Compare(a.Shipped())
	})
	for i, v := range latestFirst {
		finishedBefore := v.State == model.Complete && v.StandingUndo() == nil && first.Sub(v.Since) > time.Second
		if i > 0 && (finishedBefore || first.Sub(v.Shipped()) > OneCommand) {
			break
		}
		first = v.Shipped()
	}
	return first
}

// Shipped returns the members that got their present pod template from the deploy, or after it.
func (d Deploy) Shipped(members []*model.Verdict) []*model.Verdict {
	return lists.Filter(members, func(v *model.Verdict) bool { return !v.Shipped().Before(d.Began) })
}

// Made reports whether a write was part of the deploy. One that a person made with kubectl in that time was not,
// unless it was an apply.
func (d Deploy) Made(write model.Edit) bool {
	byHand := strings.HasPrefix(write.Manager, "kubectl") && write.Program() != "kubectl apply"
	cameLater := !d.Ended.IsZero() && write.Time.After(d.Ended.Add(d.margin))
	return !byHand && !cameLater && !write.Time.Before(d.Began.Add(-d.margin))
}

// HelmWroteTemplate reports whether it was the deploy of one of Helm's revisions that gave a workload its
// present pod template.
func HelmWroteTemplate(revision model.HelmRevision, r *model.Rollout) bool {
	author := r.TemplateWritten()
	isPerson := strings.HasPrefix(author.Manager, "kubectl") || author.Manager == model.FieldManager
	writtenSince := !author.Time.Before(revision.Created) && (isPerson || !revision.Covers(author.Time))
	// Whoever only removes a field leaves no record of that, so the time of the revision has to fit too.
	revision.Modified = revision.Modified.Add(OneCommand)
	return !writtenSince && revision.Covers(r.Began())
}

// TakenBack returns the members whose undo still stands, and came with the release's latest deploy or after it.
func TakenBack(r *model.Release) []*model.Verdict {
	return lists.Filter(r.Members, func(v *model.Verdict) bool {
		return v.StandingUndo() != nil && r.Revision().Created.Sub(v.StandingUndo().Time) <= OneCommand
	})
}

// UndoneDeploy returns when the deploy began that the release's latest change took back. It is zero if that is no undo.
func UndoneDeploy(r *model.Release) (began time.Time) {
	undone := lists.First(TakenBack(r))
	if undone == nil {
		return time.Time{}
	}
	began = undone.Shipped()
	if i := slices.IndexFunc(r.History, func(revision model.HelmRevision) bool { return !revision.Created.After(began) }); i >= 0 &&
		began.Sub(r.History[i].Created) < OneDeploy {
		return r.History[i].Created // with its hooks
	}
	return began
}
