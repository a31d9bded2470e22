package gate

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/problem"
	"github.com/rolltop/rolltop/store"
)

// unread says what keeps a cluster that looks well from passing, since it could not be read, or returns nil. A right
// that the user lacks counts only where the wait depends on it.
func unread(s *store.Snapshot, options Options) error {
	for _, v := range s.Verdicts {
		for _, ground := range v.Grounds {
			switch isLogs := ground.Aspect == model.LogsAspect; {
			case isLogs && ground.Unread != "" && options.SettleFromNow && options.Settle > 0 && !options.followsAction:
				return problem.New("--settle could not check the logs of %s: %s", v.Ref, ground.Detail).
					Next("To go by the pods alone, pass --no-logs")
			case !isLogs && ground.Unread == model.Failed:
				return problem.New("the %s of %s were not checked: %s", ground.Aspect, v.Ref, ground.Detail).Next("Try again")
			}
		}
	}
	for _, r := range s.Releases {
		if r.Delivery.Read == model.Failed && len(s.Scope.Releases) > 0 && !options.followsAction {
			return problem.New("whether %s has deployed %s is unseen, as the request for that failed", r.Tool.Maker(), r.Target()).Next("Try again")
		}
		if r.HelmRead == model.Forbidden && !r.Delivery.Seen() && len(s.Scope.Releases) > 0 && options.Until == Finished && !options.followsAction {
			return problem.New("whether Helm has finished deploying %s is unseen, as you may not list Secrets", r.Target()).
				Next("Ask for that right, or wait for the workloads with -l or -f")
		}
	}
	return nil
}

// unverified says why Strict fails a cluster, or returns nil. Rollouts that the deploy left alone count only if it
// left all alone.
func unverified(c Cluster) error {
	for _, v := range c.Snapshot.Verdicts {
		isLeftOut := slices.Contains(c.Untouched, v.Ref) && len(c.Untouched) < len(c.Snapshot.Verdicts)
		if v.Health == model.Verified || isLeftOut {
			continue
		}
		why := ""
		if i := slices.IndexFunc(v.Grounds, func(g model.Ground) bool { return g.Health == v.Health }); i >= 0 {
			why = fmt.Sprintf(" (%s: %s)", v.Grounds[i].Aspect, v.Grounds[i].Detail)
		}
		return fmt.Errorf("%s is %s%s, which --strict does not pass", v.Ref, v.Health, why)
	}
	return nil
}
