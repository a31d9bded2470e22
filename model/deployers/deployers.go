// Package deployers answers, for Helm, Argo CD and Flux alike, what the tool that deploys a workload says and does.
// model.OwnerOf tells which tool that is, from the marks on the workload.
package deployers

import (
	"cmp"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers/argocd"
	"github.com/rolltop/rolltop/model/deployers/flux"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/lists"
)

// A Tool deploys releases. It reads its own objects only through find, which may not find them.
type Tool interface {
	// Program is the name of its command, by which JSON and the list name it.
	Program() string
	// Delivery is what it says of a release's latest deploy. member is one of the workloads, or zero if there is none.
	Delivery(owner model.Owner, member model.Ref, find model.FindObject) model.Delivery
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

// KeepsState reports whether a kind is one in which a tool tells of its deploys.
func KeepsState(kind model.Kind) bool {
	return kind == argocd.ApplicationKind || kind == flux.KustomizationKind || kind == flux.HelmReleaseKind
}

// Of returns an owner's tool. There is none for an operator, a selection or no owner at all.
func Of(owner model.Owner) (tool Tool, ok bool) {
	tool, ok = tools[owner.Tool]
	return tool, ok
}

// DeliveryOf is what Argo CD or Flux says of a workload's release. It is zero for any other owner.
func DeliveryOf(r *model.Rollout, find model.FindObject) model.Delivery {
	if tool, ok := Of(r.Owner()); ok {
		return tool.Delivery(r.Owner(), r.Deployed().Ref, find)
	}
	return model.Delivery{}
}

// HelmOf returns a workload's Helm release, in the namespace that has its Secrets. It leaves out the marks that Helm left
// before another tool took the workload over.
func HelmOf(r *model.Rollout, d model.Delivery) model.Owner {
	owner, release := r.Owner(), r.HelmRelease()
	switch {
	case owner.Tool == model.Helm:
		return release
	case owner.Tool == model.FluxHelmRelease && release.Exists():
		release.Namespace = cmp.Or(d.HelmNamespace, owner.Namespace) // by default Flux keeps them beside its own object
		return release
	}
	return model.Owner{}
}

// mostByName is how many releases have their tool's object read by name.
const mostByName = 10

// Finder finds the objects of some number of releases. For many, it takes one request for each kind and namespace.
func Finder(releases int, ask func(model.Need) model.Answer) model.FindObject {
	return finder(func(place model.Ref) model.Answer {
		if releases <= mostByName {
			need := model.NeedObjects(place)
			need.MetadataOnly = place.Kind == model.Secret
			return ask(need)
		}
		answer := ask(model.NeedObjects(place.Beside(place.Kind, "")))
		answer.Objects = lists.Filter(answer.Objects, func(o model.Object) bool { return o.GetName() == place.Name })
		return answer
	})
}

// finder looks in a further place only once the last is known to be empty.
func finder(look func(model.Ref) model.Answer) model.FindObject {
	return func(places ...model.Ref) (model.Object, model.Status) {
		for _, place := range places {
			switch answer := look(place); {
			case len(answer.Objects) == 1:
				return answer.Objects[0], answer.Status
			case !answer.Status.Seen():
				return nil, answer.Status
			case len(answer.Objects) > 1: // of several with one name, none is known to be the owner
				return nil, model.Absent
			}
		}
		return nil, model.Absent
	}
}
