package advice

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

const (
	// settledAfter is when a complete rollout is no longer worth a request for its owner's settings.
	settledAfter = 24 * time.Hour
	// mostParentApps bounds the climb through apps of apps, which can also manage themselves.
	mostParentApps = 4
)

// reversion says whether a GitOps tool will put back what is changed in the cluster.
func (w workload) reversion(ask Ask) model.Reversion {
	owner := w.Owner()
	reversion := model.Reversion{
		Likelihood: model.May, Because: "its settings could not be read", Stop: stopCommands(owner),
	}
	switch {
	case owner.Tool != model.ArgoCD && owner.Tool != model.FluxKustomization && owner.Tool != model.FluxHelmRelease:
		return model.Reversion{}
	case w.FluxHeld():
		return willNot("it is held off this workload")
	case w.State == model.Complete && w.now.Sub(w.Began()) > settledAfter:
		reversion.Because = "that depends on its settings"
		return reversion
	}
	switch settings := settingsOf(owner, ask).(type) {
	case *model.Application:
		return argoReversion(owner, settings, ask)
	case *model.Kustomization:
		if settings.Spec.Suspend {
			return willNot("it is suspended")
		}
		reversion.Likelihood, reversion.Because = model.Will, "it reconciles every "+settings.Spec.Interval
	case *model.HelmRelease:
		if settings.Spec.Suspend {
			return willNot("it is suspended")
		}
		if settings.Spec.DriftDetection.Mode != "enabled" {
			return willNot("it corrects no drift, so a change lasts until its next upgrade or retry")
		}
		reversion.Likelihood, reversion.Because = model.Will, "it corrects drift every "+settings.Spec.Interval
	}
	return reversion
}

func willNot(because string) model.Reversion {
	return model.Reversion{Likelihood: model.WillNot, Because: because}
}

// settingsOf returns the owner's own object, or nil if there is not exactly one to be seen.
func settingsOf(owner model.Owner, ask Ask) model.Object {
	for _, ref := range owner.Settings() {
		answer := ask(model.NeedObjects(ref))
		if len(answer.Objects) == 1 {
			return answer.Objects[0]
		}
		if answer.Status == model.Pending {
			break
		}
	}
	return nil
}

func stopCommands(owner model.Owner) []string {
	switch {
	case owner.Tool == model.ArgoCD && owner.Name != "":
		return []string{text.Command("argocd", "app", "set", owner.Qualified(), "--sync-policy", "none")}
	case owner.Tool == model.FluxKustomization:
		return []string{text.Command("flux", "suspend", "kustomization", owner.Name, "-n", owner.Namespace)}
	case owner.Tool == model.FluxHelmRelease:
		return []string{text.Command("flux", "suspend", "helmrelease", owner.Name, "-n", owner.Namespace)}
	}
	return nil
}

func argoReversion(owner model.Owner, app *model.Application, ask Ask) model.Reversion {
	switch {
	case !app.SyncsItself():
		return willNot("auto-sync is off")
	case !app.HealsItself():
		return willNot("self-heal is off, so a change lasts until the next commit")
	}
	return model.Reversion{Likelihood: model.Will, Because: "self-heal is on", Stop: stopArgo(owner, app, ask)}
}

// stopArgo goes from the top down, since a parent that heals itself would turn its child's auto-sync on again.
func stopArgo(owner model.Owner, app *model.Application, ask Ask) []string {
	commands := stopCommands(owner)
	seen := []model.Owner{owner}
	for child := app; child != nil && len(seen) <= mostParentApps; {
		parent := model.OwnerOf(model.ApplicationKind, child)
		if parent.Tool != model.ArgoCD && parent.Exists() {
			// An ApplicationSet puts the whole spec back. A sync window is kept in the project, out of its reach.
			return []string{text.Command("argocd", "proj", "windows", "add", app.Spec.Project, "--kind", "deny",
				"--schedule", "* * * * *", "--duration", "1h", "--manual-sync", "--applications", app.Name)}
		}
		if !parent.Exists() || slices.Contains(seen, parent) {
			break
		}
		seen = append(seen, parent)
		child, _ = settingsOf(parent, ask).(*model.Application)
		if child != nil && !child.HealsItself() {
			break
		}
		commands = append(stopCommands(parent), commands...)
	}
	return commands
}
