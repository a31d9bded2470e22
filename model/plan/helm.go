package plan

import (
	"context"
	"fmt"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
)

func rollbackArguments(release model.Owner, number int) []string {
	return []string{"rollback", release.Name, fmt.Sprint(number), "-n", release.Namespace}
}

func rollbackCommand(release model.Owner, number int) string {
	return text.Command(append([]string{"helm"}, rollbackArguments(release, number)...)...)
}

// rollBack runs helm rollback, unless Helm has begun anything since the plan was shown.
func rollBack(release model.Owner, shown model.HelmRevision, number int) Step {
	return func(ctx context.Context, cluster Cluster) error {
		history, err := cluster.HelmHistory(ctx, release)
		if err != nil {
			return err
		}
		if history[0].Number != shown.Number || history[0].Status != shown.Status {
			return ErrOutdated
		}
		return cluster.Helm(ctx, rollbackArguments(release, number)...)
	}
}

func unknownHelmRevision(release model.Owner, err error) string {
	history := text.Command("helm", "history", release.Name, "-n", release.Namespace)
	return fmt.Sprintf("which of its revisions matches could not be read (%s). See: %s", err, history)
}

// HelmCheck says how an undo of one workload stands to the history of its Helm release.
func (p *Plan) HelmCheck(ctx context.Context, cluster Cluster) model.Check {
	owner := p.From.Owner()
	caution := func(format string, arguments ...any) model.Check {
		words := fmt.Sprintf("%s will not know of this undo", owner) + fmt.Sprintf(format, arguments...)
		return model.Check{Grade: model.Caution, Text: words}
	}
	release, err := cluster.HelmRelease(ctx, owner)
	if err != nil {
		return caution(", and %s", unknownHelmRevision(owner, err))
	}
	match := release.Matching(p.From.Ref, p.Target.Template)
	switch match {
	case nil:
		return caution(", and keeps no revision that matches %s", p.Target.Label())
	case release.Current():
		return model.Check{Grade: model.Passed, Text: fmt.Sprintf("%s does not contradict this undo", owner)}
	}
	rollback := rollbackCommand(owner, match.Number)
	leftovers := fieldsOf(release.Leftovers(p.From.Ref, match))
	switch {
	case leftovers == "":
		return caution(". Its revision %d matches; to take the whole release back: %s", match.Number, rollback)
	case cluster.HelmUsable() == nil && changesNothingElse(ctx, cluster, release.Current(), match, p.From.Ref):
		return model.Check{
			Grade:        model.Passed,
			HelmRollback: &model.HelmRollback{From: release.Current().HelmRevision, To: match.Number},
			Text: fmt.Sprintf("so that Helm's next upgrade does not leave behind %s, rolltop then runs: %s. "+
				"That revision differs in nothing else", leftovers, rollback),
		}
	}
	return caution(", so its next upgrade would leave behind %s. Its revision %d matches; to prevent that: %s",
		leftovers, match.Number, rollback)
}

// changesNothingElse reports whether a rollback would do no more than the undo of one workload does.
func changesNothingElse(ctx context.Context, cluster Cluster, current, to *helm.Revision, workload model.Ref) bool {
	if current.Status.Pending() || len(to.RollbackHooks()) > 0 || !helm.OnlyTemplateDiffers(current, to, workload) {
		return false
	}
	// Helm would also revert what has been changed by hand, such as replicas that were raised for the incident.
	for ref := range to.Objects {
		if kinds.Of(ref.Kind).Resource == "" {
			continue
		}
		live, err := cluster.Read(ctx, ref)
		if err != nil {
			return false
		}
		for _, entry := range live.Metadata.ManagedFields {
			byHand := !strings.HasPrefix(entry.Manager, "helm") && entry.Manager != model.FieldManager
			if byHand && entry.Subresource != "status" {
				return false
			}
		}
	}
	return true
}

// Promised returns the steps that the checks told the user of. One that had not answered in time adds none.
func (p *Plan) Promised(checks []model.Check) (steps []Step) {
	for _, check := range checks {
		if rollback := check.HelmRollback; rollback != nil {
			steps = append(steps, func(ctx context.Context, cluster Cluster) error {
				if err := rollBack(p.From.Owner(), rollback.From, rollback.To)(ctx, cluster); err != nil {
					return fmt.Errorf("the undo is made, but Helm was not told: %w", err)
				}
				return nil
			})
		}
	}
	return steps
}

func fieldsOf(changes []model.Difference) string {
	var fields []string
	for _, change := range changes {
		fields = append(fields, change.Field)
	}
	return text.List(fields, 3)
}
