package podlogs

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
)

// StillAtWork gives a container that has never been ready more time while its log shows progress.
func StillAtWork(pass *diagnose.Pass) diagnose.Recheck {
	logsRead := 0
	return func(pod *model.Pod, x diagnose.Finding, isConfirmed bool) *diagnose.Finding {
		if isConfirmed || x.WhileAtWork == nil ||
			pass.Age(x.Container.State.Running.StartedAt.Time) > longestCountedWork {
			return nil
		}
		if logsRead < diagnose.MostRechecked {
			logsRead++
			switch log, isAwaited := Recent(pass, pod, x.Container); {
			case ShowsWork(pass, log, x.Container):
			case isAwaited && !pass.WasFailing(): // no alarm is raised, nor one taken back, while the log is being read
				x.Effect = diagnose.Waits
				return &x
			default:
				return nil
			}
		}
		x.Allow(x.WhileAtWork)
		x.Quiet, x.Brief, x.Fix = false, x.Container.String()+" is still at work", ""
		x.Add("Its log shows progress, so it is likely only slow.")
		return &x
	}
}
