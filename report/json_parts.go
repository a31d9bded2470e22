package report

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// jsonEntries gives an entry for a rollout and for each of its parts, as far as they were asked for. A part has the
// verdict of the whole under its own name, so that a script which knows only that name still finds it.
func (r Report) jsonEntries(v *model.Verdict) (entries []jsonRollout) {
	whole, scope := r.jsonRollout(v), r.Snapshot.Scope
	for _, part := range v.Parts {
		if isAskedFor(scope, part.Ref, part.Listed) {
			entries = append(entries, partEntry(whole, v, part))
		}
	}
	if len(entries) == 0 || isAskedFor(scope, v.Ref, true) {
		entries = slices.Insert(entries, 0, whole)
	}
	return entries
}

func isAskedFor(scope store.Scope, ref model.Ref, listed bool) bool {
	if len(scope.Targets) > 0 {
		return slices.ContainsFunc(scope.Targets, func(target model.Ref) bool { return target.Names(ref) })
	}
	return listed && (scope.Kind == "" || scope.Kind == ref.Kind)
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
