// Package argocd is what Argo CD says of an app, and what it does about a change in the cluster.
package argocd

import "github.com/rolltop/rolltop/model"

// Tool implements deployers.Tool.
type Tool struct{}

// Program implements deployers.Tool.
func (Tool) Program() string { return "argocd" }

// applicationOf returns the Application that deploys an object, or nil and why that cannot be seen.
func applicationOf(owner model.Owner, deployed model.Ref, find model.FindObject) (*Application, model.Status) {
	if owner.Name == "" {
		return nil, model.Absent
	}
	in := func(namespace string) model.Ref {
		return model.Ref{Kind: ApplicationKind, Namespace: namespace, Name: owner.Name}
	}
	places := []model.Ref{in(owner.Namespace)}
	if owner.Namespace == "" { // the tracking mark does not say where Argo CD is installed
		places = []model.Ref{in("argocd"), in("")}
	}
	object, status := find(places...)
	app, _ := object.(*Application)
	if app != nil && !app.deploys(deployed) {
		return nil, model.Absent
	}
	return app, status
}
