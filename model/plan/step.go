package plan

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
)

// ErrOutdated says that the cluster no longer matches what was shown.
var ErrOutdated = errors.New("it changed after the plan was shown")

// A Step is one part of a plan. It builds its writes from objects that it reads just then, never from the store's
// trimmed copies, and guards each against a change in between.
type Step func(context.Context, Cluster) error

// A Cluster is what a step may do. Each write is sent once. If an object is gone, or a guard does not hold, the
// error is ErrOutdated.
type Cluster interface {
	Read(context.Context, model.Ref) (*Document, error)
	Patch(context.Context, *Patch) error
	Delete(context.Context, model.Ref, types.UID) error
	// Wait lets a moment pass. It fails once nothing has been written for minutes.
	Wait(context.Context) error
}

// readShown reads a workload, which must still be the one that was shown. Scaling and status do not count.
func readShown(ctx context.Context, cluster Cluster, shown *model.Rollout) (*Document, error) {
	live, err := cluster.Read(ctx, shown.Ref)
	if err != nil {
		return nil, err
	}
	if !live.matches(shown) {
		return nil, ErrOutdated
	}
	return live, nil
}
