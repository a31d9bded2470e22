package advice

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/podspec"
)

// HelmTarget returns the newest earlier revision of Helm's with no evidence against it. If every one has some, it
// returns the previous one and false. The record must have two revisions at least.
func (d Deploy) HelmTarget() (target *helm.Revision, sound bool) {
	current := d.Record.Current()
	var untried *helm.Revision
	for _, candidate := range d.Record.Revisions[1:] {
		changesNothing := current.Finished() && helm.SameManifest(candidate, current)
		switch {
		case changesNothing || d.helmFlaws(candidate, true).AtLeast(model.Risk) != nil:
		case d.untriedConfig(candidate) == nil:
			return candidate, true
		case untried == nil:
			untried = candidate
		}
	}
	if untried != nil {
		return untried, true
	}
	return d.Previous(), false
}

// Previous returns Helm's revision from before the latest deploy. Failed tries at that same deploy are a part of it.
func (d Deploy) Previous() *helm.Revision {
	earlier := d.Record.Revisions[1:]
	i := slices.IndexFunc(earlier, func(revision *helm.Revision) bool {
		return revision.Finished() || !helm.SameManifest(revision, d.Record.Current())
	})
	return earlier[max(i, 0)]
}

// helmFlaws gives the evidence against one of Helm's revisions. That Helm calls one deployed says little: without
// --wait it does so before any pod has started. So the workloads' own revisions are assessed too.
//
// When choosing, a flaw that does not keep a workload's own undo from going there is left out: where old pods fail
// too, the fault likely lies outside the release, and to go further back would only lose more.
func (d Deploy) helmFlaws(candidate *helm.Revision, choosing bool) (objections model.Objections) {
	switch {
	case !candidate.Finished():
		return object(model.TargetFails, model.Grave, "Helm's revision %d failed, or was never finished.", candidate.Number)
	case d.Record.Abandoned(candidate):
		objections = object(model.TargetUndone, model.Grave, "Helm's revision %d was rolled back before.", candidate.Number)
	}
	for _, v := range d.Members {
		w, restored := workload{v, d.Now}, d.Restores(v, candidate)
		neverWorked := v.State == model.Stuck && !v.Blame.IsExternal() && v.Undo.Done == ""
		switch {
		case restored == nil && neverWorked && !d.changesTemplate(v, candidate) && !d.bearsOn(v, candidate):
			objections = append(objections, object(model.TargetUnproven, model.Doubt,
				"Helm's revision %d has what %s is stuck on.", candidate.Number, v.Ref)...)
		case restored == nil || choosing && restored == v.Undo.Target && w.pastFlaw(restored) == nil:
		case w.flawOf(restored) != nil:
			flaw := w.flawOf(restored)
			objections = append(objections, object(flaw.kind, model.Grave,
				"It takes %s to its %s, which %s.", v.Ref, restored.Label(), flaw.predicate)...)
		case w.servingBefore(restored) != nil:
			objections = append(objections, object(model.TargetUnproven, model.Risk,
				"It takes %s to its %s, which never finished rolling out.", v.Ref, restored.Label())...)
		}
	}
	return objections
}

// untriedConfigAge bounds how far back untried config sends a rollback, which takes everything else back too.
const untriedConfigAge = 24 * time.Hour

// untriedConfig is for a workload that fails on its config alone. Only the config that was there when a pod last
// started well is known to work.
func (d Deploy) untriedConfig(candidate *helm.Revision) model.Objections {
	current := d.Record.Current()
	if current.Created.Sub(candidate.Created) > untriedConfigAge {
		return nil
	}
	for _, v := range d.failing() {
		templateChanged := v.Undo.Verified &&
			!podspec.SameTemplate(d.Record.Rendered(v.Ref, v.Undo.Target.Template), d.Record.Rendered(v.Ref, v.Template))
		readsChangedConfig := len(helm.DifferingConfig(current, candidate, v.Namespace, v.Template)) > 0
		if v.Blame.IsExternal() || templateChanged || !readsChangedConfig {
			continue
		}
		if tried := d.lastTried(v); tried != nil && len(helm.DifferingConfig(candidate, tried, v.Namespace, v.Template)) > 0 {
			return object(model.TargetUnproven, model.Risk,
				"No pod of %s is known to have started with the config of Helm's revision %d.", v.Ref, candidate.Number)
		}
	}
	return nil
}

// lastTried returns the earlier revision under which a pod of the workload last started well, or nil.
func (d Deploy) lastTried(v *model.Verdict) *helm.Revision {
	var started time.Time
	for _, pod := range v.Pods() {
		if model.Serving(pod) && pod.Created.Before(d.Record.Current().Created) {
			started = model.Latest(started, pod.Created)
		}
	}
	if started.IsZero() { // with no pod left, the best guess is when its template was rolled out
		started = v.Began()
	}
	for _, revision := range d.Record.Revisions {
		if revision.Finished() && !revision.Created.After(started) {
			if revision == d.Record.Current() {
				return nil
			}
			return revision
		}
	}
	return nil
}
