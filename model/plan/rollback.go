package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/rollback"
	"github.com/rolltop/rolltop/model/text"
)

// A helmRollback is one run of helm rollback, and what it was seen to do to the live cluster.
type helmRollback struct {
	advice.Deploy
	target      *helm.Revision
	helmVersion int
	forecast    *rollback.Forecast
}

func newRollback(ctx context.Context, cluster Cluster, d advice.Deploy, target *helm.Revision, version int) (*helmRollback, error) {
	forecast, err := rollback.Of(ctx, cluster, d.Record, target, version)
	if err != nil {
		return nil, fmt.Errorf("what a rollback would change cannot be read: %w", err)
	}
	return &helmRollback{d, target, version, forecast}, nil
}

func (r *helmRollback) plan(request Request, why string) *Plan {
	current := r.Record.Current()
	p := &Plan{
		Action: model.Undo, From: &model.Rollout{Ref: r.Ref()},
		Title: "Roll back", Summary: fmt.Sprint("roll back to Helm's revision ", r.target.Number),
		Effect:  fmt.Sprintf("Helm's revision %d (%s) → Helm's revision %d, %s", current.Number, current.Status, r.target.Number, why),
		Changes: r.forecast.Changes(), Runs: r.command(), Steps: []Step{r.run(r.forecast.Same)},
		Driven: true, reason: maskedReason(request), chosen: request.Revision != 0,
		forecast: r.forecast, rehearsal: r.rehearse,
	}
	p.Object(r.AssessRollback(r.target, r.forecast)...)
	if len(r.forecast.Effects) == 0 {
		p.Reassure("no object changes: the cluster is as revision %d has it", r.target.Number)
	}
	if hooks := r.target.RollbackHooks(); len(hooks) > 0 {
		p.Warn("Helm runs these hooks, which were not tried: %s", text.List(hooks, 6))
	}
	for _, v := range r.Members {
		if r.target.Objects[v.Ref] != nil {
			p.Members = append(p.Members, v.Ref)
			r.follow(p, request, v)
		}
	}
	r.require(p)
	p.Steps = append(p.Steps, readMembers(p.Members))
	return p
}

// follow adds what Helm does not do for one workload, and what it means for its pods.
func (r *helmRollback) follow(p *Plan, request Request, v *model.Verdict) {
	replaced, restored := r.forecast.On(v.Ref).ChangesTemplate(), r.Restores(v, r.target)
	if replaced && restored != nil {
		p.Steps = append(p.Steps, noteRollback(v, undoNote(request, v, restored)))
	}
	if replaced && v.Paused {
		p.Warn("%s is paused, and replaces no pod until you resume it", v.Ref)
	}
	if replaced && v.Strategy.Type == model.Recreate && v.Available > 0 {
		p.Warn("outage: %s stops every pod before it starts a new one", v.Ref)
	}
	if v.StableNames || v.Strategy.Type == model.OnDelete {
		p.Then = []model.Action{model.DeletePod}
		p.warnOfBlocker(v)
	}
	if slices.Contains(r.restarted(), v.Ref) {
		p.thenRestart(v, r.Now)
	}
}

// restarted returns the members that would keep pods which have read the config that goes back.
func (r *helmRollback) restarted() (refs []model.Ref) {
	for _, v := range r.Members {
		staying := v.New
		if r.forecast.On(v.Ref).ChangesTemplate() {
			staying = r.Restores(v, r.target)
		}
		if r.target.Objects[v.Ref] != nil && runsConfigAfter(r.Deploy, v, staying, r.target) {
			refs = append(refs, v.Ref)
		}
	}
	return refs
}

// runsConfigAfter reports whether a revision has a pod that started with other config than one of Helm's revisions
// gives it, after that revision. Putting the config back does not reach such a pod.
func runsConfigAfter(d advice.Deploy, v *model.Verdict, revision *model.Revision, target *helm.Revision) bool {
	if revision == nil || revision.Template == nil || Disabled(model.Restart, v) != nil {
		return false
	}
	later := d.Record.Since(target.Number)
	changed := slices.IndexFunc(later, func(other *helm.Revision) bool {
		return len(helm.DifferingConfig(other, target, v.Namespace, revision.Template)) > 0
	})
	if changed < 0 {
		return false
	}
	from, until := later[changed].Created, d.Now
	if current := d.Record.Current(); current.RolledBackTo() == target.Number && current.Finished() {
		if restartedSince(v.Template.Annotations, current.Created) {
			return false
		}
		until = current.Modified
	} else if isFailing(v) && revision == v.New {
		return true // that is quicker than the kubelet's next try
	}
	return revision.Count(func(pod *model.Pod) bool {
		return pod.Active() && pod.Container(func(c *model.Container) bool {
			started := c.State.Running
			return started != nil && !started.StartedAt.Time.Before(from) && !started.StartedAt.After(until)
		}) != nil
	}) > 0
}

func restartedSince(annotations map[string]string, moment time.Time) bool {
	restarted, err := time.Parse(time.RFC3339, annotations[podspec.RestartAnnotation])
	return err == nil && !restarted.Before(moment.Truncate(time.Second))
}

// require has a plan check what the pods that come back need, beyond what the rollback itself brings.
func (r *helmRollback) require(p *Plan) {
	p.RequiredBy = fmt.Sprint("Helm's revision ", r.target.Number)
	for _, e := range r.forecast.Effects {
		template := r.target.Template(e.Ref)
		if template == nil || !e.ChangesTemplate() && e.Fate != rollback.Created {
			continue
		}
		for _, required := range podspec.Requirements(e.Namespace, &template.Spec) {
			isListed := func(other podspec.Requirement) bool {
				return other.Ref == required.Ref && slices.Equal(other.Keys, required.Keys)
			}
			switch effect := r.forecast.On(required.Ref); {
			case r.target.Objects[required.Ref] != nil || slices.ContainsFunc(p.Requires, isListed):
			case effect != nil && effect.Fate == rollback.Deleted:
				p.Object(advice.NeedsMissing(p.RequiredBy, []string{"the rollback deletes " + required.String()}))
			default:
				p.Requires = append(p.Requires, required)
			}
		}
	}
}

// thenRestart restarts a workload after a rollback, unless anyone has done so since some moment.
func (p *Plan) thenRestart(v *model.Verdict, since time.Time) {
	p.Warn("%s is then restarted, since its pods have read the config that goes back", v.Ref)
	p.warnOfOutage(v)
	restart := func(ctx context.Context, cluster Cluster) error {
		if restartsByEviction(v) {
			return drivers[v.Kind].EvictPods(v.Rollout)(ctx, cluster)
		}
		live, err := cluster.Read(ctx, v.Deployed().Ref)
		switch {
		case err != nil:
			return err
		case live.Metadata.UID != v.Deployed().UID():
			return errors.New("it has been replaced")
		case restartedSince(live.Template().Annotations, since):
			return nil
		}
		_, now := cluster.Signature(ctx)
		return cluster.Patch(ctx, restartPatch(v.Deployed(), live, now.Format(time.RFC3339)))
	}
	p.Steps = append(p.Steps, func(ctx context.Context, cluster Cluster) error {
		if err := retried(restart)(ctx, cluster); err != nil {
			return fmt.Errorf("Helm has rolled back, but %s was not restarted (%w); run the same undo again", v.Ref, err)
		}
		return nil
	})
}

// noteRollback leaves the note that an undo of the workload would, so that a later undo does not go forward again.
func noteRollback(v *model.Verdict, note model.UndoNote) Step {
	write := func(ctx context.Context, cluster Cluster) error {
		live, err := cluster.Read(ctx, v.Deployed().Ref)
		if err != nil {
			return err
		}
		isThisUndo := func(other model.UndoNote) bool { return other.To == note.To && other.Becomes == note.Becomes }
		if slices.ContainsFunc(model.UndoNotesOf(&live.Metadata), isThisUndo) {
			return nil // another responder has noted it
		}
		note.By, note.Time = cluster.Signature(ctx)
		notes := model.WithUndoNote(&live.Metadata, note)
		patch := NewPatch(v.Deployed().Ref, live, func(d *Document) bool {
			return d.Metadata.Annotations[model.UndosAnnotation] == notes
		}, annotationPath("/metadata", model.UndosAnnotation))
		patch.Annotate("/metadata", model.UndosAnnotation, notes)
		return cluster.Patch(ctx, patch)
	}
	return func(ctx context.Context, cluster Cluster) error {
		if err := retried(write)(ctx, cluster); err != nil {
			return fmt.Errorf("Helm has rolled back, but that was not noted on %s: %w", v.Ref, err)
		}
		return nil
	}
}

// readMembers reads what Helm has written, so that a wait knows which generations to wait for.
func readMembers(members []model.Ref) Step {
	return func(ctx context.Context, cluster Cluster) error {
		for _, ref := range members {
			if _, err := cluster.Read(ctx, ref); err != nil && !errors.Is(err, ErrOutdated) {
				return err
			}
		}
		return nil
	}
}
