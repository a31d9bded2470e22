// Package health says how sure a verdict is, and what was and was not checked for it.
package health

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// Of returns a verdict's health. Only a detailed verdict gets its grounds, since a list has thousands of the others.
// found are the doubts that rules have raised.
func Of(v *model.Verdict, found []model.Ground, now time.Time) (health model.Health, grounds []model.Ground) {
	if !v.Detailed && v.Comparison == nil {
		if pods := podsHealth(v); pods != model.Verified {
			return pods, nil
		}
		return model.Unchecked, nil
	}
	logs, requests := logsGround(v), requestsGround(v)
	grounds = slices.Concat([]model.Ground{podsGround(v, now), logs}, requests, doubts(v), found, neighbours(v, found))
	if v.State.Failing() && v.New.Count(model.Serving) == 0 { // that no pod is ready to be compared adds nothing to the cause
		grounds = slices.DeleteFunc(grounds, func(g model.Ground) bool { return g.Aspect == model.LogsAspect })
	}
	health = logs.Health
	if len(requests) > 0 && requests[0].Health == model.Verified { // either is enough to vouch for it
		health = model.Verified
	}
	for _, ground := range grounds {
		if ground.Health == model.Suspect || ground.Unread == model.Failed {
			health = Worse(health, ground.Health)
		}
	}
	switch {
	case v.State.Failing():
		return model.Failing, grounds
	case v.State == model.Progressing || v.State == model.Unknown: // it is too early to vouch for it
		return Worse(health, model.Unchecked), grounds
	}
	return health, grounds
}

// Worse returns the worse of two degrees. One that is not set counts as unchecked.
func Worse(a, b model.Health) model.Health {
	a, b = cmp.Or(a, model.Unchecked), cmp.Or(b, model.Unchecked)
	return model.Healths[min(slices.Index(model.Healths, a), slices.Index(model.Healths, b))]
}

func unread(aspect model.Aspect, status model.Status) model.Ground {
	if status == model.Forbidden {
		return model.Ground{Aspect: aspect, Health: model.Unchecked, Detail: "you may not read them", Unread: status}
	}
	return model.Ground{Aspect: aspect, Health: model.Unchecked, Detail: "they could not be read", Unread: model.Failed}
}

func isOverdue(c model.Cause) bool { return c.Overdue }

func podsHealth(v *model.Verdict) model.Health {
	switch {
	case v.State.Failing():
		return model.Failing
	case slices.ContainsFunc(v.Causes, isOverdue):
		return model.Suspect
	}
	return model.Verified
}

// recentRestart is how long one restart of a new pod stays a doubt.
const recentRestart = 10 * time.Minute

func podsGround(v *model.Verdict, now time.Time) model.Ground {
	if !v.PodsSeen() {
		return unread(model.PodsAspect, model.Forbidden)
	}
	ground := model.Ground{Aspect: model.PodsAspect, Health: podsHealth(v)}
	// A program may end a few times while what it needs is starting. It is a failure after some work that tells.
	failedAtWork := func(c *model.Container) bool {
		exit := c.Failure()
		return exit != nil && c.Role == model.App && now.Sub(exit.FinishedAt.Time) < recentRestart && model.RunTime(exit) > 5*time.Second
	}
	restarted := v.New.Count(func(p *model.Pod) bool { return p.Active() && p.Container(failedAtWork) != nil })
	switch {
	case ground.Health == model.Suspect:
		ground.Detail = v.Causes[slices.IndexFunc(v.Causes, isOverdue)].Brief + ", which is overdue"
	case ground.Health == model.Failing && v.Comparison != nil && v.Comparison.Failure.Strong() && v.Available >= v.Wanted:
		ground.Health = model.Verified
	case ground.Health == model.Verified && restarted > 0:
		ground.Health, ground.Detail = model.Suspect, fmt.Sprintf("%s ended and was restarted", text.Count(restarted, "new pod"))
	}
	return ground
}

// doubts has only the aspects in which something is off.
func doubts(v *model.Verdict) (grounds []model.Ground) {
	for _, change := range v.ChangedConfig {
		if !change.Tried {
			detail := fmt.Sprintf("no pod has started since %s %s was changed", change.Kind, change.Name)
			grounds = append(grounds, model.Ground{Aspect: model.ConfigAspect, Health: model.Suspect, Detail: detail})
			break
		}
	}
	if c := v.Comparison; c != nil && c.Climb != nil {
		grounds = append(grounds, model.Ground{Aspect: model.MemoryAspect, Health: model.Suspect, Detail: "it climbs towards its limit"})
	}
	return grounds
}

func neighbours(v *model.Verdict, found []model.Ground) (grounds []model.Ground) {
	status := v.Neighbours.Status
	for _, kind := range []struct {
		aspect model.Aspect
		status model.Status
		kinds  []model.Kind
	}{
		{model.ServicesAspect, status.Services, []model.Kind{model.ServiceKind}},
		{model.RoutesAspect, status.Routes, []model.Kind{model.IngressKind, model.HTTPRouteKind, model.GRPCRouteKind}},
		{model.JobsAspect, status.Jobs, []model.Kind{model.JobKind, model.CronJobKind}},
	} {
		isBlamed := func(c model.Cause) bool { return slices.Contains(kind.kinds, c.Culprit.Kind) }
		switch {
		case v.State.Failing() && slices.ContainsFunc(v.Causes, isBlamed):
			grounds = append(grounds, model.Ground{Aspect: kind.aspect, Health: model.Failing})
		case slices.ContainsFunc(found, func(g model.Ground) bool { return g.Aspect == kind.aspect }):
		case kind.status.Seen():
			grounds = append(grounds, model.Ground{Aspect: kind.aspect, Health: model.Verified})
		case kind.status == model.Forbidden || kind.status == model.Failed:
			grounds = append(grounds, unread(kind.aspect, kind.status))
		}
	}
	return grounds
}
