package helm

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// RolledBackTo returns the number that the revision is a rollback to, or zero.
func (r *Revision) RolledBackTo() (number int) {
	_, _ = fmt.Sscanf(r.Description, "Rollback to %d", &number) // any other description leaves it zero
	return number
}

// LastWorking returns the newest earlier revision that is not known to have failed, or nil. That Helm calls one
// deployed says little: without --wait it does so before any pod has started. So the workloads are asked too.
func (r *Release) LastWorking(workloads []*model.Verdict) *Revision {
	candidates := slices.DeleteFunc(slices.Clone(r.Revisions[1:]), func(candidate *Revision) bool {
		changesNothing := r.Current().Status.Succeeded() && len(Differing(candidate, r.Current())) == 0
		objects := func(v *model.Verdict) bool { return r.failsWith(v, candidate) }
		return !candidate.Status.Succeeded() || changesNothing || r.abandoned(candidate) ||
			slices.ContainsFunc(workloads, objects)
	})
	if len(candidates) == 0 {
		return nil
	}
	for _, candidate := range candidates {
		doubts := func(v *model.Verdict) bool { return r.hasUntriedConfig(v, candidate) }
		if !slices.ContainsFunc(workloads, doubts) {
			return candidate
		}
	}
	return candidates[0]
}

// abandoned reports whether a rollback has gone back past a revision.
func (r *Release) abandoned(revision *Revision) bool {
	return slices.ContainsFunc(r.Revisions, func(later *Revision) bool {
		to := later.RolledBackTo()
		return to > 0 && to < revision.Number && revision.Number < later.Number
	})
}

// Running returns the newest revision that has a workload's live template, or nil if that was set outside Helm.
func (r *Release) Running(v *model.Verdict) *Revision {
	rendered := r.Rendered(v.Ref, v.Template)
	for _, revision := range r.Revisions {
		if rendered != nil && podspec.SameTemplate(revision.Template(v.Ref), rendered) {
			return revision
		}
	}
	return nil
}

// blames reports whether a workload fails in a way that a release can have caused.
func blames(v *model.Verdict) bool { return v.State.Failing() && !v.Blame.IsExternal() }

// failsWith reports whether a revision deploys something that a workload is known to have failed with.
func (r *Release) failsWith(v *model.Verdict, candidate *Revision) bool {
	deploys := func(revision *model.Revision) bool {
		rendered := r.Rendered(v.Ref, revision.Template)
		return rendered != nil && podspec.SameTemplate(candidate.Template(v.Ref), rendered)
	}
	if running := r.Running(v); blames(v) && running != nil {
		if SameTemplate(running, candidate, v.Ref) && len(DifferingConfig(running, candidate, v.Ref)) == 0 {
			return true
		}
		// Pods of the target still serve, so no template after it ever worked.
		if v.Undo.Verified && r.Rendered(v.Ref, v.Undo.Target.Template) != nil {
			return !deploys(v.Undo.Target)
		}
	}
	return slices.ContainsFunc(v.Old, func(old *model.Revision) bool {
		inUse := v.New != nil && !v.State.Failing() && deploys(v.New)
		return !inUse && (v.Rejection(old) != nil || v.SeenFailing(old)) && deploys(old)
	})
}

// untriedConfigAge bounds how far back untried config sends a rollback, which takes everything else back too.
const untriedConfigAge = 24 * time.Hour

// hasUntriedConfig is for a workload that fails on its config alone. Only the config that was there when a pod last
// started well is known to work.
func (r *Release) hasUntriedConfig(v *model.Verdict, candidate *Revision) bool {
	templateChanged := v.Undo.Verified &&
		!podspec.SameTemplate(r.Rendered(v.Ref, v.Undo.Target.Template), r.Rendered(v.Ref, v.Template))
	if !blames(v) || templateChanged || r.Current().Created.Sub(candidate.Created) > untriedConfigAge {
		return false
	}
	var started time.Time
	for _, pod := range v.Pods() {
		if model.Serving(pod) && pod.Created.Before(r.Current().Created) {
			started = model.Latest(started, pod.Created)
		}
	}
	if started.IsZero() { // with no pod left, the best guess is when its template was rolled out
		started = v.Began()
	}
	for _, revision := range r.Revisions {
		if revision.Status.Succeeded() && !revision.Created.After(started) {
			return len(DifferingConfig(candidate, revision, v.Ref)) > 0
		}
	}
	return false
}
