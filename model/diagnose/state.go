package diagnose

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/upstream"
)

func (d *diagnosis) decideState() model.State {
	switch {
	case anyWith(d.findings, Blocks) && d.hadRolledOut(d.main()):
		return model.Degraded
	case anyWith(d.findings, Blocks):
		return model.Stuck
	case anyWith(d.findings, Obscures):
		return model.Unknown
	case anyWith(d.findings, Holds):
		return model.Held
	case d.done() && !anyWith(d.findings, Waits):
		return model.Complete
	}
	return model.Progressing
}

// since says how long the state has held, by the objects' own timestamps.
func (d *diagnosis) since() time.Time {
	switch {
	case d.state == model.Degraded:
		// One outage can have one cause after another. However far back an estimate goes, it was well when it completed.
		return model.Latest(model.Earliest(d.main().since, d.ShortSince), d.Completed)
	case d.state.Failing(), d.state == model.Held && d.Canary != nil:
		return d.main().since
	case d.state == model.Held:
		return model.LastEdit(d.Object).Time
	case d.state != model.Complete:
		return d.Began()
	case !d.Completed.IsZero():
		return d.Completed
	}
	since := d.Began()
	for _, pod := range d.pods {
		since = model.Latest(since, pod.ReadyChanged)
	}
	return since
}

// hadRolledOut tells a workload that fails now from a rollout that never finished.
func (f *facts) hadRolledOut(fault *finding) bool {
	isUnderWay := f.New == nil || !f.Observed || f.oldPods() > 0 || f.Pair != nil || f.Unfinished
	switch {
	case fault.Properties().Completion == OnceOldPodsAreGone:
		return f.oldPods() == 0
	case isUnderWay || fault.Properties().Completion == NeverRolledOut:
		return false
	case fault.container != nil && f.failingFromBirth(fault.pods[0], fault.container):
		return false
	case f.Finished, fault.cause.Stage == Serving && f.done(), fault.Properties().Completion == ByStatusOrAssumed && !f.RecordsCompletion:
		return true
	case f.RecordsCompletion:
		return !f.Completed.IsZero()
	}
	// With no record that it finished, go by whether the failing pods have worked, or came much later.
	const muchLater = 10 * time.Minute
	cameAfterSuccess := func(t time.Time) bool { return t.Sub(f.Began()) >= muchLater && f.New.Count(model.Serving) > 0 }
	if len(fault.pods) == 0 {
		return cameAfterSuccess(fault.since)
	}
	return !slices.ContainsFunc(fault.pods, func(p *model.Pod) bool { return !p.WasReady() && !cameAfterSuccess(p.Created) })
}

// failingFromBirth reports whether a pod of this rollout has only ever crashed. With no probe, such a pod is
// "ready" for an instant at each start, and that can be enough for its controller to call the rollout complete.
func (f *facts) failingFromBirth(pod *model.Pod, c *model.Container) bool {
	exit := c.Failure()
	if exit == nil || model.RunTime(exit) > 10*time.Second {
		return false
	}
	isProbed := c.Spec.ReadinessProbe != nil || c.Spec.StartupProbe != nil
	cameLater := !f.Completed.IsZero() && pod.Created.After(f.Completed)
	loopedSinceCreation := exit.FinishedAt.Sub(pod.Created) < 30*time.Second+upstream.CrashLoopTime(c.Restarts, 15*time.Second)
	return !isProbed && !cameLater && loopedSinceCreation
}
