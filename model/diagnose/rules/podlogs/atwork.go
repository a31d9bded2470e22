package podlogs

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/logs"
)

// StillAtWork gives a container that has never been ready more time, unless its log shows a fault. Progress is a reason to
// wait. Silence is no proof either way, and neither is a log that cannot be read.
func StillAtWork(pass *diagnose.Pass) diagnose.Recheck {
	var log model.Answer // the last one that was read stands for those that are not
	logsRead, isAwaited := 0, false
	return func(pod *model.Pod, x diagnose.Finding, isConfirmed bool) *diagnose.Finding {
		if isConfirmed || x.WhileAtWork == nil {
			return nil
		}
		if logsRead++; logsRead <= diagnose.MostRechecked {
			log, isAwaited = Recent(pass, pod, x.Container)
		}
		switch {
		case ShowsWork(pass, log, x.Container):
			x.Allow(x.WhileAtWork)
			x.Quiet, x.Brief, x.Fix = false, x.Container.String()+" is still at work", ""
			x.Add("Its log shows progress, so it is likely only slow.")
		case isAwaited && !pass.WasFailing() && (log.Status == model.Pending || x.WhileSilent == nil):
			x.Effect = diagnose.Waits // no alarm is raised, nor one taken back, while the log is being read
		case x.WhileSilent == nil || log.Status == model.Pending || logs.ShowsFault(log.Log()):
			return nil
		case x.RefusedPort != 0 && onlyLoopback(listeningOn(log.Log(), x.RefusedPort)):
			return nil
		default:
			x.Allow(x.WhileSilent)
			if !log.Status.Seen() {
				x.Add("Its log could not be read.")
			}
		}
		return &x
	}
}
