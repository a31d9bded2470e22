package live

import (
	"context"
	"errors"
	"slices"

	"github.com/rolltop/rolltop/kube/write"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/store"
)

// Permits refuses every plan if the client is read-only.
func (s *Session) Permits(*plan.Plan) error {
	if s.client.ReadOnly() {
		return errors.New("read-only mode: actions are turned off")
	}
	return nil
}

// Checks returns the questions to ask the cluster before a plan is confirmed. They can run side by side.
func (s *Session) Checks(p *plan.Plan) []plan.Inquiry {
	return p.Inquiries(func() plan.Cluster { return write.DryRun(s.client) })
}

// PlanRelease plans a request for a release. For one of Helm's it asks the cluster, which takes a moment.
func (s *Session) PlanRelease(ctx context.Context, request plan.Request, r *model.Release) (*plan.Batch, error) {
	if r.Partial {
		var err error
		if r, err = s.wholeOf(ctx, r); err != nil {
			return nil, err
		}
	}
	return plan.ForRelease(ctx, write.DryRun(s.client), request, r, s.client.Now())
}

// PlanTakeBack plans the undo of a failed deploy that no person confirms.
func (s *Session) PlanTakeBack(ctx context.Context, request plan.TakeBack) (*plan.Batch, error) {
	return request.Plan(ctx, write.DryRun(s.client), s.client.Now())
}

// wholeOf reads the rest of a release. The members that are being watched keep their verdicts, since those hold what
// this session has seen happen.
func (s *Session) wholeOf(ctx context.Context, part *model.Release) (*model.Release, error) {
	owner, known := part.Owner, part.Members
	ctx, cancel := context.WithTimeout(ctx, s.client.Timeout())
	defer cancel()
	whole := Start(ctx, s.client, Options{
		Scope: store.Scope{Namespace: known[0].Namespace, Releases: []string{owner.Name}},
		Focus: store.Focus{Everything: true}, NoLogs: true, NoScrape: true, Crashed: s.options.Crashed,
	})
	for {
		select {
		case <-ctx.Done():
			return nil, errors.New("the rest of the release could not be read")
		case snapshot := <-whole.Snapshots():
			i := slices.IndexFunc(snapshot.Releases, func(r *model.Release) bool { return r.Owner == owner })
			if snapshot.Listed && snapshot.Final() && i >= 0 {
				return snapshot.Releases[i].With(known), nil
			}
		}
	}
}
