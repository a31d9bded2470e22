package plan

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// instead says how to make a rollback last under an owner.
func instead(owner model.Owner) string {
	const inGit = "revert it in Git, or first"
	switch {
	case owner.Tool == model.ArgoCD && owner.Name == "":
		return inGit + " turn off the app's auto-sync"
	case owner.Tool == model.ArgoCD:
		return inGit + ": " + text.Command("argocd", "app", "set", owner.Qualified(), "--sync-policy", "none")
	case owner.Tool == model.FluxKustomization:
		return inGit + ": " + text.Command("flux", "suspend", "kustomization", owner.Name, "-n", owner.Namespace)
	case owner.Tool == model.FluxHelmRelease:
		return inGit + ": " + text.Command("flux", "suspend", "helmrelease", owner.Name, "-n", owner.Namespace)
	case owner.Tool == model.Helm:
		return "its history will not know; to keep it in step: " +
			text.Command("helm", "rollback", owner.Name, "-n", owner.Namespace)
	}
	return "change that " + owner.Kind + " instead"
}
