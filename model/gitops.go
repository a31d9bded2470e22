package model

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// The kinds in which GitOps tools keep their settings. Only the declared fields are kept: no chart's values.
const (
	ApplicationKind   Kind = "Application.argoproj.io"
	KustomizationKind Kind = "Kustomization.kustomize.toolkit.fluxcd.io"
	HelmReleaseKind   Kind = "HelmRelease.helm.toolkit.fluxcd.io"
)

// Settings returns where the owner's own object may be, the likeliest place first. One with no namespace means any.
func (o Owner) Settings() []Ref {
	switch {
	case o.Tool == FluxKustomization:
		return []Ref{{KustomizationKind, o.Namespace, o.Name}}
	case o.Tool == FluxHelmRelease:
		return []Ref{{HelmReleaseKind, o.Namespace, o.Name}}
	case o.Tool == ArgoCD && o.Namespace != "":
		return []Ref{{ApplicationKind, o.Namespace, o.Name}}
	case o.Tool == ArgoCD && o.Name != "": // the mark does not say where Argo CD is installed
		return []Ref{{ApplicationKind, "argocd", o.Name}, {ApplicationKind, "", o.Name}}
	}
	return nil
}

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

// An Application is Argo CD's.
type Application struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Project    string `json:"project,omitempty"`
		SyncPolicy struct {
			Automated *struct {
				Enabled  *bool `json:"enabled,omitempty"`
				SelfHeal bool  `json:"selfHeal,omitempty"`
			} `json:"automated,omitempty"`
		} `json:"syncPolicy"`
	} `json:"spec"`
	Status struct {
		Sync struct {
			// Revisions stands in for Revision where there are several sources.
			Revision  string   `json:"revision,omitempty"`
			Revisions []string `json:"revisions,omitempty"`
		} `json:"sync"`
		// History is oldest first.
		History []struct {
			Revision   string      `json:"revision,omitempty"`
			DeployedAt metav1.Time `json:"deployedAt"`
		} `json:"history,omitempty"`
	} `json:"status"`
}

// SyncsItself reports whether Argo CD deploys a new commit unasked.
func (a *Application) SyncsItself() bool {
	automated := a.Spec.SyncPolicy.Automated
	skipped := a.Annotations["argocd.argoproj.io/skip-reconcile"] == "true"
	return automated != nil && (automated.Enabled == nil || *automated.Enabled) && !skipped
}

// HealsItself reports whether Argo CD also reverts what is changed in the cluster.
func (a *Application) HealsItself() bool {
	return a.SyncsItself() && a.Spec.SyncPolicy.Automated.SelfHeal
}

// A Kustomization is Flux's.
type Kustomization struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Suspend  bool   `json:"suspend,omitempty"`
		Interval string `json:"interval,omitempty"`
	} `json:"spec"`
	Status struct {
		LastAppliedRevision   string `json:"lastAppliedRevision,omitempty"`
		LastAttemptedRevision string `json:"lastAttemptedRevision,omitempty"`
	} `json:"status"`
}

// A HelmRelease is Flux's.
type HelmRelease struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Suspend        bool   `json:"suspend,omitempty"`
		Interval       string `json:"interval,omitempty"`
		DriftDetection struct {
			Mode string `json:"mode,omitempty"`
		} `json:"driftDetection"`
	} `json:"spec"`
	Status struct {
		// History is newest first.
		History []struct {
			Version      int        `json:"version"`
			Status       HelmStatus `json:"status,omitempty"`
			ChartVersion string     `json:"chartVersion,omitempty"`
		} `json:"history,omitempty"`
	} `json:"status"`
}

// DeepCopyObject implements runtime.Object.
func (a *Application) DeepCopyObject() runtime.Object { return CopyThroughJSON(a) }

// DeepCopyObject implements runtime.Object.
func (k *Kustomization) DeepCopyObject() runtime.Object { return CopyThroughJSON(k) }

// DeepCopyObject implements runtime.Object.
func (h *HelmRelease) DeepCopyObject() runtime.Object { return CopyThroughJSON(h) }
