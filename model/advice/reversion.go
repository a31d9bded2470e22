package advice

import (
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers"
)

// settledAfter is when a complete rollout is no longer worth a request for its owner's settings.
const settledAfter = 24 * time.Hour

// reversion says whether a GitOps tool will put back what is changed in the cluster.
func (w workload) reversion(ask Ask) model.Reversion {
	tool, ok := deployers.Of(w.Owner())
	if !ok {
		return model.Reversion{}
	}
	if isSettled := w.State == model.Complete && w.now.Sub(w.Began()) > settledAfter; !isSettled {
		return tool.Reversion(w.Rollout, deployers.Finder(ask))
	}
	reversion := tool.Reversion(w.Rollout, func(...model.Ref) model.Object { return nil })
	if reversion.Likelihood == model.May {
		reversion.Because = "that depends on its settings"
	}
	return reversion
}
