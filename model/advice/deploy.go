package advice

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/timeline"
)

// A Deploy is a release whose latest change may be taken back.
type Deploy struct {
	*model.Release
	// Record is what Helm keeps of it. It is nil if Helm did not deploy it, or if that cannot be read.
	Record *helm.Release
	Now    time.Time
}

func (d Deploy) failing() []*model.Verdict {
	return filter(d.Members, func(v *model.Verdict) bool { return v.State.Failing() })
}

// ChangedByHand reports whether a member's pods were last changed by something other than the deploy. A restart, or
// an undo, is no such change.
func (d Deploy) ChangedByHand(v *model.Verdict) bool {
	if len(v.Old) == 0 || v.StandingUndo() != nil {
		return false
	}
	if isOnlyRestarted(v.Old[0].Template, v.Template) {
		return false
	}
	if d.Record != nil && v.Owner() == d.Record.Owner {
		wrote := func(revision *helm.Revision) bool {
			return timeline.HelmWroteTemplate(revision.HelmRevision, v.Rollout)
		}
		oldest := d.Record.Revisions[len(d.Record.Revisions)-1]
		return !slices.ContainsFunc(d.Record.Revisions, wrote) && !v.Began().Before(oldest.Created)
	}
	// With no record to go by, the deploy is the work of whichever program changed what fails.
	sameWriter := func(other *model.Verdict) bool {
		return timeline.Latest(other.Rollout).Manager == timeline.Latest(v.Rollout).Manager
	}
	return len(d.failing()) > 0 && !slices.ContainsFunc(d.failing(), sameWriter)
}

// bearsOn reports whether going back to one of Helm's revisions changes what a failing workload fails at: its pod
// template, config that it reads, an object that it needs, or the object that is at fault.
func (d Deploy) bearsOn(v *model.Verdict, target *helm.Revision) bool {
	if v.Blame == nil || v.Blame.External {
		return false
	}
	current := d.Record.Current()
	if target.Objects[v.Ref] == nil {
		return current.Objects[v.Ref] != nil
	}
	if d.changesTemplate(v, target) && v.Undo.Objections.OfKind(model.NotTheCause) == nil {
		return true
	}
	if later := d.Record.Since(target.Number); v.Since.Before(later[0].Created) {
		return false // it was failing already while the target was deployed
	}
	return d.restoresCulprit(v, target) || len(helm.DifferingConfig(current, target, v.Namespace, v.Template)) > 0 ||
		helm.Differs(current, target, v.Ref) && podspec.SameTemplate(current.Template(v.Ref), target.Template(v.Ref))
}

// restoresCulprit reports whether one of Helm's revisions has the object at fault, or one that is needed, in another form.
func (d Deploy) restoresCulprit(v *model.Verdict, target *helm.Revision) bool {
	current := d.Record.Current()
	differs := func(ref model.Ref) bool { return helm.Differs(current, target, ref) }
	isNeeded := func(r podspec.Requirement) bool {
		return r.Kind != model.ConfigMap && r.Kind != model.Secret && differs(r.Ref)
	}
	isRoute := slices.Contains([]model.Kind{model.IngressKind, model.HTTPRouteKind, model.GRPCRouteKind}, v.Blame.Culprit.Kind)
	isBackend := func(ref model.Ref) bool { return isRoute && ref.Kind == model.ServiceKind && differs(ref) }
	return differs(v.Blame.Culprit) || slices.ContainsFunc(podspec.Requirements(v.Namespace, &v.Template.Spec), isNeeded) ||
		slices.ContainsFunc(current.Objects.RefsWith(target.Objects), isBackend)
}

// isProvenCause reports whether what has changed since one of Helm's revisions is why a workload fails. That its
// template or config has changed is not enough where the rule that found the fault has doubts of its own.
func (d Deploy) isProvenCause(v *model.Verdict, target *helm.Revision) bool {
	return d.bearsOn(v, target) && (v.Blame.Objections.AtLeast(model.Risk) == nil || brokeWithItsRelease(v) || d.restoresCulprit(v, target))
}

// changesTemplate reports whether one of Helm's revisions has another pod template than a workload runs.
func (d Deploy) changesTemplate(v *model.Verdict, target *helm.Revision) bool {
	running := d.Record.Rendered(v.Ref, v.Template)
	if running == nil {
		running = d.Record.Current().Template(v.Ref)
	}
	return !podspec.SameTemplate(running, target.Template(v.Ref))
}

// Restores returns the old revision of a workload that one of Helm's brings back, or nil.
func (d Deploy) Restores(v *model.Verdict, target *helm.Revision) *model.Revision {
	i := slices.IndexFunc(v.Old, func(old *model.Revision) bool { return d.Record.Deploys(target, v.Ref, old.Template) })
	if i < 0 || !d.changesTemplate(v, target) {
		return nil
	}
	return v.Old[i]
}
