package cli

import (
	"context"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
)

// mayNotMend reports whether the user is kept from changing the rollouts that fail. It only words a report, so it
// asks about few and does not wait long.
func (c *cluster) mayNotMend(ctx context.Context, verdicts []*model.Verdict) bool {
	const mostAsked, patience = 3, time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	mayBeAllowed := func(v *model.Verdict) bool {
		return c.client.MayPatch(ctx, model.NeedPermission(v)).Status != model.Forbidden
	}
	failing := lists.Filter(verdicts, func(v *model.Verdict) bool { return v.State.Failing() })
	return c.isReadOnly() || len(failing) > 0 && !slices.ContainsFunc(failing[:min(len(failing), mostAsked)], mayBeAllowed)
}
