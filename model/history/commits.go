package history

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers"
	"github.com/rolltop/rolltop/model/timeline"
)

// addCommits gives each release by Argo CD or Flux the commit that was being deployed just then.
func (l *Log) addCommits(in Input) {
	deliveries := map[model.Owner]*model.Delivery{}
	for _, e := range l.Entries {
		if owner := e.Verdict.Owner(); owner.DeploysFromGit() {
			deliveries[owner] = nil
		}
	}
	find := deployers.Finder(len(deliveries), func(need model.Need) model.Answer { return l.ask(in, need) })
	for i, e := range l.Entries {
		owner := e.Verdict.Owner()
		if !owner.DeploysFromGit() || !e.OfTemplate() || !e.Exact || e.Manager != "" && !timeline.IsGitOpsManager(e.Manager) {
			continue
		}
		if deliveries[owner] == nil {
			deliveries[owner] = new(deployers.DeliveryOf(e.Verdict.Rollout, find))
		}
		l.Entries[i].Commit = timeline.CommitAt(*deliveries[owner], e.Time.Add(-e.Verdict.ClockShift))
	}
}
