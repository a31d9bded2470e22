package plan

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/rollback"
	"github.com/rolltop/rolltop/model/text"
)

// lockLife is how long a lock holds if Helm has begun no revision, as when its rolltop was killed just after taking it.
const lockLife = time.Minute

func (r *helmRollback) arguments() []string {
	// By default a rollback prunes the history to ten revisions. The next deploy prunes it as its owner wants.
	arguments := []string{"rollback", r.Record.Name, fmt.Sprint(r.target.Number), "-n", r.Record.Namespace, "--history-max", "0"}
	if r.forecast.Conflicts {
		arguments = append(arguments, "--force-conflicts")
	}
	return arguments
}

func (r *helmRollback) command() string {
	return text.Command(append([]string{"helm"}, r.arguments()...)...)
}

// rehearse tries the writes that the forecast has not: the lock, and the Secret of Helm's next revision.
func (r *helmRollback) rehearse(ctx context.Context, cluster Cluster) error {
	secret, err := cluster.Read(ctx, helmSecret(r.Record.Owner, r.Record.Current().HelmRevision))
	if err != nil {
		return err
	}
	if err := markSecret(ctx, cluster, secret, helm.LockAnnotation, r.Now.Format(time.RFC3339)); err != nil {
		return err
	}
	return rollback.TryRecord(ctx, cluster, r.Record)
}

// run runs helm rollback, if its history is as it was shown and asShown accepts a fresh forecast. Where another
// responder has begun the same rollback, it waits for that one instead.
func (r *helmRollback) run(asShown func(*rollback.Forecast) bool) Step {
	shown := r.Record.Current().HelmRevision
	return func(ctx context.Context, cluster Cluster) error {
		for {
			history, err := cluster.HelmHistory(ctx, r.Record.Owner)
			switch {
			case err != nil:
				return err
			case history[0].Number == shown.Number+1:
				return awaitRollback(r.Record.Owner, shown.Number+1, r.target.Number)(ctx, cluster)
			case history[0].Number != shown.Number || history[0].Status != shown.Status:
				return ErrOutdated
			}
			err = r.runUnderLock(ctx, cluster, asShown)
			if !errors.Is(err, errLocked) {
				return err
			}
			if err := cluster.Wait(ctx); err != nil {
				return err
			}
		}
	}
}

var errLocked = errors.New("another rolltop is about to roll it back")

// runUnderLock marks the newest revision's Secret first. Helm itself takes no lock for a rollback, so two at once
// would add two revisions. The mark goes when Helm next writes that Secret.
func (r *helmRollback) runUnderLock(ctx context.Context, cluster Cluster, asShown func(*rollback.Forecast) bool) error {
	shown := r.Record.Current().HelmRevision
	secret, err := cluster.Read(ctx, helmSecret(r.Record.Owner, shown))
	if err != nil {
		return err
	}
	_, now := cluster.Signature(ctx)
	if taken, err := time.Parse(time.RFC3339, secret.Metadata.Annotations[helm.LockAnnotation]); err == nil && now.Sub(taken) < lockLife {
		return errLocked
	}
	forecast, err := rollback.Of(ctx, cluster, r.Record, r.target, r.helmVersion)
	if err != nil {
		return err
	}
	if history, err := cluster.HelmHistory(ctx, r.Record.Owner); err != nil || history[0].Number != shown.Number {
		return errLocked // so the history is looked at again
	}
	if !asShown(forecast) {
		return ErrOutdated
	}
	_, now = cluster.Signature(ctx)
	if err := markSecret(ctx, cluster, secret, helm.LockAnnotation, now.Format(time.RFC3339)); errors.Is(err, ErrOutdated) {
		return errLocked
	} else if err != nil {
		return err
	}
	if err := cluster.Helm(ctx, r.arguments()...); err != nil {
		return r.afterFailure(ctx, cluster, err)
	}
	return nil
}

// afterFailure says how Helm has left the release, and clears the way for another try.
func (r *helmRollback) afterFailure(ctx context.Context, cluster Cluster, failure error) error {
	history, err := cluster.HelmHistory(ctx, r.Record.Owner)
	if err != nil {
		return failure
	}
	newest, shown := history[0], r.Record.Current().Number
	key, value := helm.LockAnnotation, ""
	if newest.Number == shown+1 && newest.Status == model.HelmRollingBack {
		key, value = helm.EndedAnnotation, "true"
		failure = fmt.Errorf("%w. That leaves the release locked as %s, so each upgrade fails until a rollback succeeds",
			failure, newest.Status)
	}
	if secret, err := cluster.Read(ctx, helmSecret(r.Record.Owner, newest)); err == nil && newest.Number <= shown+1 {
		_ = markSecret(ctx, cluster, secret, key, value) // failing that, the next try waits, or asks for --force
	}
	return failure
}

func helmSecret(release model.Owner, revision model.HelmRevision) model.Ref {
	return model.Ref{Kind: model.Secret, Namespace: release.Namespace, Name: revision.Secret}
}

// markSecret sets an annotation of one of Helm's Secrets, or removes it, if nothing has written the Secret since.
func markSecret(ctx context.Context, cluster Cluster, secret *Document, key, value string) error {
	ref := model.Ref{Kind: model.Secret, Namespace: secret.Metadata.Namespace, Name: secret.Metadata.Name}
	patch := NewPatch(ref, secret, func(d *Document) bool { return d.Metadata.Annotations[key] == value }, "/metadata/resourceVersion")
	patch.Bookkeeping = true
	patch.changeAnnotation(key, value)
	return cluster.Patch(ctx, patch)
}

// awaitRollback waits for a revision that someone else has begun, which must be a rollback to the target.
func awaitRollback(release model.Owner, number, target int) Step {
	return func(ctx context.Context, cluster Cluster) error {
		record, err := cluster.HelmRelease(ctx, release)
		if err != nil {
			return err
		}
		newest := record.Current().HelmRevision
		if newest.Number != number || record.Current().RolledBackTo() != target {
			return ErrOutdated
		}
		for newest.Number == number && newest.Status.Pending() && !newest.Ended {
			if err := cluster.Wait(ctx); err != nil {
				return fmt.Errorf("another rollback is still pending: %w", err)
			}
			history, err := cluster.HelmHistory(ctx, release)
			if err != nil {
				return err
			}
			newest = history[0]
		}
		if newest.Number != number || newest.Status != model.HelmDeployed {
			return ErrOutdated
		}
		return nil
	}
}
