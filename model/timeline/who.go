package timeline

import (
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// managerOf names the tool behind a change of template. A workload keeps only each manager's last write, and only
// while that manager still owns a field.
func managerOf(r *model.Rollout, changes []*Change, i int) string {
	c := changes[i]
	switch write := rememberedWrite(r, c); {
	case c.Note != nil:
		return model.FieldManager
	case write != nil && write.Manager != "":
		return write.Manager
	case i == len(changes)-1:
		return managerOfLatest(r, c)
	}
	next := changes[i+1]
	if next.Note != nil && next.Note.ShippedBy != "" {
		return next.Note.ShippedBy
	}
	if !c.Exact {
		return ""
	}
	from := c.Time.Add(-ControllerDelay)
	if c.Previous != nil {
		from = model.Latest(from, c.Previous.Time.Add(time.Second))
	}
	return soleWriter(r, from, model.Earliest(c.Time, next.NotBefore().Add(-time.Second)))
}

// managerOfLatest is the one manager that wrote to the template just as the change came, or else the one that has
// written to it since the change before.
func managerOfLatest(r *model.Rollout, c *Change) string {
	var afterPrevious, from time.Time
	if c.Previous != nil {
		afterPrevious = c.Previous.NotBefore().Add(time.Second)
		from = model.Earliest(afterPrevious, c.Time) // both changes may have come in one second
	}
	justBefore := c.Time.Add(-ControllerDelay)
	if c.Exact {
		if manager := soleWriter(r, model.Latest(afterPrevious, justBefore), c.Time); manager != "" {
			return manager
		}
	}
	if podspec.MayLeaveNoWriter(c.Differences()) {
		return ""
	}
	manager := soleWriter(r, from, model.LastEdit(r.TemplateHolder()).Time)
	if manager == "" && c.Exact && c.Repeats == nil { // an undo would be put down to the release that it undid
		return soleWriter(r, justBefore, c.Time)
	}
	return manager
}

// soleWriter returns the manager of the template whose last write lies in a stretch of time, if there is just one.
func soleWriter(r *model.Rollout, from, to time.Time) (manager string) {
	for _, write := range r.TemplateWriters() {
		if write.Time.Before(from) || write.Time.After(to) {
			continue
		}
		if manager != "" && manager != write.Manager {
			return ""
		}
		manager = write.Manager
	}
	return manager
}
