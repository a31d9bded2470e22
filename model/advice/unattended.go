package advice

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/rollback"
	"github.com/rolltop/rolltop/model/text"
)

// Unattended gives the further objections to taking a member's pod template back when no person confirms it.
func (d Deploy) Unattended(v *model.Verdict, target *model.Revision) model.Objections {
	w := workload{v, d.Now}
	if candidates := w.candidates(); len(candidates) > 0 && target != candidates[0] {
		return object(model.TargetFails, model.Risk,
			"%s, from before this deploy, is not sound either, and to go further back would undo more than this deploy.",
			text.Capital(candidates[0].Label()))
	}
	objections := d.afterMigration(w, target)
	if d.Record != nil && len(d.Record.Revisions) > 1 && w.serving(target) < v.Wanted {
		for _, config := range helm.DifferingConfig(d.Record.Current(), d.Previous(), v.Namespace, target.Template) {
			objections = append(objections, about(config, object(model.ConfigStays, model.Risk,
				"The deploy changed %s too, and %s is not known to work with it.", config, target.Label()))...)
		}
	}
	return objections
}

// UnattendedRollback gives the further objections to a rollback to Previous when no person confirms it. restarted
// are the members that it restarts.
func (d Deploy) UnattendedRollback(forecast *rollback.Forecast, restarted []model.Ref) (objections model.Objections) {
	m, target := d.migration(), d.Previous()
	if m == nil {
		return nil
	}
	if len(target.RollbackHooks()) > 0 {
		return object(model.MigrationStays, model.Risk,
			"The deploy ran %s, and Helm's hooks for a rollback may change data in their turn.", m.name)
	}
	for _, v := range d.Members {
		restored := d.Restores(v, target)
		readsConfig := len(helm.DifferingConfig(d.Record.Current(), target, v.Namespace, v.Template)) > 0
		effect := forecast.On(v.Ref)
		if effect.ChangesTemplate() || effect != nil && effect.Fate == rollback.Deleted && !v.State.Failing() ||
			readsConfig || slices.Contains(restarted, v.Ref) {
			objections = append(objections, d.afterMigration(workload{v, d.Now}, restored)...)
		}
	}
	return objections
}

// afterMigration leaves a working workload alone, and a failing one unless the revision that it would go back to is
// known to work with the data as it is now. old is nil if that revision is not known.
func (d Deploy) afterMigration(w workload, old *model.Revision) model.Objections {
	switch m := d.migration(); {
	case m == nil:
		return nil
	case m.ended.IsZero():
		return object(model.MigrationStays, model.Risk, "The deploy's %s is still running, and may be a migration.", m.name)
	case !w.State.Failing():
		return object(model.MigrationStays, model.Risk,
			"It works, and its old version may not: the deploy ran %s, which may have been a migration.", m.name)
	case old == nil || !m.spared(w, old):
		return object(model.MigrationStays, model.Risk,
			"The deploy ran %s, which may have been a migration, and the old pods were not seen to work after it. "+
				"Decide whether the old version can run on the data as it is now.", m.name)
	}
	return nil
}
