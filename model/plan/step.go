package plan

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/rollback"
)

var (
	// ErrOutdated says that the cluster no longer matches what was shown.
	ErrOutdated = errors.New("it changed after the plan was shown")
	// ErrAlreadyDone says that the workload is as the action would leave it. That is no failure.
	ErrAlreadyDone = errors.New("someone else has just done it")
)

// AlreadyDone is ErrAlreadyDone in other words.
type AlreadyDone string

func (words AlreadyDone) Error() string { return string(words) }

// Is implements errors.Is.
func (AlreadyDone) Is(target error) bool { return target == ErrAlreadyDone }

// A Step is one part of a plan. It builds its writes from objects that it reads just then, never from the store's
// trimmed copies, and guards each against a change in between.
type Step func(context.Context, Cluster) error

// retried takes a step again when its guard trips. It is for one that is safe to build and send again.
func retried(step Step) Step {
	const tries = 10
	return func(ctx context.Context, cluster Cluster) (err error) {
		for range tries {
			if err = step(ctx, cluster); !errors.Is(err, ErrOutdated) {
				break
			}
		}
		return err
	}
}

// A Cluster is what a step may do. Each write is sent once. If an object is gone, or a guard does not hold, the
// error is ErrOutdated. Reads may be made by several goroutines at once.
type Cluster interface {
	rollback.Cluster

	Read(context.Context, model.Ref) (*Document, error)
	// FirstRead returns an object as Read first gave it to any step of the plan.
	FirstRead(model.Ref) *Document
	// Signature gives the API server's name for the user, which is empty if it does not tell, and its time.
	Signature(context.Context) (user string, now time.Time)
	Patch(context.Context, *Patch) error
	Delete(context.Context, model.Ref, types.UID) error
	// Wait lets a moment pass. It fails once nothing has been written for minutes.
	Wait(context.Context) error

	// HelmHistory reads only metadata. HelmRelease reads what the revisions deploy too.
	HelmHistory(context.Context, model.Owner) ([]model.HelmRevision, error)
	HelmRelease(context.Context, model.Owner) (*helm.Release, error)
	// HelmVersion returns the major version of the user's helm, or says why that cannot be run.
	HelmVersion() (int, error)
	// Helm runs it to its end, whatever becomes of the context or of rolltop.
	Helm(ctx context.Context, arguments ...string) error
}

// ReadShown reads a workload, which must still be the one that was shown. Scaling and status do not count.
func ReadShown(ctx context.Context, cluster Cluster, shown *model.Rollout) (*Document, error) {
	live, err := cluster.Read(ctx, shown.Ref)
	if err != nil {
		return nil, err
	}
	if !live.matches(shown) {
		return nil, ErrOutdated
	}
	return live, nil
}
