package advice

import (
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/timeline"
)

// Awaited is the deploy that a wait is for: what the cluster held when the wait first saw it. Only that deploy may be
// taken back unattended. The zero value has seen nothing.
type Awaited struct {
	began     time.Time
	templates map[model.Ref]*corev1.PodTemplateSpec
	// revisions has Helm's newest for each release.
	revisions map[model.Owner]model.HelmRevision
}

// See notes whatever it has not seen before. A wait leaves out the workloads whose manifests have yet to arrive.
func (a *Awaited) See(verdicts []*model.Verdict, releases []*model.Release, now time.Time) {
	if a.began.IsZero() {
		*a = Awaited{now, map[model.Ref]*corev1.PodTemplateSpec{}, map[model.Owner]model.HelmRevision{}}
	}
	atWork := map[model.Owner]model.HelmRevision{}
	for _, r := range releases {
		if a.revisions[r.Owner].Number == 0 {
			a.revisions[r.Owner] = r.Revision()
		}
		if r.Revision().Number > 0 && r.Revision().Number == a.revisions[r.Owner].Number {
			atWork[r.Owner] = r.Revision()
		}
	}
	for _, v := range verdicts {
		// Helm may write a workload's template long after its revision began, and so after the wait did.
		revision, isHelms := atWork[v.Owner()]
		if known := a.templates[v.Ref]; known == nil ||
			a.WasReplaced(v) && (isOnlyRestarted(known, v.Template) || isHelms && timeline.HelmWroteTemplate(revision, v.Rollout)) {
			a.templates[v.Ref] = v.Template
		}
	}
}

// WasReplaced reports whether a workload has been given another template than the awaited deploy's.
func (a *Awaited) WasReplaced(v *model.Verdict) bool {
	known := a.templates[v.Ref]
	return known != nil && known != v.Template && v.Pair == nil && !podspec.SameTemplate(known, v.Template)
}

func isOnlyRestarted(before, after *corev1.PodTemplateSpec) bool {
	isMore := func(change model.Difference) bool { return !podspec.IsRestart(change) }
	return !slices.ContainsFunc(podspec.Diff(before, after, podspec.Masked), isMore)
}

// Is says why a release's latest deploy is not the awaited one, or returns nil.
func (a *Awaited) Is(d Deploy) error {
	awaited, newest := a.revisions[d.Owner], d.Revision()
	if d.Record != nil && awaited.Number > 0 {
		newest = d.Record.Current().HelmRevision
	}
	switch {
	case newest.Number != awaited.Number && d.Record != nil && d.Record.Current().RolledBackTo() > 0:
		return TakenBack(fmt.Sprintf("Helm has rolled it back to revision %d", d.Record.Current().RolledBackTo()))
	case newest.Number != awaited.Number:
		return fmt.Errorf("another deploy has taken over: Helm is at revision %d, and this wait was for %d",
			newest.Number, awaited.Number)
	}
	deployed := newest.Created
	for _, v := range d.Members {
		byAwaitedRevision := awaited.Number > 0 && !d.ChangedByHand(v)
		switch note := v.StandingUndo(); {
		case podspec.SameTemplate(a.templates[v.Ref], v.Template) || v.Pair != nil:
		case a.templates[v.Ref] == nil && !slices.Contains(d.Changed, v): // the deploy never reached it
		case note != nil:
			return TakenBack(fmt.Sprintf("%s was undone %s", v.Ref, note.Account(d.Now)))
		case !byAwaitedRevision:
			return fmt.Errorf("another deploy has taken over: %s is not as this one left it", v.Ref)
		}
		if slices.Contains(d.Changed, v) {
			deployed = model.Latest(deployed, v.Shipped())
		}
	}
	if a.began.Sub(deployed) > timeline.OneDeploy {
		return errors.New("nothing was deployed just now, and an earlier deploy is not undone unasked")
	}
	return nil
}

// TakenBack says who else has taken the awaited deploy back.
type TakenBack string

func (t TakenBack) Error() string { return string(t) }
