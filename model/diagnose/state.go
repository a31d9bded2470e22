package diagnose

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/upstream"
)

func (d *Diagnosis) decideState() model.State {
	switch {
	case anyWith(d.findings, Blocks) && d.hadRolledOut(d.Main()):
		return model.Degraded
	case anyWith(d.findings, Blocks):
		return model.Stuck
	case anyWith(d.findings, Obscures):
		return model.Unknown
	case anyWith(d.findings, Holds):
		return model.Held
	case d.Done() && !anyWith(d.findings, Waits):
		return model.Complete
	}
	return model.Progressing
}

// Since says how long the state has held, by the objects' own timestamps.
func (d *Diagnosis) Since() time.Time {
	switch {
	case d.State == model.Degraded:
		// One outage can have one cause after another. However far back an estimate goes, it was well when it
		// completed.
		return model.Latest(model.Earliest(d.Main().Since, d.ShortSince), d.Completed)
	case d.State.Failing(), d.State == model.Held && d.Canary != nil:
		return d.Main().Since
	case d.State == model.Held:
		return model.LastEdit(d.Object).Time
	case d.State != model.Complete:
		return d.Began()
	case !d.Completed.IsZero():
		return d.Completed
	}
	since := d.Began()
	for _, pod := range d.AllPods {
		since = model.Latest(since, pod.ReadyChanged)
	}
	return since
}

// hadRolledOut tells a workload that fails now from a rollout that never finished.
func (pass *Pass) hadRolledOut(fault *Finding) bool {
	isUnderWay := pass.New == nil || !pass.Observed || pass.OldPods() > 0 || pass.Pair != nil || pass.Unfinished
	switch {
	case fault.recalled:
		last, _ := pass.LastFault()
		return last.State == model.Degraded
	case fault.Properties().Completion == OnceOldPodsAreGone:
		return pass.OldPods() == 0
	case isUnderWay || fault.Properties().Completion == NeverRolledOut:
		return false
	case fault.Container != nil && pass.failingFromBirth(fault.Pods[0], fault.Container):
		return false
	case pass.Finished, fault.cause.Stage == Serving &&
		pass.Done(), fault.Properties().Completion == ByStatusOrAssumed && !pass.RecordsCompletion:
		return true
	case pass.RecordsCompletion:
		return !pass.Completed.IsZero()
	}
	// With no record that it finished, go by whether the failing pods have worked, or came much later.
	const muchLater = 10 * time.Minute
	cameAfterSuccess := func(t time.Time) bool {
		return t.Sub(pass.Began()) >= muchLater && pass.New.Count(model.Serving) > 0
	}
	if len(fault.Pods) == 0 {
		return cameAfterSuccess(fault.Since)
	}
	return !slices.ContainsFunc(fault.Pods, func(p *model.Pod) bool {
		return !p.WasReady() && !cameAfterSuccess(p.Created)
	})
}

// failingFromBirth reports whether a pod of this rollout has only ever crashed. With no probe, such a pod is "ready"
// for an instant at each start, and that can be enough for its controller to call the rollout complete.
func (pass *Pass) failingFromBirth(pod *model.Pod, c *model.Container) bool {
	exit := c.Failure()
	if exit == nil || model.RunTime(exit) > 10*time.Second {
		return false
	}
	isProbed := c.Spec.ReadinessProbe != nil || c.Spec.StartupProbe != nil
	cameLater := !pass.Completed.IsZero() && pod.Created.After(pass.Completed)
	loopedSinceCreation := exit.FinishedAt.Sub(pod.Created) < 30*time.Second+upstream.CrashLoopTime(c.Restarts,
		15*time.Second)
	return !isProbed && !cameLater && loopedSinceCreation
}
