package diagnose

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
)

func (f *facts) state() model.State {
	switch {
	case anyWith(f.findings, blocks) && f.hadRolledOut():
		return model.Degraded
	case anyWith(f.findings, blocks):
		return model.Stuck
	case anyWith(f.findings, obscures):
		return model.Unknown
	case anyWith(f.findings, holds):
		return model.Held
	case f.done() && !anyWith(f.findings, waits):
		return model.Complete
	}
	return model.Progressing
}

// since says how long the state has held, by the objects' own timestamps.
func (f *facts) since() time.Time {
	switch {
	case f.verdict.State.Failing():
		return f.findings[0].since
	case f.verdict.State == model.Held:
		return model.LastEdit(f.Object).Time
	case f.verdict.State != model.Complete:
		return f.Began()
	case !f.Completed.IsZero():
		return f.Completed
	}
	since := f.Began()
	for _, pod := range f.pods {
		since = model.Latest(since, pod.ReadyChanged)
	}
	return since
}

// hadRolledOut tells a workload that fails now from a rollout that never finished.
func (f *facts) hadRolledOut() bool {
	if f.New == nil || !f.Observed || f.CountOld((*model.Pod).Active) > 0 || f.Pair != nil {
		return false
	}
	cause := f.findings[0]
	if cause.container != nil && f.failingFromBirth(cause.pods[0], cause.container) {
		return false
	}
	if f.RecordsCompletion {
		return !f.Completed.IsZero()
	}
	if f.Unfinished {
		return false
	}
	// No other kind records that it finished, so go by whether the failing pods have worked, or came much later.
	const muchLater = 10 * time.Minute
	if len(cause.pods) == 0 {
		return f.New.Count(model.Serving) > 0 && cause.since.Sub(f.Began()) > muchLater
	}
	return !slices.ContainsFunc(cause.pods, func(p *model.Pod) bool {
		return !wasReady(p) && (p.Created.Sub(f.Began()) < muchLater || f.New.Count(model.Serving) == 0)
	})
}

// wasReady goes by the Ready condition, which is first set when the kubelet takes the pod on.
func wasReady(p *model.Pod) bool {
	return p.Ready || p.Full.Status.StartTime != nil && p.ReadyChanged.Sub(p.Full.Status.StartTime.Time) > time.Second
}

// failingFromBirth reports whether a pod of this rollout has only ever crashed. With no probe, such a pod is
// "ready" for an instant at each start, and that can be enough for its controller to call the rollout complete.
func (f *facts) failingFromBirth(pod *model.Pod, c *model.Container) bool {
	exit := c.Failure()
	if exit == nil || c.Spec.ReadinessProbe != nil || c.Spec.StartupProbe != nil || runTime(exit) > 10*time.Second {
		return false
	}
	if !f.Completed.IsZero() && pod.Created.After(f.Completed) {
		return false
	}
	return exit.FinishedAt.Sub(pod.Created) < 30*time.Second+loopTime(c.Restarts, 15*time.Second)
}
