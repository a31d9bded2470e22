package report

import (
	"slices"

	"github.com/rolltop/rolltop/model"
)

// jsonEntries gives one entry for a rollout. A part that was asked for by name has the rollout's verdict under that name.
func (r Report) jsonEntries(v *model.Verdict) (entries []jsonRollout) {
	isNamed := func(ref model.Ref) bool {
		return slices.ContainsFunc(r.Snapshot.Scope.Targets, func(target model.Ref) bool { return target.Names(ref) })
	}
	whole := r.jsonRollout(v)
	for _, part := range v.Parts {
		if isNamed(part.Ref) {
			entries = append(entries, partEntry(whole, v, part))
		}
	}
	if len(entries) == 0 || isNamed(v.Ref) {
		entries = slices.Insert(entries, 0, whole)
	}
	return entries
}

func partEntry(entry jsonRollout, v *model.Verdict, part model.Part) jsonRollout {
	entry.Kind, entry.Name, entry.PartOf = model.Kind(part.Kind.Name()), safe(part.Name), safe(v.String())
	for _, workload := range []*model.Rollout{v.Holder, v.Primary} {
		if workload != nil && workload.Ref == part.Ref {
			detail := *entry.jsonDetail
			detail.Wanted, detail.Available = workload.Wanted, workload.Reported.Available
			entry.jsonDetail = &detail
		}
	}
	if part.Revision != nil && part.Revision.Scale != nil {
		detail := *entry.jsonDetail
		detail.Wanted, detail.Available = part.Revision.Scale.Wanted, part.Revision.Scale.Reported.Available
		entry.jsonDetail = &detail
	}
	return entry
}
