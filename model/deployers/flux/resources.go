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
		Suspend  bool   `json:"suspend,omitempty"`
		Interval string `json:"interval,omitempty"`
	} `json:"spec"`
	Status struct {
		LastAppliedRevision   string `json:"lastAppliedRevision,omitempty"`
		LastAttemptedRevision string `json:"lastAttemptedRevision,omitempty"`
	} `json:"status"`
}

// DeepCopyObject implements runtime.Object.
func (k *Kustomization) DeepCopyObject() runtime.Object { return model.CopyThroughJSON(k) }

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
	} `json:"spec"`
	Status struct {
		// History is newest first.
		History []struct {
			Version      int              `json:"version"`
			Status       model.HelmStatus `json:"status,omitempty"`
			ChartVersion string           `json:"chartVersion,omitempty"`
		} `json:"history,omitempty"`
	} `json:"status"`
}

// DeepCopyObject implements runtime.Object.
func (h *HelmRelease) DeepCopyObject() runtime.Object { return model.CopyThroughJSON(h) }
