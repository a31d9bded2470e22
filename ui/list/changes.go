package list

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/wording"
)

// changes has the last change of each rollout in view. To compare all their templates for each frame would take longer
// than a key may.
type changes map[*model.Verdict]history.Entry

// keepChanges is called after every message.
func (r *rows) keepChanges(s split) {
	kept := changes{}
	from, to := r.cursor.Window(len(r.entries), max(0, s.list.Height-1))
	for i := from; i < to; i++ {
		for _, v := range changedOfLate(r.entries[i], s.list.In(r.origins[i]).Time) {
			kept[v] = r.changes.latest(v)
		}
	}
	r.changes = kept
}

func (c changes) latest(v *model.Verdict) history.Entry {
	if latest, known := c[v]; known {
		return latest
	}
	return history.Latest(v)
}

// changedOfLate returns the rollouts whose deploy a row tells of. Only a healthy row has room for that.
func changedOfLate(e report.Entry, now time.Time) []*model.Verdict {
	var changed []*model.Verdict
	switch {
	case e.Verdict != nil && e.Brief() == "":
		changed = []*model.Verdict{e.Verdict}
	case e.IsHeading() && e.Release.State == model.Complete && e.Release.Brief == "":
		changed = slices.Clone(e.Release.Changed)
	}
	return slices.DeleteFunc(changed, func(v *model.Verdict) bool { return !wording.ChangedOfLate(v, now) })
}

// recent is what a row says of its last deploy. It is empty if that was long ago.
func (c changes) recent(e report.Entry, now time.Time) string {
	var latest []history.Entry
	for _, v := range changedOfLate(e, now) {
		latest = append(latest, c.latest(v))
	}
	switch {
	case len(latest) == 0:
		return ""
	case e.IsHeading():
		return wording.LastChangeOf(e.Release, latest)
	}
	return wording.LastChange(latest[0])
}
