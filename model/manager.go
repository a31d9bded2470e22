package model

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model/text"
)

// A Manager is a tool that keeps a workload as it wants it.
type Manager struct {
	Name string
	// Instead says how to make a rollback last.
	Instead string
}

// Manager returns what manages the workload, from the marks that each tool leaves, or nil.
func (r *Rollout) Manager() *Manager {
	labels, annotations := r.Object.GetLabels(), r.Object.GetAnnotations()
	app, tracked, _ := strings.Cut(annotations["argocd.argoproj.io/tracking-id"], ":")
	writtenByArgo := slices.ContainsFunc(r.Object.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == "argocd-controller" })
	flux := func(kind, group string) *Manager {
		name := labels[group+".toolkit.fluxcd.io/name"]
		suspend := text.Command("flux", "suspend", strings.ToLower(kind), name, "-n", labels[group+".toolkit.fluxcd.io/namespace"])
		return &Manager{fmt.Sprintf("Flux %s %q", kind, name), "revert it in Git, or first: " + suspend}
	}
	switch owner, release := ControllerOf(r.Object), annotations["meta.helm.sh/release-name"]; {
	case owner.UID != "":
		return &Manager{fmt.Sprintf("%s %q", owner.Kind, owner.Name), "change that " + owner.Kind + " instead"}
	case strings.HasSuffix(tracked, fmt.Sprintf("/%s:%s/%s", r.Kind, r.Namespace, r.Name)):
		return &Manager{fmt.Sprintf("Argo CD app %q", app), "revert it in Git, or first: " + text.Command("argocd", "app", "set", app, "--sync-policy", "none")}
	case writtenByArgo:
		return &Manager{"Argo CD", "revert it in Git, or first turn off the app's auto-sync"}
	case labels["kustomize.toolkit.fluxcd.io/name"] != "":
		return flux("Kustomization", "kustomize")
	case labels["helm.toolkit.fluxcd.io/name"] != "":
		return flux("HelmRelease", "helm")
	case release != "":
		rollback := text.Command("helm", "rollback", release, "-n", annotations["meta.helm.sh/release-namespace"])
		return &Manager{fmt.Sprintf("Helm release %q", release), "its history will not know; to keep it in step: " + rollback}
	}
	return nil
}
