package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// keptWrites is for each field, so that a busy autoscaler does not push the releases out.
const keptWrites = 50

// Watch returns the writes in a rollout's memory, with those added that were made since it was as before. before is nil
// if it was not being watched.
func Watch(before, r *model.Rollout, now time.Time) []model.Write {
	writes := r.Writes
	if before != nil && before.Object.GetGeneration() != r.Object.GetGeneration() {
		writes = withRevision(writes, before) // before this write erases who made that one
		if !podspec.SameTemplate(before.Template, r.Template) {
			write := model.Write{Edit: model.Edit{Time: now}, Field: model.TemplateField, Watched: true}
			if last := r.TemplateWritten(); last != before.TemplateWritten() { // reordering a list leaves no record
				write.Manager = last.Manager
			}
			writes = with(writes, write)
		}
		if before.Wanted != r.Wanted && !r.OnePerNode {
			writes = with(writes, model.Write{
				Edit: model.Edit{Manager: replicasWritten(r).Manager, Time: now}, Field: model.ReplicasField, Watched: true,
				From: before.Wanted, To: r.Wanted,
			})
		}
		if before.Paused != r.Paused {
			writes = withPause(writes, before, r, now)
		}
	}
	if len(writes) == 0 {
		return nil
	}
	return withRevision(writes, r)
}

// with appends to a copy, since published verdicts hold the old slice.
func with(writes []model.Write, write model.Write) []model.Write {
	writes = slices.Clone(writes)
	if len(writesOf(writes, write.Field)) >= keptWrites {
		oldest := slices.IndexFunc(writes, func(w model.Write) bool { return w.Field == write.Field })
		writes = slices.Delete(writes, oldest, oldest+1)
	}
	return append(writes, write)
}

func writesOf(writes []model.Write, field model.Field) (of []model.Write) {
	for _, write := range writes {
		if write.Field == field {
			of = append(of, write)
		}
	}
	return of
}

// withRevision notes which revision the present template got, and the time and tool that the cluster has for it.
func withRevision(writes []model.Write, r *model.Rollout) []model.Write {
	isNoted := func(w model.Write) bool { return w.Number == r.New.Number && w.Revision == r.New.Name }
	if r.New == nil || r.New.Number == 0 || r.Visibility.Reading() || slices.ContainsFunc(writes, isNoted) {
		return writes
	}
	latest := Latest(r)
	if !latest.Exact || latest.Number != r.New.Number {
		return writes
	}
	noted := model.Write{
		Edit: model.Edit{Manager: latest.Manager, Time: latest.Time}, Field: model.TemplateField,
		Revision: r.New.Name, Number: r.New.Number,
	}
	for i, write := range slices.Backward(writes) {
		if write.Field != model.TemplateField {
			continue
		}
		if write.Revision != "" {
			break
		}
		noted.Watched, noted.Manager = true, cmp.Or(write.Manager, latest.Manager)
		return slices.Replace(slices.Clone(writes), i, i+1, noted)
	}
	return with(writes, noted)
}

// rememberedWrite returns the write that made a change of template, or nil if memory does not have it.
func rememberedWrite(r *model.Rollout, c *Change) *model.Write {
	for i, write := range r.Writes {
		if c.Revision != nil && write.Revision == c.Revision.Name && write.Number == c.Number {
			return &r.Writes[i]
		}
	}
	return nil
}

func withPause(writes []model.Write, before, r *model.Rollout, now time.Time) []model.Write {
	write := model.Write{Edit: model.Edit{Time: now}, Field: model.PausedField, Watched: true, Paused: r.Paused}
	if r.Paused {
		write.Manager = standingPause(r).Manager
		return with(writes, write)
	}
	// A resume removes the field, and with it the record of the pause. It leaves no manager of its own.
	if pause := standingPause(before); pause.Exact && !endsWithPause(writes) {
		edit := model.Edit{Manager: pause.Manager, Time: pause.Time}
		writes = with(writes, model.Write{Edit: edit, Field: model.PausedField, Paused: true})
	}
	return with(writes, write)
}
