package diagnose

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/timeline"
)

// editedConfig finds config that a failing program reads, if it was edited shortly before the trouble began and no
// pod has started well since.
func (d *Diagnosis) editedConfig() *timeline.ConfigWrite {
	for _, edit := range d.editsNearFault() {
		if !d.mayHaveCorrected(edit) && !d.failedBefore(edit) {
			return edit
		}
	}
	return nil
}

func (d *Diagnosis) editsNearFault() []*timeline.ConfigWrite {
	if !d.Detailed || !d.State.Failing() || !hasRun(d.Main().Container) {
		return nil
	}
	edits := timeline.LastConfigWrites(podspec.ConfigUses(d.Namespace, &d.Template.Spec), d.Ask)
	return lists.Filter(edits, func(edit *timeline.ConfigWrite) bool {
		wasEdited := !edit.Created && !edit.Time.Before(d.Object.GetCreationTimestamp().Time)
		worksWithIt := func(p *model.Pod) bool { return !p.Troubled() && p.Created.After(edit.Time) }
		return wasEdited && d.Main().Since.Sub(edit.Time) <= timeline.Shortly && !slices.ContainsFunc(d.AllPods, worksWithIt)
	})
}

// mayHaveCorrected is true of an edit that came when the pods had failed already, and that none has run with yet.
func (d *Diagnosis) mayHaveCorrected(edit *timeline.ConfigWrite) bool {
	if !d.State.Failing() || !hasRun(d.Main().Container) {
		return false
	}
	fault := d.Main()
	return !slices.ContainsFunc(fault.Pods, func(p *model.Pod) bool {
		c := p.Container(func(c *model.Container) bool { return c.Name == fault.Container.Name })
		if c == nil {
			return false
		}
		if exit := c.Failure(); exit != nil { // a run that is under way has not failed yet
			return !exit.FinishedAt.Time.Before(edit.Time) &&
				(edit.IsRefreshed() || !exit.StartedAt.Time.Before(edit.Time))
		}
		return !c.LastStart().Before(edit.Time) || edit.IsRefreshed() && !fault.Since.Before(edit.Time)
	})
}

// failedBefore is true if the same crash loop was on record before an edit, which then did not start it.
func (d *Diagnosis) failedBefore(edit *timeline.ConfigWrite) bool {
	fault := d.Main()
	return slices.ContainsFunc(fault.Pods, func(p *model.Pod) bool {
		return len(d.EventsOf(p.UID, func(e *model.Event) bool {
			isOfThisLoop := e.Reason == "BackOff" && e.Container == fault.Container.Name && !e.First.Before(fault.Since)
			return isOfThisLoop && e.First.Before(edit.Time)
		})) > 0
	})
}

// hasRun reports whether a container's program has run, and so may have read its config.
func hasRun(c *model.Container) bool {
	return c != nil && (c.State.Running != nil || c.Failure() != nil && !model.ExitOf(c.Failure()).NeverStarted())
}

// describeEdits names the config that may be to blame, or else the config that may just have been corrected.
func (d *Diagnosis) describeEdits(out *Text, blamed *timeline.ConfigWrite) {
	if blamed != nil {
		out.Add("%s %s, which it reads, was edited %s.", blamed.Kind, blamed.Name, blamed.When(d.Now))
		out.Suggest(d.Kubectl("describe", blamed.Kind.Lower(), blamed.Name))
		return
	}
	if edit := lists.First(lists.Filter(d.editsNearFault(), d.mayHaveCorrected)); edit != nil {
		out.Add("It has not yet been tried with %s %s as written %s.", edit.Kind, edit.Name, edit.When(d.Now))
		out.Fix = "If that corrected it, wait for the next try, or delete the failing pod."
	}
}
