package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

const (
	// warmUpGrace is for a program that is not ready yet, and does not say with a startup probe how long it needs.
	warmUpGrace = time.Minute
	// misprobeGrace is for a probe that looks wrong in itself, and for a pod that has been ready before.
	misprobeGrace = 20 * time.Second
)

func startupProbeRunning(f *facts, pod *model.Pod) *finding {
	for i := range pod.Containers {
		c := &pod.Containers[i]
		probe := c.Spec.StartupProbe
		if probe == nil || c.Started || c.State.Running == nil {
			continue
		}
		started := c.State.Running.StartedAt.Time
		x := &finding{
			id: "starting", brief: "starting, within its startup probe's " + text.Span(patience(probe)), effect: waits,
			since: started, container: c, quiet: f.age(started) < worthAsking,
			summary: fmt.Sprintf("%s has been starting for %s of the %s that its startup probe allows, so failed probes are expected",
				text.Capital(c.String()), text.Age(f.age(started)), text.Span(patience(probe))),
		}
		x.explain = func(x *finding) {
			if e := f.newest(pod.UID, saying(c, "Startup probe")); e != nil {
				failure := readProbeFailure(e, probe)
				x.refusedPort = failure.refusedPort
				x.add("It asks %s: %s.", podspec.ProbeTarget(probe), failure.words)
			}
			f.quoteRunningLog(x, pod, c)
		}
		return x
	}
	return nil
}

func readinessFails(f *facts, pod *model.Pod) *finding {
	i := slices.IndexFunc(pod.Containers, func(c model.Container) bool {
		return c.State.Running != nil && !c.Ready && c.Spec.ReadinessProbe != nil
	})
	if i < 0 {
		return nil
	}
	c := &pod.Containers[i]
	probe, started := c.Spec.ReadinessProbe, c.State.Running.StartedAt.Time
	x := &finding{
		id: "not-ready", brief: "its readiness probe fails", container: c, topics: []string{"readiness", "port"}, since: started,
		grace:   max(seconds(probe.InitialDelaySeconds)+warmUpGrace, patience(probe), 2*f.usualStart),
		summary: fmt.Sprintf("%s runs but is not ready: its readiness probe (%s) does not pass", text.Capital(c.String()), podspec.ProbeTarget(probe)),
		fix:     "Correct the probe, or see in its log why the program is not ready.",
		explain: func(x *finding) { f.quoteRunningLog(x, pod, c) },
	}
	soon := seconds(probe.InitialDelaySeconds) + max(misprobeGrace, 2*seconds(probe.PeriodSeconds), 2*f.usualStart)
	failed := f.newest(pod.UID, saying(c, "Readiness probe"))
	if failed != nil {
		failure := readProbeFailure(failed, probe)
		x.summary, x.refusedPort = strings.TrimSuffix(x.summary, "does not pass")+"fails: "+failure.words, failure.refusedPort
		x.citeEvent(failed)
		if failure.misplaced {
			x.grace = soon
		}
	}
	if declared := f.undeclaredPort(probe, c); declared != "" {
		x.add("The container declares port %s.", declared)
		x.grace = soon
	}
	if c.Spec.StartupProbe != nil { // its readiness is asked only once that has passed
		x.grace += patience(c.Spec.StartupProbe)
		if failed != nil {
			x.since, x.grace = model.Latest(started, failed.First), x.grace-patience(c.Spec.StartupProbe)
		}
	}
	if pod.ReadyChanged.Sub(started) > time.Second {
		x.since, x.grace = pod.ReadyChanged, misprobeGrace
		x.summary = strings.Replace(x.summary, "is not ready", "is no longer ready", 1)
	}
	if passes := probe.SuccessThreshold; passes > 1 {
		x.grace += seconds(probe.PeriodSeconds) * time.Duration(passes-1)
		if failed == nil && f.Visibility.Events.Seen() {
			x.brief, x.summary = "its readiness probe is counting passes", strings.TrimSuffix(x.summary, "does not pass")+"has not failed"
		}
		x.add("It must pass %d times in a row, %ds apart (successThreshold).", passes, probe.PeriodSeconds)
	}
	x.quiet = f.age(x.since) < seconds(probe.InitialDelaySeconds)+unremarkable
	if x.quiet && probe.InitialDelaySeconds > 15 {
		x.quiet, x.brief = false, "waiting out its probe's initial delay"
		x.summary = fmt.Sprintf("%s runs, and its readiness probe first asks after initialDelaySeconds %d", text.Capital(c.String()), probe.InitialDelaySeconds)
	}
	return x
}

func readinessGateClosed(_ *facts, pod *model.Pod) *finding {
	containers := pod.Condition(corev1.ContainersReady)
	if pod.Ready || containers.Status != corev1.ConditionTrue {
		return nil
	}
	for _, gate := range pod.Full.Spec.ReadinessGates {
		condition := pod.Condition(gate.ConditionType)
		if condition.Status == corev1.ConditionTrue {
			continue
		}
		x := &finding{
			id: "readiness-gate", brief: "gate " + string(gate.ConditionType) + " is closed", topics: []string{"gates"},
			since: containers.LastTransitionTime.Time, grace: warmUpGrace, fix: "Check the controller that owns that gate.",
			summary: fmt.Sprintf("The containers are ready, but nothing has set the pod's readiness gate %s", gate.ConditionType),
		}
		if condition.Status != "" {
			x.summary = fmt.Sprintf("The containers are ready, but the pod's readiness gate %s is %s", gate.ConditionType,
				text.Join(": ", string(condition.Status), condition.Reason, quote(condition.Message)))
			if containsAny(condition.Reason+condition.Message, "progress") { // load balancers take minutes to register a target
				x.grace = 5 * time.Minute
			}
		}
		return x
	}
	return nil
}

func minReadyRunning(f *facts, pod *model.Pod) *finding {
	if !pod.Ready || f.available(pod) {
		return nil
	}
	left := text.Age(pod.ReadyChanged.Add(f.MinReady).Sub(f.now))
	return &finding{
		id: "min-ready", brief: "waiting out minReadySeconds", effect: waits, since: pod.ReadyChanged, quiet: f.MinReady <= 10*time.Second,
		summary: fmt.Sprintf("A pod must stay ready for minReadySeconds %d (%s) before it counts as available: %s to go", int(f.MinReady.Seconds()), text.Span(f.MinReady), left),
	}
}
