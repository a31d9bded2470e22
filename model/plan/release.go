package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// ForRelease plans a request for a release. It reads from the cluster only to go back through Helm.
func ForRelease(
	ctx context.Context, cluster Cluster, request Request, r *model.Release, now time.Time,
) (*Batch, error) {
	b := &Batch{Action: request.Action, Subject: r.Target(), Name: r.Name}
	if r.Tool == model.Selection {
		b.Subject, b.Name = text.Count(len(r.Members), "selected workload"), r.Members[0].Namespace
	}
	if request.Action == model.Undo && r.Tool == model.Helm {
		return b, b.undoHelmRelease(ctx, cluster, request, r, now)
	}
	return b, b.addMembers(request, r, now)
}

// addMembers leaves alone those for which the request is not possible. It fails if that leaves nothing to do.
func (b *Batch) addMembers(request Request, r *model.Release, now time.Time) error {
	if request.Revision != 0 {
		return errRevisionOfSeveral
	}
	var concerned []*model.Verdict
	var impossible error
	for _, v := range r.Members {
		// One that is stuck never finished an earlier deploy, and so is as much in need of going back.
		stuck := v.State == model.Stuck && !request.Unattended
		if request.Action == model.Undo && !slices.Contains(r.Changed, v) && !stuck {
			b.leave(v, "the latest deploy did not change it")
			continue
		}
		concerned = append(concerned, v)
		if err := b.add(request, v, now); err != nil {
			b.leave(v, err.Error())
			impossible = cmp.Or(impossible, fmt.Errorf("%s: %w", v.Ref, err))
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
