package history

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers"
	"github.com/rolltop/rolltop/model/timeline"
)

// deliveryOf is zero unless Argo CD or Flux deploys the workload.
func (l *Log) deliveryOf(v *model.Verdict, in Input) model.Delivery {
	if l.deliveries == nil {
		l.deliveries = map[model.Owner]*model.Delivery{}
		for _, each := range in.Verdicts {
			if owner := each.Owner(); owner.DeploysFromGit() {
				l.deliveries[owner] = nil
			}
		}
	}
	owner := v.Owner()
	if !owner.DeploysFromGit() {
		return model.Delivery{}
	}
	if l.deliveries[owner] == nil {
		find := deployers.Finder(len(l.deliveries), func(need model.Need) model.Answer { return l.ask(in, need) })
		l.deliveries[owner] = new(deployers.DeliveryOf(v.Rollout, find))
	}
	return *l.deliveries[owner]
}

// addCommits gives each deploy by Argo CD or Flux the commit that was being deployed just then.
func (l *Log) addCommits(in Input) {
	for i, e := range l.Entries {
		if e.OfTemplate() && e.Exact && (e.Manager == "" || timeline.IsGitOpsManager(e.Manager)) {
			l.Entries[i].Commit = timeline.CommitAt(l.deliveryOf(e.Verdict, in), e.Time.Add(-e.Verdict.ClockShift))
		}
	}
}
