package health

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
)

// OfRelease is no better than that of any member that is in doubt, or that the latest deploy changed. The others,
// such as a database that has run for a month, need not be checked again.
func OfRelease(r *model.Release) (health model.Health, grounds []model.Ground) {
	health = model.Verified
	var counted []*model.Verdict
	changed := slices.Concat(r.Changed, timeline.TakenBack(r))
	for _, v := range r.Members {
		if v.Health == model.Failing || v.Health == model.Suspect || len(changed) == 0 || slices.Contains(changed, v) {
			health, counted = Worse(health, v.Health), append(counted, v)
		}
	}
	grounds = merged(counted)
	var tools []model.Ground
	if r.DeploysFromGit() {
		tools = append(tools, syncGround(r))
	}
	if r.Helm.Exists() && !r.Delivery.Seen() {
		tools = append(tools, helmGround(r))
	}
	for _, tool := range tools {
		health, grounds = Worse(health, tool.Health), append(grounds, tool)
	}
	switch {
	case r.State.Failing():
		return model.Failing, grounds
	case r.State != model.Complete || len(counted) == 0:
		return Worse(health, model.Unchecked), grounds
	}
	return health, grounds
}

func syncGround(r *model.Release) model.Ground {
	ground := model.Ground{Aspect: model.SyncAspect, Health: model.Unchecked}
	switch d := r.Delivery; {
	case d.Phase.HasFailed():
		ground.Health = model.Failing
	case d.Phase == model.Delivered:
		ground.Health = model.Verified
	case d.Seen():
		ground.Detail = "it is " + string(d.Phase)
	case d.Read == model.Forbidden:
		ground.Detail, ground.Unread = fmt.Sprintf("you may not read %s, so a failed deploy may not show", r.Owner), d.Read
	case d.Read == model.Absent:
		ground.Detail = fmt.Sprintf("%s is not to be seen in this cluster, so a failed deploy may not show", r.Owner)
	case d.Read == model.Failed:
		ground.Detail, ground.Unread = fmt.Sprintf("the request for %s failed", r.Owner), d.Read
	default:
		ground.Detail = "it was not read"
	}
	return ground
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
