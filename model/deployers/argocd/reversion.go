package argocd

import (
	"encoding/json"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// mostParentApps bounds the climb through apps of apps, which can also manage themselves.
const mostParentApps = 4

// Reversion implements deployers.Tool.
func (Tool) Reversion(r *model.Rollout, find model.FindObject) model.Reversion {
	owner := r.Owner()
	app, _ := applicationOf(owner, r.Deployed().Ref, find)
	if app == nil {
		return model.MayRevert(stopAutoSync(owner))
	}
	reversion := app.reversion()
	reversion.Stop, reversion.Hold = suspension(owner, app, find)
	if sync := app.lastSync(); sync.isRunning() {
		reversion.Stop = append(reversion.Stop, text.Command("argocd", "app", "terminate-op", owner.Qualified()))
		for _, result := range sync.SyncResult.Resources {
			if result.HookType != "" && result.HookPhase == Running {
				reversion.RunningHook = result.Kind + " " + result.Name
			}
		}
	}
	return reversion
}

func (a *Application) reversion() model.Reversion {
	switch sync := a.lastSync(); {
	case a.isSkipped():
		return model.WillNotRevert("it is suspended")
	case sync.isRunning() && a.syncsItself() && a.Spec.SyncPolicy.Automated.SelfHeal:
		return model.WillRevert("its sync is not over, and self-heal is on")
	case sync.isRunning():
		return model.Reversion{Likelihood: model.May, Because: "its sync is not over, and each further try applies everything again"}
	case !a.syncsItself() && model.OwnerOf(ApplicationKind, a).Tool == model.Operator:
		return model.Reversion{Likelihood: model.May, Because: "auto-sync is off, but its ApplicationSet may start a sync"}
	case !a.syncsItself():
		return model.WillNotRevert("auto-sync is off")
	case a.Status.Sync.Status == unknown:
		return model.Reversion{Likelihood: model.May, Because: "it cannot read what Git holds now, and syncs once it can"}
	case sync != nil && !a.hasTriedNewest():
		return model.WillRevert("Git has a commit that it has not synced, so any difference starts a sync")
	case sync.hasFailed():
		return model.WillNotRevert("its sync has failed, so a change lasts until the next commit")
	case !a.Spec.SyncPolicy.Automated.SelfHeal:
		return model.WillNotRevert("self-heal is off, so a change lasts until the next commit")
	}
	return model.WillRevert("self-heal is on")
}

func stopAutoSync(owner model.Owner) []string {
	if owner.Name == "" {
		return nil
	}
	return []string{text.Command("argocd", "app", "set", owner.Qualified(), "--sync-policy", "none")}
}

// switchOf removes the whole block, as argocd does. Its field enabled is known only to 3.1 and later.
func switchOf(app *Application) model.Switch {
	return model.Switch{
		Ref: app.ref(), Settings: map[string]json.RawMessage{"/spec/syncPolicy/automated": nil},
		// Or it would sync to what it last saw in Git, minutes ago.
		OnLifting: map[string]string{"argocd.argoproj.io/refresh": "normal"},
	}
}

// suspension goes from the top down, since a parent that syncs itself would turn its child's auto-sync on again.
// There are no switches unless they are known to be enough.
func suspension(owner model.Owner, app *Application, find model.FindObject) (commands []string, switches []model.Switch) {
	commands, switches = stopAutoSync(owner), []model.Switch{switchOf(app)}
	for child := app; len(switches) <= mostParentApps; {
		parentOwner := model.OwnerOf(ApplicationKind, child)
		if !parentOwner.Exists() || parentOwner.Tool == model.Helm {
			break
		}
		if parentOwner.Tool != model.ArgoCD {
			// An ApplicationSet puts the whole spec back. A sync window is kept in the project, out of its reach.
			return []string{text.Command("argocd", "proj", "windows", "add", app.Spec.Project, "--kind", "deny",
				"--schedule", "* * * * *", "--duration", "1h", "--manual-sync", "--applications", app.Name)}, nil
		}
		parent, _ := applicationOf(parentOwner, child.ref(), find)
		if parent == nil {
			return append(stopAutoSync(parentOwner), commands...), nil
		}
		isKnown := slices.ContainsFunc(switches, func(s model.Switch) bool { return s.Ref == parent.ref() })
		if isKnown || !parent.syncsItself() && model.HoldNoteOf(parent) == nil {
			break
		}
		commands, switches, child = append(stopAutoSync(parentOwner), commands...), slices.Insert(switches, 0, switchOf(parent)), parent
	}
	return commands, switches
}

// heldFor returns those among an app and its parents that rolltop has suspended for it.
func heldFor(app *Application, find model.FindObject) (held []model.Switch) {
	var seen []model.Ref
	for each := app; each != nil && len(seen) <= mostParentApps && !slices.Contains(seen, each.ref()); {
		if seen = append(seen, each.ref()); model.IsHeldFor(each, app.Name) {
			held = append(held, switchOf(each))
		}
		owner := model.OwnerOf(ApplicationKind, each)
		if owner.Tool != model.ArgoCD {
			break
		}
		each, _ = applicationOf(owner, each.ref(), find)
	}
	return held
}
