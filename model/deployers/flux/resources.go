package flux

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// The kinds in which Flux keeps a release's settings and state.
const (
	KustomizationKind model.Kind = "Kustomization.kustomize.toolkit.fluxcd.io"
	HelmReleaseKind   model.Kind = "HelmRelease.helm.toolkit.fluxcd.io"
)

// Kinds are those of Flux that rolltop reads.
var Kinds = []kinds.Definition{
	{
		Kind: KustomizationKind, Resource: "kustomizations", Optional: true,
		Version: schema.GroupVersion{Group: "kustomize.toolkit.fluxcd.io", Version: "v1"},
		Object:  &Kustomization{}, List: &model.CustomList[Kustomization]{},
	},
	{
		Kind: HelmReleaseKind, Resource: "helmreleases", Optional: true,
		Version: schema.GroupVersion{Group: "helm.toolkit.fluxcd.io", Version: "v2"},
		Object:  &HelmRelease{}, List: &model.CustomList[HelmRelease]{},
	},
}

// A Kustomization has the fields that rolltop reads.
type Kustomization struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Suspend       bool   `json:"suspend,omitempty"`
		Interval      string `json:"interval,omitempty"`
		RetryInterval string `json:"retryInterval,omitempty"`
		Wait          bool   `json:"wait,omitempty"`
	} `json:"spec"`
	Status struct {
		Conditions             conditions `json:"conditions,omitempty"`
		LastAppliedRevision    string     `json:"lastAppliedRevision,omitempty"`
		LastAttemptedRevision  string     `json:"lastAttemptedRevision,omitempty"`
		LastHandledReconcileAt string     `json:"lastHandledReconcileAt,omitempty"`
		// LastAppliedOriginRevision is the commit behind an OCI artifact.
		LastAppliedOriginRevision string `json:"lastAppliedOriginRevision,omitempty"`
		// History has an entry for each set of manifests, the newest first. Flux keeps it from 2.7.
		History []reconciled `json:"history,omitempty"`
	} `json:"status"`
}

// reconciled is a set of manifests that has been applied. Its revision is the last one that had them.
type reconciled struct {
	FirstReconciled      metav1.Time `json:"firstReconciled"`
	LastReconciled       metav1.Time `json:"lastReconciled"`
	LastReconciledStatus string      `json:"lastReconciledStatus"`
	Metadata             struct {
		Revision       string `json:"revision,omitempty"`
		OriginRevision string `json:"originRevision,omitempty"`
	} `json:"metadata"`
}

func (r reconciled) succeeded() bool { return r.LastReconciledStatus == "ReconciliationSucceeded" }

// DeepCopyObject implements runtime.Object.
func (k *Kustomization) DeepCopyObject() runtime.Object { return model.CopyThroughJSON(k) }

// Messages implements model.WithMessages.
func (k *Kustomization) Messages() []*string { return k.Status.Conditions.messages() }

// A HelmRelease has the fields that rolltop reads. Its values, which can hold credentials, are not among them.
type HelmRelease struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Suspend        bool   `json:"suspend,omitempty"`
		Interval       string `json:"interval,omitempty"`
		DriftDetection struct {
			Mode string `json:"mode,omitempty"`
		} `json:"driftDetection"`
		ValuesFrom []struct {
			Kind model.Kind `json:"kind"`
			Name string     `json:"name"`
		} `json:"valuesFrom,omitempty"`
		Upgrade struct {
			Strategy struct {
				Name string `json:"name,omitempty"`
			} `json:"strategy"`
			Remediation struct {
				// Retries has no limit if it is negative.
				Retries int `json:"retries,omitempty"`
			} `json:"remediation"`
		} `json:"upgrade"`
	} `json:"spec"`
	Status struct {
		Conditions       conditions `json:"conditions,omitempty"`
		StorageNamespace string     `json:"storageNamespace,omitempty"`
		// LastAttemptedRevision is the chart's version, which ends in the commit if Flux has added that.
		LastAttemptedRevision string `json:"lastAttemptedRevision,omitempty"`
		// History is newest first.
		History []struct {
			Status       model.HelmStatus `json:"status,omitempty"`
			ChartVersion string           `json:"chartVersion,omitempty"`
			LastDeployed metav1.Time      `json:"lastDeployed"`
		} `json:"history,omitempty"`
	} `json:"status"`
}

// DeepCopyObject implements runtime.Object.
func (h *HelmRelease) DeepCopyObject() runtime.Object { return model.CopyThroughJSON(h) }

// Messages implements model.WithMessages.
func (h *HelmRelease) Messages() []*string { return h.Status.Conditions.messages() }
