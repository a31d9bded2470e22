// Package deployers answers, for Helm, Argo CD and Flux alike, what the tool that deploys a workload says and does.
// model.OwnerOf tells which tool that is, from the marks on the workload.
package deployers

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers/argocd"
	"github.com/rolltop/rolltop/model/deployers/flux"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/kinds"
)

// A Tool deploys releases. It reads its own objects only through find, which may not find them.
type Tool interface {
	// Program is the name of its command, by which JSON and the list name it.
	Program() string
	// Source is the Git revision that it says it has deployed, or is empty.
	Source(owner model.Owner, find model.FindObject) string
	// Reversion says whether it will put back what is changed in one of its workloads, and how to stop that.
	Reversion(r *model.Rollout, find model.FindObject) model.Reversion
}

var tools = map[model.Tool]Tool{
	model.Helm:              helm.Tool{},
	model.ArgoCD:            argocd.Tool{},
	model.FluxKustomization: flux.KustomizeController{},
	model.FluxHelmRelease:   flux.HelmController{},
}

func init() {
	kinds.Register(argocd.Kinds...)
	kinds.Register(flux.Kinds...)
}

// Of returns an owner's tool. There is none for an operator, a selection or no owner at all.
func Of(owner model.Owner) (tool Tool, ok bool) {
	tool, ok = tools[owner.Tool]
	return tool, ok
}

// Finder finds objects by asking for them. It asks for a further place only once the last is known to be empty.
func Finder(ask func(model.Need) model.Answer) model.FindObject {
	return func(places ...model.Ref) model.Object {
		for _, place := range places {
			answer := ask(model.NeedObjects(place))
			if len(answer.Objects) == 1 { // of several with one name, none is known to be the owner
				return answer.Objects[0]
			}
			if !answer.Status.Seen() || len(answer.Objects) > 0 {
				break
			}
		}
		return nil
	}
}

// DeploysLater reports whether an owner is a tool that deploys from Git by itself, some time after a push.
func DeploysLater(owner model.Owner) bool {
	_, isTool := Of(owner)
	return isTool && owner.Tool != model.Helm
}
