package diagnose

import "github.com/rolltop/rolltop/model"

// stillAtWork excuses a container that has never been ready while its log shows that it is getting on.
func stillAtWork(f *facts) Excuse {
	logsRead := 0
	return func(pod *model.Pod, x finding, isConfirmed bool) *finding {
		if isConfirmed || x.whileAtWork == nil || f.age(x.container.State.Running.StartedAt.Time) > longestCountedWork {
			return nil
		}
		if logsRead < MostExcused {
			logsRead++
			switch log, isAwaited := f.recentLog(pod, x.container); {
			case f.showsWork(log, x.container):
			case isAwaited && !f.wasFailing(): // no alarm is raised, nor one taken back, while the log is being read
				x.effect = Waits
				return &x
			default:
				return nil
			}
		}
		x.Allow(x.whileAtWork)
		x.quiet, x.brief, x.fix = false, x.container.String()+" is still at work", ""
		x.add("Its log shows progress, so it is likely only slow.")
		return &x
	}
}
