package diagnose

import (
	"slices"

	"github.com/rolltop/rolltop/model"
)

// lookups note what the rules have looked for, so that the missing parts get read.
type lookups struct {
	needs []model.Need
	// incomplete says that something which was looked for is not in yet.
	incomplete bool
	firstSeen  map[model.Observation]model.FirstSeen
}

// Ask returns the answer to a need, and has it read. The verdict is provisional until it is in.
func (pass *Pass) Ask(need model.Need) model.Answer {
	if !slices.Contains(pass.needs, need) {
		pass.needs = append(pass.needs, need)
	}
	answer := pass.answers.Answer(need.Query)
	isOutdated := answer.Status == model.Present && answer.Version != need.Version
	pass.incomplete = pass.incomplete || answer.Status == model.Pending || isOutdated
	return answer
}

// Lookup returns the objects that ref selects. known is false if they could not be read, or not yet.
func Lookup[T model.Object](pass *Pass, ref model.Ref) (objects []T, known bool) {
	answer := pass.Ask(model.NeedObjects(ref))
	for _, object := range answer.Objects {
		if typed, ok := object.(T); ok {
			objects = append(objects, typed)
		}
	}
	return objects, answer.Status.Seen()
}

// IsForbidden reports whether the user may not read what a Lookup has asked for.
func (pass *Pass) IsForbidden(ref model.Ref) bool {
	return pass.answers.Answer(model.NeedObjects(ref).Query).Status == model.Forbidden
}

// Known returns what has been read of a query, without asking for it.
func (pass *Pass) Known(query model.Query) model.Answer { return pass.answers.Answer(query) }

// Prefetch has something read that is not needed yet, and may be gone when it is. The verdict does not wait for it.
func (pass *Pass) Prefetch(need model.Need) { pass.needs = append(pass.needs, need) }

// Await keeps the verdict provisional while a part of the rollout, such as its events, is still being read.
func (pass *Pass) Await(part model.Status) {
	pass.incomplete = pass.incomplete || part == model.Pending
}

// AskBySelector reads the objects of a kind that a selector matches.
func (pass *Pass) AskBySelector(kind model.Kind, selector string) model.Answer {
	return pass.Ask(model.Need{Query: model.Query{Source: model.ObjectWatch, Ref: pass.Beside(kind, ""), Labels: selector}})
}
