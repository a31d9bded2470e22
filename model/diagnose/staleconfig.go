package diagnose

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
)

// changedConfig finds config that was written after serving pods had read it. Those pods then prove nothing of the
// next one to start. A rollout that is one of many and seems well is not worth the requests.
func (d *Diagnosis) changedConfig() (changes []model.ConfigChange) {
	if isLookedInto := d.Named || d.Comparison != nil || d.State.Failing(); !isLookedInto {
		return nil
	}
	if d.Canary != nil && len(d.Canary.TrackedConfig) > 0 { // the serving pods read copies
		return nil
	}
	serving := int(d.New.Count(model.Serving) + d.CountOld(model.Serving))
	for _, revision := range d.Revisions() {
		pods := lists.Filter(revision.Pods, model.Serving)
		if len(pods) == 0 || revision.Template == nil {
			continue
		}
		uses := podspec.ConfigUses(d.Namespace, &revision.Template.Spec)
		for _, edit := range timeline.LastConfigWrites(uses, d.Ask) {
			stale := len(lists.Filter(pods, edit.CameAfter))
			tried := stale < len(pods)
			if stale == 0 || d.isHarmless(edit, tried) {
				continue
			}
			i := slices.IndexFunc(changes, func(c model.ConfigChange) bool { return c.Ref == edit.Ref })
			if i < 0 {
				i = len(changes)
				changes = append(changes, model.ConfigChange{
					Ref: edit.Ref, Edit: edit.Edit, Serving: serving, Tried: true, Unsure: edit.Unsure,
				})
			}
			changes[i].Stale += stale
			changes[i].Tried = changes[i].Tried && tried
		}
	}
	slices.SortStableFunc(changes, func(a, b model.ConfigChange) int { return b.Time.Compare(a.Time) })
	return changes
}

func (d *Diagnosis) isHarmless(edit *timeline.ConfigWrite, tried bool) bool {
	if d.mayHaveCorrected(edit) || d.wasPutBack(edit) {
		return true
	}
	// Many programs read a mounted file only once, but it is worth a word only where a release went wrong with it.
	return edit.IsRefreshed() && (tried || !d.cameWithBadRelease(edit))
}

// wasPutBack is true of config that was written with an undo, or soon after it. That likely restored what the
// surviving pods have.
func (pass *Pass) wasPutBack(edit *timeline.ConfigWrite) bool {
	if !pass.wasUndone() {
		return false
	}
	afterUndo := edit.Time.Sub(pass.Began())
	cameAfterTheRelease := edit.Time.After(pass.Old[0].Created())
	cameLater := func(p *model.Pod) bool { return model.Serving(p) && p.Created.After(pass.Old[0].Created()) }
	survived := pass.New.Count(cameLater) == 0
	return cameAfterTheRelease && survived && afterUndo >= -timeline.OneCommand && afterUndo <= timeline.Shortly
}

func (pass *Pass) wasUndone() bool { return pass.New != nil && pass.New.Reused && len(pass.Old) > 0 }

func (d *Diagnosis) cameWithBadRelease(edit *timeline.ConfigWrite) bool {
	if d.State.Failing() {
		return d.Main().Since.Sub(edit.Time) <= timeline.Shortly && hasRun(d.Main().Container)
	}
	return d.wasUndone() && edit.Time.Before(d.Began()) && d.Old[0].Created().Sub(edit.Time) <= timeline.Shortly
}

// configNotes leaves out what the rollout is replacing anyway.
func (d *Diagnosis) configNotes(changes []model.ConfigChange) (notes []string) {
	const most = 2
	if d.State == model.Progressing && d.OldPods() > 0 && !d.wasUndone() {
		return nil
	}
	for _, change := range changes[:min(most, len(changes))] {
		notes = append(notes, change.Sentence(d.Now))
	}
	if len(changes) > most {
		notes = append(notes, "So were "+text.Count(len(changes)-most, "other")+".")
	}
	switch {
	case len(changes) == 0:
	case d.State.Failing() || d.wasUndone() && !changes[0].Tried:
		notes = append(notes, "A pod that replaces one of those may not work.")
	case changes[0].Unsure:
		notes = append(notes, "If a value changed, it takes effect only at a restart.")
	default:
		notes = append(notes, "It takes effect only at a restart.")
	}
	return notes
}
