package advice

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
)

// These weigh what only a plan finds out, by asking the cluster.

// NeedsMissing is for objects that a revision's pods cannot start without. faults say what is wrong with each.
func NeedsMissing(revision string, faults []string) model.Objection {
	return object(model.NeedMissing, model.Grave, "new pods of %s will not start: %s", revision, text.Join("; ", faults...))[0]
}

// NeedsUnseen is for such objects that the user may not read. It matters little while no pod has to start.
func NeedsUnseen(revision string, objects []string, startsPods bool) model.Objection {
	gravity := model.Caveat
	if startsPods {
		gravity = model.Risk
	}
	return object(model.NotChecked, gravity, "could not check %s, which %s needs", text.List(objects, 4), revision)[0]
}

// Unanswered is for a check that got no answer. It is as grave as the answer could have been.
func Unanswered(check string) model.Objection {
	return object(model.NotChecked, model.Grave, "%s got no answer", check)[0]
}

// RolledBackFrom is for a workload's revision that a rollback through Helm has just left.
func RolledBackFrom(revision *model.Revision, left *helm.Revision) model.Objection {
	return object(model.TargetUndone, model.Grave, "%s is that of Helm's revision %d, which has been rolled back",
		revision.Label(), left.Number)[0]
}

// Reverted is for an owner that will or may put back what an undo changes. remedy says how to keep it from that.
func Reverted(v *model.Verdict, remedy string) model.Objection {
	reversion, gravity := v.Undo.Reversion, model.Caveat
	if reversion.Likelihood == model.Will {
		gravity = model.Risk
	}
	return object(model.OtherWriter, gravity, "%s %s put it back: %s. %s", v.Owner(), reversion.Likelihood, reversion.Because, remedy)[0]
}

// HookCutOff is for a hold that ends a sync while one of its hooks runs. hold says what else it does.
func HookCutOff(hold, hook string) model.Objection {
	return object(model.MigrationStays, model.Risk, "%s. That also cuts off the hook %s, which is running", hold, hook)[0]
}

// UndoneComesBack is for lifting a hold while Git may still have the release that was undone.
func UndoneComesBack(v *model.Verdict) (o model.Objection, applies bool) {
	switch undone := timeline.ShippedCommit(v); {
	case v.StandingUndo() == nil:
		return o, false
	case undone.Is(v.Delivery.Newest):
		return object(model.TargetUndone, model.Grave, "%s has seen no fix in Git since commit %s, so the revision that was undone comes back",
			v.Owner().Tool.Maker(), undone.Short())[0], true
	}
	return object(model.TargetUndone, model.Caveat, "if Git still holds the revision that was undone, that comes back")[0], true
}
