// Package release groups rollouts by what deploys them, and judges each group as one.
package release

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers"
	"github.com/rolltop/rolltop/model/health"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/text"
)

// Input is all that releases are worked out from.
type Input struct {
	// Verdicts has trouble first.
	Verdicts []*model.Verdict
	Now      time.Time
	Answers  model.Answers
	// Jobs returns those of a namespace. It is asked only about a Helm revision that is pending.
	Jobs func(namespace string) []*model.Job
	// Namespace is the one that is watched, or empty for all.
	Namespace string
	// Asked are the names of the releases that were asked for. There are none in a list of everything.
	Asked []string
	// Listed says that Verdicts are all that there are.
	Listed bool
}

// OfSelection returns rollouts that the user has picked as one release. They may be part of what a tool deploys, or
// of what several do, so no tool's own record counts.
func OfSelection(name, namespace string, verdicts []*model.Verdict) *model.Release {
	r := newRelease(model.Owner{Tool: model.Selection, Name: name, Namespace: namespace})
	r.Members = verdicts
	gatherCauses(r)
	findChanges(r)
	conclude(r, time.Time{})
	return r
}

// All returns the releases that tools have deployed, trouble first, and what has to be read for them.
func All(in Input) (releases []*model.Release, needs []model.Need) {
	releases = group(in.Verdicts)
	readDeliveries(releases, in)
	helm := newHelmRecords(in)
	empty := helm.withoutWorkloads(releases)
	empty = append(empty, firstDeploys(slices.Concat(releases, empty), in)...)
	readDeliveries(empty, in)
	releases = append(releases, empty...)
	for _, r := range releases {
		gatherCauses(r)
		helm.read(r)
		if deploy := findChanges(r); len(in.Asked) > 0 {
			findEdits(r, deploy, in.Answers)
		}
		toolSince := judgeTool(r, in)
		conclude(r, model.Latest(toolSince, takeDeployCauses(r)))
		needs = append(needs, r.Needs...)
	}
	releases = slices.DeleteFunc(releases, func(r *model.Release) bool {
		return len(r.Members) == 0 && r.ToolState == model.Complete
	})
	slices.SortFunc(releases, model.CompareReleases)
	return releases, needs
}

// judgeTool goes by Flux's word where that is known, since Flux goes on from wherever Helm has stopped.
func judgeTool(r *model.Release, in Input) (since time.Time) {
	if r.Delivery.Seen() {
		since = judgeDelivery(r, in.Now)
	} else {
		since = judgeHelm(r, in)
	}
	return cmp.Or(judgeMarks(r), since)
}

// Without returns a release as it would be without some of its members.
func Without(r *model.Release, isLeftOut func(*model.Verdict) bool) *model.Release {
	if !slices.ContainsFunc(r.Members, isLeftOut) {
		return r
	}
	part := *r
	part.Members = slices.DeleteFunc(slices.Clone(r.Members), isLeftOut)
	part.Changed = slices.DeleteFunc(slices.Clone(r.Changed), isLeftOut)
	part.Scaled = lists.Filter(r.Scaled, func(scaled model.ScaledMember) bool {
		return slices.ContainsFunc(part.Members, func(v *model.Verdict) bool { return v.Ref == scaled.Ref })
	})
	part.Causes, part.Brief, part.Since = nil, "", time.Time{}
	gatherCauses(&part)
	part.Causes = append(part.Causes, lists.Filter(r.Causes, func(c model.ReleaseCause) bool { return len(c.Members) == 0 })...)
	conclude(&part, r.Since)
	return &part
}

// Holds reports whether a rollout belongs to a release of one of these names.
func Holds(names []string, rollout *model.Rollout) bool {
	owner := rollout.Owner()
	named := slices.Contains(names, owner.Name) || slices.Contains(names, deployers.HelmOf(rollout, model.Delivery{}).Name)
	return named && deploysReleases(owner)
}

// NameOf returns the name of an object's release, or nothing if it has none.
func NameOf(kind model.Kind, object model.Object) string {
	if owner := model.OwnerOf(kind, object); deploysReleases(owner) {
		return owner.Name
	}
	return ""
}

func deploysReleases(owner model.Owner) bool { return owner.Name != "" && owner.Tool != model.Operator }

func newRelease(owner model.Owner) *model.Release {
	return &model.Release{Owner: owner, ToolState: model.Complete}
}

func group(verdicts []*model.Verdict) (releases []*model.Release) {
	byOwner := map[model.Owner]*model.Release{}
	for _, v := range verdicts {
		owner := v.Owner()
		if !deploysReleases(owner) {
			continue
		}
		r := byOwner[owner]
		if r == nil {
			r = newRelease(owner)
			r.Helm = deployers.HelmOf(v.Rollout, model.Delivery{})
			byOwner[owner] = r
			releases = append(releases, r)
		}
		r.Members = append(r.Members, v)
	}
	return releases
}

// gatherCauses tells once what several members fail for. Programs that crash alike but log differently stay apart.
func gatherCauses(r *model.Release) {
	type identity struct {
		namespace, brief, log string
		id                    model.CauseID
	}
	places := map[identity]int{}
	for _, v := range r.Members {
		if !v.State.Failing() || len(v.Causes) == 0 {
			continue
		}
		cause := v.Causes[0]
		key := identity{v.Namespace, cause.Brief, logs.Template(cause.Log), cause.ID}
		if _, told := places[key]; !told {
			places[key] = len(r.Causes)
			r.Causes = append(r.Causes, model.ReleaseCause{Cause: cause})
		}
		shared := &r.Causes[places[key]]
		shared.Members = append(shared.Members, v)
	}
	slices.SortStableFunc(r.Causes, func(a, b model.ReleaseCause) int { return len(b.Members) - len(a.Members) })
}

// takeDeployCauses tells once the faults of the deploy's own steps, ahead of what Helm's status says. It returns since
// when the first has held, or zero.
func takeDeployCauses(r *model.Release) (since time.Time) {
	var taken []model.ReleaseCause
	for _, v := range r.Members {
		for _, cause := range v.DeployCauses {
			if !slices.ContainsFunc(taken, func(told model.ReleaseCause) bool { return told.Culprit == cause.Culprit }) {
				taken = append(taken, model.ReleaseCause{Cause: cause})
			}
		}
	}
	switch i := slices.IndexFunc(taken, func(c model.ReleaseCause) bool { return !c.Waits }); {
	case r.Delivery.Phase == model.Suspended:
	case i >= 0 && taken[i].Culprit.Kind == model.CronJobKind: // the deploy itself went through
		if r.ToolState == model.Complete {
			r.ToolState, r.Next, r.NextStep = model.Degraded, "Take the whole release back.", model.UndoRelease
		}
		r.Causes = append(r.Causes, taken...)
		return taken[i].Since
	case i >= 0:
		if r.ToolState != model.Stuck || r.NextStep == model.ReadHelmHistory {
			r.Next, r.NextStep = taken[i].Fix, 0
		}
		if r.CountChanged() == 0 {
			r.Next = text.Join(" ", "Nothing was deployed: every workload is as it was.", r.Next)
		}
		r.ToolState, r.Causes = model.Stuck, append(taken, r.Causes...)
		return taken[i].Since
	case len(taken) > 0 && len(r.Causes) == 0:
		r.ToolState, r.Causes = model.Progressing, taken
		return taken[0].Since
	}
	return time.Time{}
}

// conclude sets the state, its age and the brief. toolSince is when ToolState began.
func conclude(r *model.Release, toolSince time.Time) {
	worst := slices.IndexFunc(model.States, func(state model.State) bool {
		return state == r.ToolState || r.Count(state) > 0
	})
	r.State = model.States[worst]
	if r.ToolState == r.State {
		r.Since = toolSince
	}
	// Trouble is as old as its first sign, and a release is complete only since its last member was.
	for _, v := range r.Members {
		if r.State == model.Complete {
			r.Since = model.Latest(r.Since, v.Since)
		} else if v.State == r.State {
			r.Since = model.Earliest(r.Since, v.Since)
		}
	}
	r.Health, r.Grounds = health.OfRelease(r)
	switch {
	case len(r.Causes) > 1 && r.ToolState == model.Held:
		r.Brief = r.Causes[len(r.Causes)-1].Brief + "; " + r.Causes[0].Brief
	case len(r.Causes) > 0:
		r.Brief = r.Causes[0].Brief
	case r.ToolState == model.Progressing:
		r.Brief = r.Activity
	}
}
