package containers

import (
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/podlogs"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/messages"
)

// The kubelet tries a container again 10, 30 and 70 seconds after its first failure, so this allows for a sidecar that
// takes a minute.
var sidecarIsStarting = causeCrash.Variant(100*time.Second,
	"from the pod's start, if it cannot connect while another of the pod's containers may be starting")

// SidecarStarts gives more time to a program that ends because it cannot reach, or reach out through, a container beside it.
func SidecarStarts(pass *diagnose.Pass) diagnose.Recheck {
	return func(pod *model.Pod, x diagnose.Finding, isConfirmed bool) *diagnose.Finding {
		c := x.Container
		if isConfirmed || !x.Properties().EndsByItself || c.Role != model.App || pass.Age(pod.Created) >= sidecarIsStarting.Length {
			return nil
		}
		sidecar := pod.Container(func(other *model.Container) bool {
			return other.Name != c.Name && other.State.Running != nil && other.Restarts == 0
		})
		if sidecar == nil {
			return nil
		}
		log := pass.Ask(model.NeedLog(model.ExitLog, pass.Namespace, pod, c))
		last := logs.Telling(log.Log(), podlogs.LinesOfExited)
		switch {
		case log.Status == model.Pending && !pass.WasFailing(): // no alarm is raised while the log is being read
		case messages.IsConnectionTrouble(last) && (!sidecar.Ready || podlogs.NamesLoopback(last)):
			x.Brief = "cannot connect while " + sidecar.Name + " starts"
			x.Add("It cannot connect, and %s beside it may still be starting.", sidecar)
		default:
			return nil
		}
		x.Since = pod.Created
		x.Allow(sidecarIsStarting)
		return &x
	}
}
