package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/text"
)

// A TakeBack asks for the undo of a failed deploy that no person confirms.
type TakeBack struct {
	Release *model.Release
	Awaited *advice.Awaited
	Reason  string
	Hold    HoldChoice
}

// Plan returns the most complete way back against which nothing speaks: through Helm, or else the pod templates
// alone. Its error says why there is none. The batch's checks have yet to be asked, and passed to Proven.
func (t TakeBack) Plan(ctx context.Context, cluster Cluster, now time.Time) (*Batch, error) {
	d, _ := readDeploy(ctx, cluster, t.Release, now) // without Helm's record, only templates can go back
	if err := t.Awaited.Is(d); err != nil {
		return nil, err
	}
	request := Request{Action: model.Undo, Reason: t.Reason, Hold: t.Hold}
	whole, whyNotWhole := t.throughHelm(ctx, cluster, request, d)
	if whole != nil {
		return whole, nil
	}
	if d.Record != nil && d.Record.Current().Status.Pending() {
		return nil, fmt.Errorf("Helm may still be at work on revision %d, and an undo would race it", d.Record.Current().Number)
	}
	b, err := t.templates(request, d)
	switch {
	case err != nil && whyNotWhole != nil && endsAlike(err, whyNotWhole):
		return nil, whyNotWhole
	case err != nil && whyNotWhole != nil:
		return nil, fmt.Errorf("%w. As for the pod templates alone, %w", whyNotWhole, err)
	case err != nil:
		return nil, err
	case whyNotWhole != nil:
		b.besideHelm(d, whyNotWhole.Error())
	}
	return b, nil
}

// endsAlike reports whether two refusals give the same reason, after what each is about.
func endsAlike(a, b error) bool {
	_, reason, _ := strings.Cut(a.Error(), ": ")
	return reason != "" && strings.HasSuffix(b.Error(), reason)
}

// throughHelm returns neither a batch nor a reason for a release that is not Helm's.
func (t TakeBack) throughHelm(ctx context.Context, cluster Cluster, request Request, d advice.Deploy) (*Batch, error) {
	if d.Tool != model.Helm {
		return nil, nil
	}
	version, err := helmVersion(cluster, d)
	switch {
	case err != nil:
		return nil, err
	case len(d.Record.Revisions) == 1:
		return nil, errors.New("this is Helm's first revision")
	}
	r, err := newRollback(ctx, cluster, d, d.Previous(), version)
	if err != nil {
		return nil, err
	}
	p := r.plan(request, "the one before this deploy")
	objections := append(p.Objections(nil), d.UnattendedRollback(r.forecast, r.restarted())...)
	if o := objections.AtLeast(model.Risk); o != nil {
		return nil, fmt.Errorf("a rollback to Helm's revision %d needs a person: %s", r.target.Number, clause(o.Evidence))
	}
	if len(r.forecast.Effects) == 0 {
		return nil, errors.New("Helm changed nothing in the cluster")
	}
	b := newReleaseBatch(request, d.Release)
	b.Plans = []*Plan{p}
	return b, nil
}

// templates plans the undo of each workload that the deploy changed and that is safe to take back. It fails unless
// that should mend one which fails.
func (t TakeBack) templates(request Request, d advice.Deploy) (*Batch, error) {
	b := newReleaseBatch(request, d.Release)
	helps := !slices.ContainsFunc(d.Members, isFailing) && d.Tool != model.Helm
	var reasons []string
	for _, v := range d.Members {
		p, err := t.template(request, d, v)
		why := fmt.Sprint(err)
		if err == nil {
			objections := p.Objections(nil)
			if grave := objections.AtLeast(model.Grave); grave != nil {
				return nil, fmt.Errorf("%s: %s", v.Ref, clause(grave.Evidence))
			}
			// One that fails through another still goes back with the deploy, but that mends nothing.
			elsewhere := objections.OfKind(model.NotTheCause)
			objections = slices.DeleteFunc(slices.Clone(objections), func(o model.Objection) bool { return o.Kind == model.NotTheCause })
			if o := cmp.Or(objections.AtLeast(model.Risk), elsewhere); o != nil {
				why = clause(o.Evidence)
			}
			if objections.AtLeast(model.Risk) == nil {
				b.include(p)
				helps = helps || isFailing(v) && elsewhere == nil
			} else {
				b.leave(v, why)
			}
		} else {
			b.leave(v, why)
		}
		if isFailing(v) {
			reasons = append(reasons, fmt.Sprintf("%s: %s", v.Ref, why))
		}
	}
	if !helps || len(b.Plans) == 0 {
		return nil, errors.New(cmp.Or(text.Join("; ", reasons[:min(len(reasons), 3)]...), "no workload fails"))
	}
	return b, nil
}

// template plans one workload's undo, with the objections that only an unattended one has.
func (t TakeBack) template(request Request, d advice.Deploy, v *model.Verdict) (*Plan, error) {
	switch {
	case !slices.Contains(d.Changed, v):
		return nil, errNotChanged
	case d.ChangedByHand(v):
		return nil, errChangedByHand(v)
	case d.Tool == model.Selection && d.Name != "" && !isFailing(v):
		return nil, errors.New("it works, and labels do not show that this deploy is what changed it")
	}
	p, err := For(request, v, d.Now)
	if err == nil && p.Target != nil {
		p.Object(d.Unattended(v, p.Target)...)
	}
	return p, err
}

// Proven says what the cluster's answers hold against an undo that no person confirms, or returns nil.
func Proven(answers [][]model.Check) error {
	for _, check := range slices.Concat(answers...) {
		if check.Grade == model.Fails || check.Objection.Gravity >= model.Risk {
			return errors.New(clause(check.Text))
		}
	}
	return nil
}

// clause fits sentences into another, after a colon.
func clause(sentences string) string { return strings.TrimSuffix(sentences, ".") }
