package advice

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/rollback"
	"github.com/rolltop/rolltop/model/text"
)

// AssessRollback gives the objections to going back to one of Helm's revisions. It leaves out whether the objects
// that its pods need from outside the release still exist: a plan asks the cluster that.
func (d Deploy) AssessRollback(target *helm.Revision, forecast *rollback.Forecast) model.Objections {
	return slices.Concat(
		d.helmAtWork(), losses(forecast), d.helmFlaws(target, false), d.untriedConfig(target),
		d.mendsNothing(target, forecast), d.migrationsSince(target, forecast), denials(forecast),
	)
}

// helmAtWork holds however long ago the revision began: Helm does not record how long it means to wait.
func (d Deploy) helmAtWork() model.Objections {
	current := d.Record.Current()
	if !current.Status.Pending() || current.Ended {
		return nil
	}
	return object(model.OtherWriter, model.Grave, "Helm may still be at work on revision %d, and a rollback would race it. "+
		"Go ahead only if you know that it was killed.", current.Number)
}

func losses(forecast *rollback.Forecast) (objections model.Objections) {
	for _, e := range forecast.Effects {
		lose := func(kind model.ObjectionKind, gravity model.Gravity, format string, arguments ...any) {
			objections = append(objections, about(e.Ref, object(kind, gravity, format, arguments...))...)
		}
		switch {
		case e.DeletesData():
			lose(model.DataLost, model.Grave, "It deletes %s, and all that is in it.", e.Ref)
		case len(e.Claims) > 0:
			lose(model.DataLost, model.Grave, "It deletes the data of %s: %s %s.",
				e.Ref, map[bool]string{true: "claim", false: "claims"}[len(e.Claims) == 1], text.List(e.Claims, 4))
		case e.DeletesCustomResource():
			lose(model.DataLost, model.Risk, "It deletes %s, and rolltop cannot tell what its controller deletes with it.", e.Ref)
		}
		reverts := e.Reverts
		if scale := e.Replicas; scale.To < scale.From {
			lose(model.CapacityLost, model.Grave, "It cuts %s from %d replicas to %d.", e.Ref, scale.From, scale.To)
			reverts = filter(reverts, func(r rollback.Revert) bool { return r.Field != "replicas" })
		}
		switch {
		case len(reverts) == 0:
		case reverts[0].Field == "":
			lose(model.EditLost, model.Grave, "It creates %s again, which was deleted outside Helm.", e.Ref)
		default:
			lose(model.EditLost, model.Grave, "It reverts a change to %s that Helm did not make: %s.", e.Ref, describe(reverts))
		}
	}
	if forecast.ClaimsUnseen {
		objections = append(objections, object(model.NotChecked, model.Risk,
			"You may not list claims, so any that go with the deleted objects would not show.")...)
	}
	return objections
}

func describe(reverts []rollback.Revert) string {
	var fields []string
	for _, r := range reverts {
		fields = append(fields, text.Join(" by ", r.Field, model.Edit{Manager: r.Manager}.Program()))
	}
	return text.List(fields, 3)
}

// denials are grave, since Helm goes on with the other objects and leaves the release half way.
func denials(forecast *rollback.Forecast) model.Objections {
	denied := filter(forecast.Effects, func(e *rollback.Effect) bool { return e.Denial != "" })
	if len(denied) == 0 {
		return nil
	}
	objects := denied[0].String()
	if len(denied) > 1 {
		objects += " and " + text.Count(len(denied)-1, "other")
	}
	return object(model.WriteRefused, model.Grave, "Helm would fail half way, at %s: %s.", objects, denied[0].Denial)
}

func (d Deploy) mendsNothing(target *helm.Revision, forecast *rollback.Forecast) model.Objections {
	failing := d.failing()
	onlyClearsStatus := !d.Record.Current().Finished() && len(forecast.Effects) == 0
	isMended := func(v *model.Verdict) bool { return d.bearsOn(v, target) || brokeWithItsRelease(v) }
	isProven := func(v *model.Verdict) bool { return d.isProvenCause(v, target) }
	isBlamed := func(v *model.Verdict) bool { return !v.Blame.IsExternal() }
	switch {
	case len(failing) == 0 || onlyClearsStatus || slices.ContainsFunc(failing, isProven):
		return nil
	case slices.ContainsFunc(failing, isMended):
		return object(model.TargetUnproven, model.Risk, "Nothing proves that the deploy is why %s fails.", filter(failing, isMended)[0].Ref)
	case !slices.ContainsFunc(failing, isBlamed) && d.Record.Current().Finished():
		return object(model.NotTheCause, model.Grave, "Going back will not help: the deploy is not to blame.")
	}
	return object(model.NotTheCause, model.Doubt, "Going back may not help: it does not change what %s fails at.", failing[0].Ref)
}

// migrationsSince warns of hooks that ran after the target, if they are new and an older program comes back.
func (d Deploy) migrationsSince(target *helm.Revision, forecast *rollback.Forecast) model.Objections {
	var names []string
	for _, hook := range d.Record.NewHooksSince(target) {
		if name := hook.Kind + " " + hook.Name; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 || !slices.ContainsFunc(forecast.Effects, (*rollback.Effect).ChangesTemplate) {
		return nil
	}
	return object(model.MigrationStays, model.Caveat,
		"A hook that has changed since revision %d has run: %s. What it did, such as a migration, is not taken back.",
		target.Number, text.List(names, 4))
}
