package diagnose

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// mostRequirements bounds the objects that are read for one pod template.
const mostRequirements = 12

// A configEdit is a write to a ConfigMap that may be to blame.
type configEdit struct {
	model.Ref
	model.Edit
}

// editedConfig finds a ConfigMap that a failing program reads, if it was edited shortly before the trouble began and
// no pod has started well since.
func (d *diagnosis) editedConfig() (edited *configEdit) {
	const shortly = 30 * time.Minute
	if !d.in.Detailed || !d.state.Failing() || !hasRun(d.main().container) {
		return nil
	}
	required := filter(podspec.Requirements(d.Namespace, &d.Template.Spec), func(r podspec.Requirement) bool {
		return r.Kind == model.ConfigMap
	})
	for _, config := range required[:min(len(required), mostRequirements)] {
		found, _ := lookup[model.Object](d.facts, config.Ref)
		if len(found) == 0 {
			continue
		}
		edit := model.LastEdit(found[0])
		wasEdited := edit.Time.After(found[0].GetCreationTimestamp().Time) &&
			!edit.Time.Before(d.Object.GetCreationTimestamp().Time)
		worksWithIt := func(p *model.Pod) bool { return !p.Troubled() && p.Created.After(edit.Time) }
		isSuspect := wasEdited && d.main().since.Sub(edit.Time) <= shortly && !slices.ContainsFunc(d.pods, worksWithIt)
		if edited == nil && isSuspect {
			edited = &configEdit{config.Ref, edit}
		}
	}
	return edited
}

// hasRun reports whether a container's program has run, and so may have read its config.
func hasRun(c *model.Container) bool {
	return c != nil && (c.State.Running != nil || c.Failure() != nil && !model.ExitOf(c.Failure()).NeverStarted())
}

func (f *facts) describeEdit(a *account, edited *configEdit) {
	a.add("%s %s, which it reads, was edited %s ago by %s.", edited.Kind, edited.Name, f.ago(edited.Time), edited.Program())
	a.suggest(f.Kubectl("describe", edited.Kind.Lower(), edited.Name))
}
