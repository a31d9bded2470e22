package diagnose

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// shortly is how long before some trouble an edit of config can be taken to bear on it.
const shortly = 30 * time.Minute

// editedConfig finds config that a failing program reads, if it was edited shortly before the trouble began and no
// pod has started well since.
func (d *diagnosis) editedConfig() *configEdit {
	for _, edit := range d.editsNearFault() {
		if !d.mayHaveCorrected(edit) && !d.failedBefore(edit) {
			return edit
		}
	}
	return nil
}

func (d *diagnosis) editsNearFault() []*configEdit {
	if !d.in.Detailed || !d.state.Failing() || !hasRun(d.main().container) {
		return nil
	}
	return filter(d.configEdits(podspec.ConfigUses(d.Namespace, &d.Template.Spec)), func(edit *configEdit) bool {
		wasEdited := !edit.created && !edit.Time.Before(d.Object.GetCreationTimestamp().Time)
		worksWithIt := func(p *model.Pod) bool { return !p.Troubled() && p.Created.After(edit.Time) }
		return wasEdited && d.main().since.Sub(edit.Time) <= shortly && !slices.ContainsFunc(d.pods, worksWithIt)
	})
}

// mayHaveCorrected is true of an edit that came when the pods had failed already, and that none has run with yet.
func (d *diagnosis) mayHaveCorrected(edit *configEdit) bool {
	if !d.state.Failing() || !hasRun(d.main().container) {
		return false
	}
	fault := d.main()
	return !slices.ContainsFunc(fault.pods, func(p *model.Pod) bool {
		c := p.Container(func(c *model.Container) bool { return c.Name == fault.container.Name })
		if c == nil {
			return false
		}
		if exit := c.Failure(); exit != nil { // a run that is under way has not failed yet
			return !exit.FinishedAt.Time.Before(edit.Time) && (edit.isRefreshed() || !exit.StartedAt.Time.Before(edit.Time))
		}
		return !lastStart(c).Before(edit.Time) || edit.isRefreshed() && !fault.since.Before(edit.Time)
	})
}

// failedBefore is true if the same crash loop was on record before an edit, which then did not start it.
func (d *diagnosis) failedBefore(edit *configEdit) bool {
	fault := d.main()
	return slices.ContainsFunc(fault.pods, func(p *model.Pod) bool {
		return len(d.events(p.UID, func(e *model.Event) bool {
			isOfThisLoop := e.Reason == "BackOff" && e.Container == fault.container.Name && !e.First.Before(fault.since)
			return isOfThisLoop && e.First.Before(edit.Time)
		})) > 0
	})
}

// hasRun reports whether a container's program has run, and so may have read its config.
func hasRun(c *model.Container) bool {
	return c != nil && (c.State.Running != nil || c.Failure() != nil && !model.ExitOf(c.Failure()).NeverStarted())
}

// lastStart is zero for a container that has never started.
func lastStart(c *model.Container) time.Time {
	switch {
	case c.State.Running != nil:
		return c.State.Running.StartedAt.Time
	case c.LatestExit() != nil:
		return c.LatestExit().StartedAt.Time
	}
	return time.Time{}
}

// describeEdits names the config that may be to blame, or else the config that may just have been corrected.
func (d *diagnosis) describeEdits(a *account, blamed *configEdit) {
	if blamed != nil {
		a.add("%s %s, which it reads, was edited %s.", blamed.Kind, blamed.Name, blamed.When(d.now))
		a.suggest(d.Kubectl("describe", blamed.Kind.Lower(), blamed.Name))
		return
	}
	if edit := first(filter(d.editsNearFault(), d.mayHaveCorrected)); edit != nil {
		a.add("It has not yet been tried with %s %s as written %s.", edit.Kind, edit.Name, edit.When(d.now))
		a.fix = "If that corrected it, wait for the next try, or delete the failing pod."
	}
}
