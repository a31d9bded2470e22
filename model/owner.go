package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Tool is a program that deploys workloads and marks them as its own.
type Tool string

// The tools, as a sentence names one of their releases.
const (
	Helm              Tool = "Helm release"
	ArgoCD            Tool = "Argo CD app"
	FluxKustomization Tool = "Flux Kustomization"
	FluxHelmRelease   Tool = "Flux HelmRelease"
	// Operator is any controller that an owner reference points to.
	Operator Tool = "operator"
)

// Maker is the program that a sentence names, such as Flux for either of its kinds.
func (t Tool) Maker() string {
	return map[Tool]string{Helm: "Helm", ArgoCD: "Argo CD", FluxKustomization: "Flux", FluxHelmRelease: "Flux"}[t]
}

// An Owner is what deploys a workload. Workloads of one release have equal owners. The zero value is no owner.
type Owner struct {
	Tool Tool
	// Name is empty for an Argo CD app that left no tracking mark. Namespace is empty for one in Argo CD's own.
	Name, Namespace string
	// Kind is that of an operator's object.
	Kind string
}

// FindObject returns a tool's own object from the first of some places that has it. If there is not exactly one to be
// seen, it returns nil and the reason. A place with no namespace stands for any.
type FindObject func(places ...Ref) (Object, Status)

// ArgoTrackingAnnotation ties an object to its Argo CD app.
const ArgoTrackingAnnotation = "argocd.argoproj.io/tracking-id"

// Exists reports whether there is an owner.
func (o Owner) Exists() bool { return o.Tool != "" }

// DeploysFromGit reports whether it is a tool that deploys by itself, some time after a push.
func (o Owner) DeploysFromGit() bool {
	return o.Tool == ArgoCD || o.Tool == FluxKustomization || o.Tool == FluxHelmRelease
}

// String names the owner in a sentence.
func (o Owner) String() string {
	switch {
	case o.Tool == Operator:
		return fmt.Sprintf("%s %q", o.Kind, o.Name)
	case o.Tool == ArgoCD && o.Name == "":
		return "Argo CD"
	case o.Tool == ArgoCD:
		return fmt.Sprintf("%s %q", o.Tool, o.Qualified())
	}
	return fmt.Sprintf("%s %q", o.Tool, o.Name)
}

// ReleaseKind stands where a workload's kind would, for what is done to a release as a whole.
const ReleaseKind Kind = "Release"

// Ref names the owner's release.
func (o Owner) Ref() Ref { return Ref{Kind: ReleaseKind, Namespace: o.Namespace, Name: o.Name} }

// Qualified is the name with its namespace, if it has one, as the argocd command takes it.
func (o Owner) Qualified() string { return strings.TrimPrefix(o.Namespace+"/"+o.Name, "/") }

// Owner returns what deploys the workload, from the marks that each tool leaves.
func (r *Rollout) Owner() Owner {
	return cmp.Or(OwnerOf(r.Deployed().Kind, r.TemplateHolder()), OwnerOf(r.Kind, r.Object))
}

// HelmRelease returns the Helm release that holds the workload, even where Flux drives Helm.
func (r *Rollout) HelmRelease() Owner {
	return cmp.Or(helmOwner(r.TemplateHolder()), helmOwner(r.Object))
}

// OwnerOf returns what deploys any object. Where tools are stacked, it is the one that has the last word.
func OwnerOf(kind Kind, object metav1.Object) Owner {
	if controller := ControllerOf(object); controller.UID != "" {
		return Owner{Tool: Operator, Kind: controller.Kind, Name: controller.Name, Namespace: object.GetNamespace()}
	}
	candidates := []Owner{
		argoOwner(kind, object),
		fluxOwner(FluxKustomization, "kustomize.toolkit.fluxcd.io", object),
		fluxOwner(FluxHelmRelease, "helm.toolkit.fluxcd.io", object),
		helmOwner(object),
		looseOwner(object),
	}
	for _, owner := range candidates {
		if owner.Exists() {
			return owner
		}
	}
	return Owner{}
}

// looseOwner finds an operator that does not call itself the controller, and the add-on manager, which has no object.
func looseOwner(object metav1.Object) Owner {
	if references := object.GetOwnerReferences(); len(references) > 0 {
		return Owner{Tool: Operator, Kind: references[0].Kind, Name: references[0].Name, Namespace: object.GetNamespace()}
	}
	if object.GetLabels()["addonmanager.kubernetes.io/mode"] == "Reconcile" {
		return Owner{Tool: Operator, Kind: "add-on", Name: object.GetName(), Namespace: object.GetNamespace()}
	}
	return Owner{}
}

func argoOwner(kind Kind, object metav1.Object) Owner {
	app, tracked, _ := strings.Cut(object.GetAnnotations()[ArgoTrackingAnnotation], ":")
	name := object.GetName()
	if strings.HasSuffix(tracked, "/") && object.GetGenerateName() != "" { // it was marked before it had a name
		name = ""
	}
	// A mark that names another object was copied from it.
	if !strings.HasSuffix(tracked, "/"+kind.Name()+":"+object.GetNamespace()+"/"+name) {
		byArgo := func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == "argocd-controller" }
		if !slices.ContainsFunc(object.GetManagedFields(), byArgo) {
			return Owner{}
		}
		// Argo CD 2 tracks by the second label, and its Helm chart changes that to the first.
		app = cmp.Or(object.GetLabels()["argocd.argoproj.io/instance"], object.GetLabels()["app.kubernetes.io/instance"])
	}
	if namespace, name, qualified := strings.Cut(app, "_"); qualified {
		return Owner{Tool: ArgoCD, Name: name, Namespace: namespace}
	}
	return Owner{Tool: ArgoCD, Name: app}
}

func fluxOwner(tool Tool, group string, object metav1.Object) Owner {
	labels := object.GetLabels()
	if labels[group+"/name"] == "" {
		return Owner{}
	}
	return Owner{Tool: tool, Name: labels[group+"/name"], Namespace: labels[group+"/namespace"]}
}

func helmOwner(object metav1.Object) Owner {
	annotations := object.GetAnnotations()
	name := annotations["meta.helm.sh/release-name"]
	if name == "" {
		return Owner{}
	}
	return Owner{Tool: Helm, Name: name, Namespace: annotations["meta.helm.sh/release-namespace"]}
}
