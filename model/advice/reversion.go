package advice

import (
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers"
)

// settledAfter is when a complete rollout is no longer worth a request for its owner's settings.
const settledAfter = 24 * time.Hour

// OwnersWord says what Argo CD or Flux says of a workload's release, and whether it will put back what is changed in
// the cluster. named says that the workload was asked for by name.
func OwnersWord(v *model.Verdict, named bool, now time.Time, ask Ask) (model.Delivery, model.Reversion) {
	tool, ok := deployers.Of(v.Owner())
	if !ok {
		return model.Delivery{}, model.Reversion{}
	}
	if named || v.State != model.Complete || now.Sub(v.Began()) < settledAfter || v.StandingUndo() != nil {
		find := deployers.Finder(1, ask)
		return deployers.DeliveryOf(v.Rollout, find), tool.Reversion(v.Rollout, find)
	}
	reversion := tool.Reversion(v.Rollout, func(...model.Ref) (model.Object, model.Status) { return nil, model.LeftOut })
	if reversion.Likelihood == model.May {
		reversion.Because = "that depends on its settings"
	}
	return model.Delivery{}, reversion
}
