package health

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// OfRelease is no better than that of any member that is in doubt, or that the latest deploy changed. The others,
// such as a database that has run for a month, need not be checked again.
func OfRelease(r *model.Release) (health model.Health, grounds []model.Ground) {
	health = model.Verified
	var counted []*model.Verdict
	for _, v := range r.Members {
		if v.Health == model.Failing || v.Health == model.Suspect || len(r.Changed) == 0 || slices.Contains(r.Changed, v) {
			health, counted = Worse(health, v.Health), append(counted, v)
		}
	}
	grounds = merged(counted)
	if r.Helm.Exists() {
		helm := helmGround(r)
		health, grounds = Worse(health, helm.Health), append(grounds, helm)
	}
	switch {
	case r.State.Failing():
		return model.Failing, grounds
	case r.State != model.Complete || len(counted) == 0:
		return Worse(health, model.Unchecked), grounds
	}
	return health, grounds
}

func helmGround(r *model.Release) model.Ground {
	switch {
	case r.HelmRead == model.Forbidden:
		return model.Ground{Aspect: model.HelmAspect, Health: model.Unchecked, Detail: "you may not list Secrets, so a failed hook may not show", Unread: r.HelmRead}
	case !r.HelmRead.Seen():
		return model.Ground{Aspect: model.HelmAspect, Health: model.Unchecked, Detail: "it was not read"}
	case len(r.History) == 0:
		return model.Ground{Aspect: model.HelmAspect, Health: model.Unchecked, Detail: "no Secret holds it"}
	case r.ToolState.Failing():
		return model.Ground{Aspect: model.HelmAspect, Health: model.Failing}
	}
	return model.Ground{Aspect: model.HelmAspect, Health: model.Verified}
}

// merged tells once what holds for several members, and names them unless it holds for all.
func merged(members []*model.Verdict) (grounds []model.Ground) {
	names := map[model.Ground][]string{}
	for _, v := range members {
		for _, ground := range v.Grounds {
			if ground.Health == model.Verified && len(members) > 1 { // each has figures of its own
				ground.Detail = ""
			}
			if names[ground] == nil {
				grounds = append(grounds, ground)
			}
			names[ground] = append(names[ground], v.Name)
		}
	}
	for i, ground := range grounds {
		if len(names[ground]) < len(members) {
			grounds[i].Detail = text.Join(": ", text.List(names[ground], 3), ground.Detail)
		}
	}
	return grounds
}
