package argocd

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// ApplicationKind is that of the object in which Argo CD keeps an app's settings and state.
const ApplicationKind model.Kind = "Application.argoproj.io"

// Kinds are those of Argo CD that rolltop reads.
var Kinds = []kinds.Definition{{
	Kind: ApplicationKind, Resource: "applications", Optional: true,
	Version: schema.GroupVersion{Group: "argoproj.io", Version: "v1alpha1"},
	Object:  &Application{}, List: &model.CustomList[Application]{},
}}

// An Application has the fields that rolltop reads. A chart's values, which can hold credentials, are not among them.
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

// DeepCopyObject implements runtime.Object.
func (a *Application) DeepCopyObject() runtime.Object { return model.CopyThroughJSON(a) }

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
