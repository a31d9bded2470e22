package rollback

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
)

// Steps says what each of a release's revisions changed in the manifests of the one before, newest first.
// Credentials are masked, as in a plan.
func Steps(release *helm.Release) (steps []model.HelmStep) {
	var secrets secretValues
	forecasts := make([]Forecast, len(release.Revisions))
	for i, revision := range release.Revisions[:len(release.Revisions)-1] {
		before := release.Revisions[i+1]
		for _, ref := range revision.Objects.RefsWith(before.Objects) {
			e := &Effect{Ref: ref, before: parse(before.Objects[ref]), after: parse(revision.Objects[ref])}
			switch secrets.learn(e); {
			case e.before == nil:
				e.Fate = Added
			case e.after == nil:
				e.Fate = Deleted
			default:
				e.changes = changesBetween(e.before, e.after)
			}
			if e.Fate != Changed || len(e.changes) > 0 {
				forecasts[i].Effects = append(forecasts[i].Effects, e)
			}
		}
	}
	for i, revision := range release.Revisions {
		forecasts[i].secrets = secrets
		steps = append(steps, model.HelmStep{
			Number: revision.Number, Status: revision.Status, Began: revision.Created, Failed: !revision.Finished() && !revision.Status.Pending(),
			RolledBackTo: revision.RolledBackTo(), IsCompared: i+1 < len(release.Revisions), Changes: forecasts[i].Changes(),
		})
	}
	return steps
}
