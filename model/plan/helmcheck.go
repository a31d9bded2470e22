package plan

import (
	"context"
	"fmt"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/rollback"
	"github.com/rolltop/rolltop/model/text"
)

// checkHelm says how an undo of one workload stands to the history of its Helm release.
func (p *Plan) checkHelm(ctx context.Context, cluster Cluster) model.Check {
	owner := p.From.Owner()
	caution := func(format string, arguments ...any) model.Check {
		words := fmt.Sprintf("%s will not know of this undo", owner) + fmt.Sprintf(format, arguments...)
		return model.Check{Grade: model.Caution, Text: words}
	}
	record, err := cluster.HelmRelease(ctx, owner)
	if err != nil {
		return caution(", and its history could not be read (%s)", err)
	}
	match, current := record.Matching(p.From.Ref, p.Target.Template), record.Current()
	switch {
	case match == nil:
		return caution(", and keeps no revision that matches %s", p.Target.Label())
	case match == current:
		return model.Check{Grade: model.Passed, Text: fmt.Sprintf("%s does not contradict this undo", owner)}
	case current.RolledBackTo() > 0 && record.Abandoned(match):
		return p.weighed(advice.RolledBackFrom(p.Target, match)).Check()
	}
	whole := text.Command("rolltop", "undo", "release/"+owner.Name, "-n", p.From.Namespace, fmt.Sprint("--to-revision=", match.Number))
	fields := leftovers(record, p)
	if fields == "" {
		return caution(". To take the whole release back: %s", whole)
	}
	d := advice.Deploy{Release: &model.Release{Owner: owner}, Record: record}
	if version, err := helmVersion(cluster, d); err == nil && !current.Status.Pending() && len(match.RollbackHooks()) == 0 {
		if r, err := newRollback(ctx, cluster, d, match, version); err == nil && r.forecast.OnlyChangesTemplateOf(p.From.Ref) {
			p.promised.Store(r)
			return model.Check{Grade: model.Passed, Promises: true, Text: fmt.Sprintf(
				"so that Helm's next upgrade does not leave behind %s, rolltop then runs: %s. That changes nothing else",
				fields, r.command())}
		}
	}
	return caution(", so its next upgrade would leave behind %s. To prevent that, take the whole release back: %s", fields, whole)
}

// leftovers names the fields that a plan restores, and that Helm's next upgrade would then not remove.
func leftovers(record *helm.Release, p *Plan) string {
	match := record.Matching(p.From.Ref, p.Target.Template)
	if match == nil {
		return ""
	}
	var fields []string
	for _, change := range record.Leftovers(p.From.Ref, match) {
		fields = append(fields, change.Field)
	}
	return text.List(fields, 3)
}

// tellHelm is the rollback that checkHelm has told the user of. It follows the undo, and must change nothing more.
func (p *Plan) tellHelm(ctx context.Context, cluster Cluster) error {
	changesNothingElse := func(forecast *rollback.Forecast) bool { return forecast.OnlyChangesTemplateOf(p.From.Ref) }
	if err := p.promised.Load().run(changesNothingElse)(ctx, cluster); err != nil {
		return fmt.Errorf("the undo is made, but Helm was not told: %w", err)
	}
	return nil
}
