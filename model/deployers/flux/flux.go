// Package flux is what Flux says of a Kustomization or a HelmRelease, and what it does about a change in the cluster.
package flux

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// program is the name of Flux's command, whichever of its controllers deploys.
type program struct{}

// Program implements deployers.Tool.
func (program) Program() string { return "flux" }

// KustomizeController implements deployers.Tool for a Kustomization.
type KustomizeController struct{ program }

// Source is the revision that it last tried, which is marked if it could not be applied.
func (KustomizeController) Source(owner model.Owner, find model.FindObject) string {
	k, isSeen := find(placeOf(KustomizationKind, owner)).(*Kustomization)
	if !isSeen {
		return ""
	}
	applied, attempted := k.Status.LastAppliedRevision, k.Status.LastAttemptedRevision
	if attempted != "" && attempted != applied {
		return attempted + " (attempted)"
	}
	return applied
}

// Reversion implements deployers.Tool.
func (KustomizeController) Reversion(r *model.Rollout, find model.FindObject) model.Reversion {
	if IsHeld(r) {
		return model.WillNotRevert("it is held off this workload")
	}
	place := placeOf(KustomizationKind, r.Owner())
	switch k, isSeen := find(place).(*Kustomization); {
	case !isSeen:
		return model.MayRevert(suspend(place))
	case k.Spec.Suspend:
		return model.WillNotRevert("it is suspended")
	default:
		return model.WillRevert("it reconciles every "+k.Spec.Interval, suspend(place))
	}
}

// HelmController implements deployers.Tool for a HelmRelease.
type HelmController struct{ program }

// Source is empty: a HelmRelease deploys a chart, and is known by Helm's revision.
func (HelmController) Source(model.Owner, model.FindObject) string { return "" }

// Reversion implements deployers.Tool.
func (HelmController) Reversion(r *model.Rollout, find model.FindObject) model.Reversion {
	place := placeOf(HelmReleaseKind, r.Owner())
	switch release, isSeen := find(place).(*HelmRelease); {
	case !isSeen:
		return model.MayRevert(suspend(place))
	case release.Spec.Suspend:
		return model.WillNotRevert("it is suspended")
	case release.Spec.DriftDetection.Mode != "enabled":
		return model.WillNotRevert("it corrects no drift, so a change lasts until its next upgrade or retry")
	default:
		return model.WillRevert("it corrects drift every "+release.Spec.Interval, suspend(place))
	}
}

func placeOf(kind model.Kind, owner model.Owner) model.Ref {
	return model.Ref{Kind: kind, Namespace: owner.Namespace, Name: owner.Name}
}

func suspend(object model.Ref) []string {
	return []string{text.Command("flux", "suspend", object.Kind.Lower(), object.Name, "-n", object.Namespace)}
}
