// Package argocd is what Argo CD says of an app, and what it does about a change in the cluster.
package argocd

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// mostParentApps bounds the climb through apps of apps, which can also manage themselves.
const mostParentApps = 4

// Tool implements deployers.Tool.
type Tool struct{}

// Program implements deployers.Tool.
func (Tool) Program() string { return "argocd" }

// Source goes by the app's history. Its sync.revision is what Argo CD has compared the cluster with, which it may
// never have deployed.
func (Tool) Source(owner model.Owner, find model.FindObject) string {
	app := applicationOf(owner, find)
	if app == nil || len(app.Status.History) == 0 {
		return ""
	}
	return app.Status.History[len(app.Status.History)-1].Revision
}

// Reversion implements deployers.Tool.
func (Tool) Reversion(r *model.Rollout, find model.FindObject) model.Reversion {
	owner := r.Owner()
	switch app := applicationOf(owner, find); {
	case app == nil:
		return model.MayRevert(stopAutoSync(owner))
	case !app.SyncsItself():
		return model.WillNotRevert("auto-sync is off")
	case !app.HealsItself():
		return model.WillNotRevert("self-heal is off, so a change lasts until the next commit")
	default:
		return model.WillRevert("self-heal is on", stopWithParents(owner, app, find))
	}
}

// applicationOf returns nil if the Application cannot be seen.
func applicationOf(owner model.Owner, find model.FindObject) *Application {
	if owner.Name == "" {
		return nil
	}
	in := func(namespace string) model.Ref {
		return model.Ref{Kind: ApplicationKind, Namespace: namespace, Name: owner.Name}
	}
	places := []model.Ref{in(owner.Namespace)}
	if owner.Namespace == "" { // the tracking mark does not say where Argo CD is installed
		places = []model.Ref{in("argocd"), in("")}
	}
	app, _ := find(places...).(*Application)
	return app
}

func stopAutoSync(owner model.Owner) []string {
	if owner.Name == "" {
		return nil
	}
	return []string{text.Command("argocd", "app", "set", owner.Qualified(), "--sync-policy", "none")}
}

// stopWithParents goes from the top down, since a parent that heals itself would turn its child's auto-sync on again.
func stopWithParents(owner model.Owner, app *Application, find model.FindObject) []string {
	commands := stopAutoSync(owner)
	seen := []model.Owner{owner}
	for child := app; child != nil && len(seen) <= mostParentApps; {
		parent := model.OwnerOf(ApplicationKind, child)
		if parent.Tool != model.ArgoCD && parent.Exists() {
			// An ApplicationSet puts the whole spec back. A sync window is kept in the project, out of its reach.
			return []string{text.Command("argocd", "proj", "windows", "add", app.Spec.Project, "--kind", "deny",
				"--schedule", "* * * * *", "--duration", "1h", "--manual-sync", "--applications", app.Name)}
		}
		if !parent.Exists() || slices.Contains(seen, parent) {
			break
		}
		seen = append(seen, parent)
		child = applicationOf(parent, find)
		if child != nil && !child.HealsItself() {
			break
		}
		commands = append(stopAutoSync(parent), commands...)
	}
	return commands
}
