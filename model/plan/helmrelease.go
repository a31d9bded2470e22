package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// releaseKind stands where a workload's kind would, in the plan and the record of a rollback through Helm.
const releaseKind model.Kind = "Release"

func releaseRef(owner model.Owner) model.Ref {
	return model.Ref{Kind: releaseKind, Namespace: owner.Namespace, Name: owner.Name}
}

// undoHelmRelease goes back through Helm if it can, and otherwise undoes the workloads and says how to do the rest.
func (b *Batch) undoHelmRelease(
	ctx context.Context, cluster Cluster, request Request, r *model.Release, now time.Time,
) error {
	release, err := cluster.HelmRelease(ctx, r.Owner)
	if err != nil {
		return b.undoBesideHelm(request, r, now, unknownHelmRevision(r.Owner, err))
	}
	current := release.Current()
	changedByHand := func(v *model.Verdict) bool { return isFailing(v) && release.Running(v) == nil }
	if i := slices.IndexFunc(r.Members, changedByHand); i >= 0 && request.Revision == 0 {
		request.OnlyFailing = true
		return b.undoBesideHelm(request, r, now, fmt.Sprintf("it was not Helm that changed %s", r.Members[i].Ref))
	}
	if current.RolledBackTo() > 0 && current.Status.Succeeded() && request.Revision == 0 {
		return b.carryOnAfterHelm(r, current, now)
	}
	target, err := chooseHelmRevision(release, r.Members, int(request.Revision))
	if err != nil {
		return err
	}
	command := "to take the whole release back: " + rollbackCommand(r.Owner, target.Number)
	if request.OnlyFailing {
		return b.undoBesideHelm(request, r, now, command)
	}
	if err := cluster.HelmUsable(); err != nil {
		return b.undoBesideHelm(request, r, now, fmt.Sprintf("%s; %s", err, command))
	}
	b.Plans = []*Plan{planRollback(request, r, release, target, now)}
	b.Narrowable = slices.ContainsFunc(r.Members, isFailing)
	return nil
}

// undoBesideHelm takes the words for why Helm is not used, and for what to do about that.
func (b *Batch) undoBesideHelm(request Request, r *model.Release, now time.Time, helmAdvice string) error {
	if request.Revision != 0 {
		return fmt.Errorf("only Helm can go to a revision of %s, and it is not run: %s", r.Owner, helmAdvice)
	}
	if err := b.addMembers(request, r, now); err != nil {
		return fmt.Errorf("%w.\nAs for %s: %s", err, r.Owner, helmAdvice)
	}
	for _, p := range b.Plans {
		p.AsksHelm = false
	}
	b.Narrowable = b.Narrowable || request.OnlyFailing
	words := fmt.Sprintf("only pod templates go back, and %s will not know: %s", r.Owner, helmAdvice)
	b.Warnings = append(b.Warnings, model.Check{Grade: model.Caution, Text: words})
	return nil
}

// carryOnAfterHelm is for a release that has been rolled back already. Only a broken pod can still be in the way.
func (b *Batch) carryOnAfterHelm(r *model.Release, current *helm.Revision, now time.Time) error {
	b.LeftAlone = []LeftAlone{{releaseRef(r.Owner), fmt.Sprintf(
		"it was rolled back to Helm's revision %d %s ago; to go further back, pass --to-revision",
		current.RolledBackTo(), text.Age(now.Sub(current.Created)),
	)}}
	for _, v := range r.Members {
		if Disabled(model.DeletePod, v) != nil {
			continue
		}
		if err := b.add(Request{Action: model.DeletePod}, v, now); err != nil {
			return err
		}
	}
	return nil
}

func chooseHelmRevision(release *helm.Release, members []*model.Verdict, number int) (*helm.Revision, error) {
	var kept []string
	for _, revision := range release.Revisions[1:] {
		if revision.Number == number {
			return revision, nil
		}
		kept = append(kept, fmt.Sprint(revision.Number))
	}
	switch {
	case len(kept) == 0:
		return nil, fmt.Errorf("%s has only one revision, so there is nothing to go back to", release.Owner)
	case number != 0:
		return nil, fmt.Errorf("%s has no earlier revision %d: it has %s", release.Owner, number, text.List(kept, 12))
	}
	if working := release.LastWorking(members); working != nil {
		return working, nil
	}
	return nil, errors.New("every earlier revision that Helm keeps failed, or has what fails now.\n" +
		"Fix it forward, or choose one with --to-revision")
}

func planRollback(
	request Request, r *model.Release, release *helm.Release, target *helm.Revision, now time.Time,
) *Plan {
	current := release.Current()
	why := "the last one that is not known to have failed"
	if request.Revision != 0 {
		why = "as you chose"
	}
	p := &Plan{
		Action: model.Undo, From: &model.Rollout{Ref: releaseRef(r.Owner)},
		Title: "Roll back", Summary: fmt.Sprint("roll back to Helm's revision ", target.Number),
		Effect: fmt.Sprintf("Helm's revision %d (%s) → revision %d, %s",
			current.Number, current.Status, target.Number, why),
		Changes: helmChanges(current, target),
		Runs:    rollbackCommand(r.Owner, target.Number),
		Steps:   []Step{rollBack(r.Owner, current.HelmRevision, target.Number)},
		Driven:  true, reason: maskedReason(request),
	}
	for _, v := range r.Members {
		if target.Template(v.Ref) != nil {
			p.Members = append(p.Members, v.Ref)
			p.followRollback(request, v, release, target, now)
		}
	}
	p.warnOfRollback(r, current, target)
	return p
}

func (p *Plan) warnOfRollback(r *model.Release, current, target *helm.Revision) {
	if current.Status.Pending() && r.ToolState != model.Stuck {
		p.doom("Helm may still be at work on revision %d, and a rollback would race it. "+
			"Go ahead only if you know that it was killed", current.Number)
	}
	blamed := func(v *model.Verdict) bool { return isFailing(v) && !v.Blame.IsExternal() }
	blameless := slices.ContainsFunc(r.Members, isFailing) && !slices.ContainsFunc(r.Members, blamed)
	if blameless && current.Status.Succeeded() {
		p.doom("going back will not help: the release is not to blame")
	}
	if !target.Status.Succeeded() {
		p.warn("Helm's revision %d is %s", target.Number, target.Status)
	}
	if hooks := target.RollbackHooks(); len(hooks) > 0 {
		p.warn("Helm runs these hooks: %s", text.List(hooks, 6))
	} else {
		p.reassure("the chart has no hooks for a rollback")
	}
	if hooks := current.UpgradeHooks(); len(hooks) > 0 {
		p.warn("what these hooks did at the upgrade, such as a migration, is not taken back: %s", text.List(hooks, 6))
	}
}

// followRollback adds what Helm does not do for one workload.
func (p *Plan) followRollback(
	request Request, v *model.Verdict, release *helm.Release, target *helm.Revision, now time.Time,
) {
	current := release.Current()
	if v.Paused {
		p.warn("%s is paused, and replaces no pod until you resume it", v.Ref)
	}
	if v.StableNames || v.Strategy.Type == model.OnDelete {
		p.Then = []model.Action{model.DeletePod}
		p.warnOfBlocker(v)
	}
	hasReadIt := func(pod *model.Pod) bool { return pod.Active() && !pod.Created.Before(current.Created) }
	keepsPods := podspec.SameTemplate(release.Rendered(v.Ref, v.Template), target.Template(v.Ref))
	staleConfig := len(helm.DifferingConfig(current, target, v.Ref)) > 0 &&
		(isFailing(v) || slices.ContainsFunc(v.Pods(), hasReadIt))
	if keepsPods && staleConfig && Disabled(model.Restart, v) == nil {
		p.Steps = append(p.Steps, restartAfterRollback(v, now))
		p.warn("%s is then restarted, since its pods have read the config that goes back", v.Ref)
	}
	p.Steps = append(p.Steps, noteRollback(request, v, release, target))
}

func restartAfterRollback(v *model.Verdict, now time.Time) Step {
	return func(ctx context.Context, cluster Cluster) error {
		if err := restartStep(v, now)(ctx, cluster); err != nil {
			return fmt.Errorf("Helm has rolled back, but %s was not restarted: %w", v.Ref, err)
		}
		return nil
	}
}

// noteRollback leaves the note that an undo of the workload would, so that a later undo does not go forward again.
func noteRollback(request Request, v *model.Verdict, release *helm.Release, target *helm.Revision) Step {
	wanted := target.Template(v.Ref)
	isWanted := func(revision *model.Revision) bool {
		return podspec.SameTemplate(release.Rendered(v.Ref, revision.Template), wanted)
	}
	restored := slices.IndexFunc(v.Old, isWanted)
	changes := restored >= 0 && (v.New == nil || !isWanted(v.New))
	return func(ctx context.Context, cluster Cluster) error {
		// It is read in any case, so that a wait knows which generation to wait for.
		live, err := cluster.Read(ctx, v.Ref)
		if err == nil && changes {
			note := undoNote(request, v, v.Old[restored])
			note.By, note.Time = cluster.Signature(ctx)
			notes := model.WithUndoNote(&live.Metadata, note)
			patch := newPatch(v.Ref, live, func(d *Document) bool {
				return d.Metadata.Annotations[model.UndosAnnotation] == notes
			})
			patch.annotate("/metadata", model.UndosAnnotation, notes)
			err = cluster.Patch(ctx, patch)
		}
		if err != nil {
			return fmt.Errorf("Helm has rolled back, but that was not noted on %s: %w", v.Ref, err)
		}
		return nil
	}
}

// helmChanges shows pod templates field by field. Of any other object it names only the keys, never a value.
func helmChanges(current, target *helm.Revision) (changes []model.Difference) {
	label := func(revision *helm.Revision) string { return fmt.Sprint("as in revision ", revision.Number) }
	for _, ref := range helm.Differing(current, target) {
		change := model.Difference{Container: ref.String(), From: label(current), To: label(target)}
		fields := podspec.Diff(current.Template(ref), target.Template(ref), podspec.Masked)
		for _, field := range fields {
			field.Container = text.Join("  ", ref.String(), field.Container)
			changes = append(changes, field)
		}
		switch {
		case current.Objects[ref] == nil:
			change.From, change.To = "", "created again"
		case target.Objects[ref] == nil:
			change.From, change.To = "exists", "deleted"
		case len(fields) == 0:
			change.Field = text.List(helm.DifferingKeys(current, target, ref), 4)
		case helm.DiffersBeyondTemplate(current, target, ref):
			change.Field = "other settings"
		default:
			continue
		}
		changes = append(changes, change)
	}
	return changes
}
