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
	"github.com/rolltop/rolltop/model/rollback"
	"github.com/rolltop/rolltop/model/text"
)

// helmTimeout is how long Helm waits for a hook by default. A rollback that is older may have been killed.
const helmTimeout = 5 * time.Minute

// undoHelmRelease goes back through Helm if it can, and otherwise undoes the workloads' templates.
func (b *Batch) undoHelmRelease(ctx context.Context, cluster Cluster, request Request, d advice.Deploy) error {
	current := d.Record.Current()
	failsByHand := func(v *model.Verdict) bool { return isFailing(v) && d.ChangedByHand(v) }
	if i := slices.IndexFunc(d.Members, failsByHand); i >= 0 && request.Revision == 0 {
		request.OnlyFailing = true
		return b.undoTemplates(request, d, fmt.Sprintf("it was not Helm that changed %s", d.Members[i].Ref))
	}
	isUnderWay := current.Status == model.HelmRollingBack && !current.Ended && d.Now.Sub(current.Created) < helmTimeout
	if current.RolledBackTo() > 0 && (current.Finished() || isUnderWay) && request.Revision == 0 {
		return b.completeRollback(d)
	}
	target, why, err := chooseHelmRevision(request, d)
	if errors.Is(err, errNoSoundRevision) && b.undoTemplates(request, d, err.Error()) == nil && len(b.Plans) > 0 &&
		b.Blocker(make([][]model.Check, len(b.Plans))) == "" {
		return nil
	}
	*b = *newReleaseBatch(request, d.Release)
	if target == nil {
		return err
	}
	version, err := helmVersion(cluster, d)
	switch {
	case request.OnlyFailing:
		return b.undoTemplates(request, d, "")
	case err != nil:
		return b.undoTemplates(request, d, err.Error())
	}
	r, err := newRollback(ctx, cluster, d, target, version)
	if err != nil {
		return err
	}
	p := r.plan(request, why)
	b.Plans, b.Narrowable = []*Plan{p}, slices.ContainsFunc(d.Members, isFailing)
	loses := p.Objections(nil).OfKind(model.DataLost, model.CapacityLost, model.EditLost, model.WriteRefused) != nil
	b.NarrowingIsSafe = loses && templatesMend(request, d)
	return nil
}

// templatesMend reports whether an undo of the failing workloads' templates alone should mend them all.
func templatesMend(request Request, d advice.Deploy) bool {
	request.OnlyFailing, request.Revision = true, 0
	narrow := newReleaseBatch(request, d.Release)
	failing := len(slices.DeleteFunc(slices.Clone(d.Members), func(v *model.Verdict) bool { return !isFailing(v) }))
	isDoubtful := func(p *Plan) bool { return p.Objections(nil).AtLeast(model.Doubt) != nil }
	return narrow.addMembers(request, d) == nil && failing > 0 && len(narrow.Plans) == failing &&
		!slices.ContainsFunc(narrow.Plans, isDoubtful)
}

// helmVersion returns the major version of the user's helm, or says why it may not be run for a release.
func helmVersion(cluster Cluster, d advice.Deploy) (int, error) {
	switch {
	case d.Record == nil:
		return 0, errors.New("Helm's history cannot be read")
	case d.Record.Current().ByFlux:
		return 0, errors.New("Flux deploys it, and only Flux can roll it back")
	case d.Record.Current().Namespace != d.Record.Namespace:
		return 0, fmt.Errorf("its objects belong in %s, and helm would put them in %s", d.Record.Current().Namespace, d.Record.Namespace)
	}
	return cluster.HelmVersion()
}

// undoTemplates is for a Helm release that does not go back through Helm. whyNotHelm is empty if that was asked for.
func (b *Batch) undoTemplates(request Request, d advice.Deploy, whyNotHelm string) error {
	if request.Revision != 0 {
		return errors.New(text.Join(": ", fmt.Sprintf("only Helm can go to a revision of %s, and it is not run", d.Owner), whyNotHelm))
	}
	if err := b.addMembers(request, d); err != nil && whyNotHelm != "" {
		return fmt.Errorf("%w.\nHelm is not run for %s: %s", err, d.Owner, whyNotHelm)
	} else if err != nil {
		return err
	}
	b.Narrowable = b.Narrowable || request.OnlyFailing
	b.besideHelm(d, whyNotHelm)
	return nil
}

// besideHelm says once, for all the plans of a batch, that Helm is left out.
func (b *Batch) besideHelm(d advice.Deploy, whyNotHelm string) {
	for _, p := range b.Plans {
		p.asksHelm = false
		if d.Record == nil || p.Target == nil {
			continue
		}
		if fields := leftovers(d.Record, p); fields != "" {
			p.Warn("Helm's next upgrade will leave behind %s, which this restores", fields)
		}
	}
	words := text.Join(": ", fmt.Sprintf("only pod templates go back, and %s will not know", d.Owner), whyNotHelm)
	b.Warnings = append(b.Warnings, model.Check{Grade: model.Caution, Text: words})
}

var errNoSoundRevision = errors.New("Helm keeps no earlier revision that is not known to have failed")

// chooseHelmRevision returns the previous revision along with errNoSoundRevision. With any other error it returns none.
func chooseHelmRevision(request Request, d advice.Deploy) (target *helm.Revision, why string, err error) {
	var kept []string
	for _, revision := range d.Record.Revisions[1:] {
		if int64(revision.Number) == request.Revision {
			return revision, "as you chose", nil
		}
		kept = append(kept, fmt.Sprint(revision.Number))
	}
	switch {
	case len(kept) == 0:
		return nil, "", fmt.Errorf("%s has only one revision, so there is nothing to go back to", d.Owner)
	case request.Revision != 0:
		return nil, "", fmt.Errorf("%s has no earlier revision %d: it has %s", d.Owner, request.Revision, text.List(kept, 12))
	}
	target, sound := d.HelmTarget()
	if !sound {
		return target, "the previous one", errNoSoundRevision
	}
	return target, "the last one that is not known to have failed", nil
}

// completeRollback is for a release that Helm has rolled back, or is rolling back. It plans whatever is left to do
// after that, so that an undo which was cut off can simply be run again.
func (b *Batch) completeRollback(d advice.Deploy) error {
	current := d.Record.Current()
	p := &Plan{
		Action: model.Undo, From: &model.Rollout{Ref: d.Ref()}, Driven: true,
		Title: "Finish the rollback of", Summary: fmt.Sprint("finish the rollback to Helm's revision ", current.RolledBackTo()),
		Effect: fmt.Sprintf("Helm has rolled back to revision %d.", current.RolledBackTo()),
	}
	if current.Status.Pending() {
		p.Effect = fmt.Sprintf("Helm began to roll back to revision %d %s ago. This waits for it.",
			current.RolledBackTo(), text.Age(d.Now.Sub(current.Created)))
		p.Steps = []Step{awaitRollback(d.Owner, current.Number, current.RolledBackTo())}
		p.rehearsal = (&helmRollback{Deploy: d}).rehearse
		p.forecast = &rollback.Forecast{}
	}
	for _, v := range d.Members {
		p.Members = append(p.Members, v.Ref)
		if restored := d.Record.Revision(current.RolledBackTo()); restored != nil && runsConfigAfter(d, v, v.New, restored) {
			p.thenRestart(v, current.Created)
		}
	}
	if len(p.Steps) > 0 {
		p.Steps = append(p.Steps, readMembers(p.Members))
		b.Plans = append(b.Plans, p)
		return nil
	}
	b.LeftAlone = []LeftAlone{{d.Ref(), fmt.Sprintf(
		"it was rolled back to Helm's revision %d %s ago; to go further back, pass --to-revision",
		current.RolledBackTo(), text.Age(d.Now.Sub(current.Created)),
	)}}
	for _, v := range d.Members {
		if Disabled(model.DeletePod, v) != nil {
			continue
		}
		if err := b.add(Request{Action: model.DeletePod}, v, d.Now); err != nil {
			return err
		}
	}
	return nil
}
