package flux

import "github.com/rolltop/rolltop/model"

// HoldKey, as an annotation or a label with HoldValue, makes a Kustomization leave one object alone.
const (
	HoldKey   = "kustomize.toolkit.fluxcd.io/reconcile"
	HoldValue = "disabled"
)

// IsHeld reports whether a workload's Kustomization has been told to leave it alone.
func IsHeld(r *model.Rollout) bool {
	deployed := r.TemplateHolder()
	isMarked := deployed.GetAnnotations()[HoldKey] == HoldValue || deployed.GetLabels()[HoldKey] == HoldValue
	return isMarked && r.Owner().Tool == model.FluxKustomization
}
