package model

// FluxHoldKey, as an annotation or a label with FluxHoldValue, makes a Kustomization leave one object alone.
const (
	FluxHoldKey   = "kustomize.toolkit.fluxcd.io/reconcile"
	FluxHoldValue = "disabled"
)

// FluxHeld reports whether the workload's Kustomization has been told to leave it alone.
func (r *Rollout) FluxHeld() bool {
	marked := r.TemplateHolder().GetAnnotations()[FluxHoldKey] == FluxHoldValue ||
		r.TemplateHolder().GetLabels()[FluxHoldKey] == FluxHoldValue
	return marked && r.Owner().Tool == FluxKustomization
}
