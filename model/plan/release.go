package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
)

// ForRelease plans a request for a release. It reads from the cluster only for an undo of what Helm deployed.
func ForRelease(
	ctx context.Context, cluster Cluster, request Request, r *model.Release, now time.Time,
) (*Batch, error) {
	b := newReleaseBatch(request, r)
	if request.Action != model.Undo || r.Tool != model.Helm {
		return b, b.addMembers(request, advice.Deploy{Release: r, Now: now})
	}
	d, err := readDeploy(ctx, cluster, r, now)
	if err != nil {
		return b, b.undoTemplates(request, d, fmt.Sprintf("its history cannot be read (%s)", err))
	}
	return b, b.undoHelmRelease(ctx, cluster, request, d)
}

func newReleaseBatch(request Request, r *model.Release) *Batch {
	if r.Tool == model.Selection {
		return &Batch{
			Action: request.Action, Subject: text.Count(len(r.Members), "selected workload"), Name: r.Members[0].Namespace,
		}
	}
	return &Batch{Action: request.Action, Subject: r.Target(), Name: r.Name}
}

// readDeploy adds Helm's record, if Helm deployed any of the members. On an error the deploy has none.
func readDeploy(ctx context.Context, cluster Cluster, r *model.Release, now time.Time) (d advice.Deploy, err error) {
	d = advice.Deploy{Release: r, Now: now}
	owner := r.Helm
	for _, v := range r.Members {
		if v.Owner().Tool == model.Helm {
			owner = cmp.Or(owner, v.Owner())
		}
	}
	if owner.Exists() {
		d.Record, err = cluster.HelmRelease(ctx, owner)
	}
	return d, err
}

var errNotChanged = errors.New("the latest deploy did not change it")

func errChangedByHand(v *model.Verdict) error {
	return errors.New(text.Join(" by ", "it was changed apart from the deploy", timeline.Latest(v.Rollout).Program()))
}

// addMembers leaves alone those for which the request is not possible. It fails if that leaves nothing to do.
func (b *Batch) addMembers(request Request, d advice.Deploy) error {
	if request.Revision != 0 {
		return errRevisionOfSeveral
	}
	var concerned []*model.Verdict
	var impossible error
	for _, v := range d.Members {
		switch isUndo := request.Action == model.Undo; {
		// One that is stuck never finished an earlier deploy, and so is as much in need of going back.
		case isUndo && !slices.Contains(d.Changed, v) && v.State != model.Stuck:
			b.leave(v, errNotChanged.Error())
		case isUndo && !isFailing(v) && d.ChangedByHand(v): // that may be a hotfix
			b.leave(v, errChangedByHand(v).Error())
		default:
			concerned = append(concerned, v)
			if err := b.add(request, v, d.Now); err != nil {
				b.leave(v, err.Error())
				impossible = cmp.Or(impossible, fmt.Errorf("%s: %w", v.Ref, err))
			}
		}
	}
	b.Narrowable = someFail(concerned)
	switch {
	case len(b.Plans) > 0:
		return nil
	case len(concerned) == 0:
		return errors.New("the latest deploy changed no workload, so there is none to undo")
	}
	return impossible
}
