package report

import (
	"path"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

// A Drift has each workload whose images differ between clusters, with the images that all of them do share.
// It tells a region that a deploy has not reached from one where it is done, since both are complete.
type Drift map[model.Ref][]string

// DriftOf compares each workload with its counterparts.
func DriftOf(snapshots []*store.Snapshot) Drift {
	if len(snapshots) < 2 {
		return nil
	}
	drift, shared := Drift{}, map[model.Ref][]string{}
	for _, s := range snapshots {
		for _, v := range s.Verdicts {
			subject, own := Counterpart(v.Ref, s.Scope), imagesOf(v)
			others, compared := shared[subject]
			switch {
			case len(own) == 0:
			case !compared:
				shared[subject] = own
			case !slices.Equal(own, others):
				shared[subject] = slices.DeleteFunc(others, func(image string) bool { return !slices.Contains(own, image) })
				drift[subject] = shared[subject]
			}
		}
	}
	return drift
}

// imagesOf leaves out registries, since regions often have their own.
func imagesOf(v *model.Verdict) (images []string) {
	if v.New == nil || v.New.Template == nil {
		return nil
	}
	for _, container := range v.New.Template.Spec.Containers {
		images = append(images, path.Base(container.Image))
	}
	slices.Sort(images)
	return slices.Compact(images)
}

// Has reports whether a workload's images differ from those of a counterpart.
func (d Drift) Has(v *model.Verdict, scope store.Scope) bool {
	_, drifts := d[Counterpart(v.Ref, scope)]
	return drifts
}

// noted has a complete rollout's row begin with the images that set it apart.
func (d Drift) noted(e Entry, scope store.Scope) Entry {
	if e.Verdict == nil || e.Verdict.State != model.Complete || !d.Has(e.Verdict, scope) {
		return e
	}
	v := *e.Verdict
	shared := d[Counterpart(v.Ref, scope)]
	own := slices.DeleteFunc(imagesOf(&v), func(image string) bool { return slices.Contains(shared, image) })
	if len(own) > 0 {
		v.Brief = text.Join("; ", "runs "+strings.Join(own, ", "), v.Brief)
		e.Verdict = &v
	}
	return e
}
