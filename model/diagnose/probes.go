package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

const (
	// warmUpGrace is for a program that is not ready yet, and does not say with a startup probe how long it needs.
	warmUpGrace = time.Minute
	// misprobeGrace is for a probe that looks wrong in itself, and for a pod that has been ready before.
	misprobeGrace = 20 * time.Second
)

var (
	probeOutput = regexp.MustCompile(`(?s)^\w+ probe (?:failed|errored[^:]*): ?(.*)`)
	clientError = regexp.MustCompile(`statuscode: 40[0-5]`)
)

// patience is how long a probe lets a container take from its start.
func patience(probe *corev1.Probe) time.Duration {
	return seconds(probe.InitialDelaySeconds) + seconds(probe.PeriodSeconds)*time.Duration(probe.FailureThreshold)
}

// probeAnswer puts the output in an Unhealthy event into few words.
func probeAnswer(e *model.Event, probe *corev1.Probe) string {
	m := probeOutput.FindStringSubmatch(e.Message)
	switch {
	case m == nil:
		return quote(e.Message)
	case containsAny(m[1], "connection refused"):
		return "connection refused"
	case containsAny(m[1], "deadline exceeded", "timeout", "timed out"):
		return fmt.Sprintf("no answer within its %ds timeout", probe.TimeoutSeconds)
	case strings.TrimSpace(m[1]) == "":
		return "it exits with an error and says nothing"
	}
	return quote(strings.Replace(m[1], "HTTP probe failed with statuscode:", "HTTP status", 1))
}

// killedByProbe tells a kill by the kubelet from a crash: the exit code of either can be 137.
func (f *facts) killedByProbe(pod *model.Pod, c *model.Container) *finding {
	exit := c.Failure()
	if exit.Reason == "OOMKilled" {
		return nil
	}
	for _, candidate := range []struct {
		name  string
		id    model.CauseID
		probe *corev1.Probe
	}{
		{id: "startup-probe-kills", name: "startup", probe: c.Spec.StartupProbe},
		{id: "liveness-probe-kills", name: "liveness", probe: c.Spec.LivenessProbe},
	} {
		probe := candidate.probe
		if probe == nil || runTime(exit) < patience(probe)-seconds(probe.PeriodSeconds)-time.Second {
			continue // it died before this probe could have given up
		}
		killing := f.newest(pod.UID, saying(c, "failed "+candidate.name+" probe"))
		failed := f.newest(pod.UID, saying(c, text.Capital(candidate.name)+" probe"))
		stopped := slices.Contains([]int32{0, 137, 143}, exit.ExitCode)
		if killing == nil && failed != nil && stopped && failed.Count >= probe.FailureThreshold {
			killing = failed
		}
		// Events are rate-limited, so the one for the latest kill may be minutes old.
		if killing == nil || exit.StartedAt.Sub(killing.Last) > crashMemory ||
			killing.Last.Before(exit.StartedAt.Time) && !stopped {
			continue
		}
		x := &finding{
			id: candidate.id, brief: "killed by its " + candidate.name + " probe", topics: []string{candidate.name, "port"},
			summary: fmt.Sprintf("The %s probe fails and kills %s after %s", candidate.name, c, text.Span(runTime(exit))),
			fix:     "Correct the probe, or give the program longer.",
		}
		if failed != nil {
			x.add("It asks %s: %s.", model.ProbeTarget(probe), probeAnswer(failed, probe))
			x.citeEvent(failed)
		}
		if declared := f.undeclaredPort(probe, c); declared != "" {
			x.add("The container declares port %s.", declared)
		} else if c.Spec.StartupProbe == nil && runTime(exit) < 2*patience(probe)+time.Minute && (failed == nil || !clientError.MatchString(failed.Message)) {
			x.add("With no startup probe, it has only %s to start.", text.Span(patience(probe)))
			x.fix = "If it is only slow to start, add a startup probe."
		}
		x.citeEvent(killing)
		return x
	}
	return nil
}

func startupProbeRunning(f *facts, pod *model.Pod) *finding {
	for i := range pod.Containers {
		c := &pod.Containers[i]
		probe := c.Spec.StartupProbe
		if probe == nil || c.Started || c.State.Running == nil {
			continue
		}
		started := c.State.Running.StartedAt.Time
		return &finding{
			id: "starting", brief: "starting, within its startup probe's " + text.Span(patience(probe)), effect: waits,
			since: started, container: c, quiet: f.age(started) < worthAsking,
			summary: fmt.Sprintf("%s has been starting for %s of the %s that its startup probe allows, so failed probes are expected",
				text.Capital(c.String()), text.Age(f.age(started)), text.Span(patience(probe))),
			explain: func(x *finding) { f.quoteRunningLog(x, pod, c) },
		}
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
		summary: fmt.Sprintf("%s runs but is not ready: its readiness probe (%s) does not pass", text.Capital(c.String()), model.ProbeTarget(probe)),
		fix:     "Correct the probe, or see in its log why the program is not ready.",
		explain: func(x *finding) { f.quoteRunningLog(x, pod, c) },
	}
	soon := seconds(probe.InitialDelaySeconds) + max(misprobeGrace, 2*seconds(probe.PeriodSeconds), 2*f.usualStart)
	if e := f.newest(pod.UID, saying(c, "Readiness probe")); e != nil {
		x.summary = strings.TrimSuffix(x.summary, "does not pass") + "fails: " + probeAnswer(e, probe)
		x.citeEvent(e)
		if clientError.MatchString(e.Message) {
			x.grace = soon
		}
	}
	if declared := f.undeclaredPort(probe, c); declared != "" {
		x.add("The container declares port %s.", declared)
		x.grace = soon
	}
	if c.Spec.StartupProbe != nil { // its readiness is asked only once that has passed
		x.grace += patience(c.Spec.StartupProbe)
		if e := f.newest(pod.UID, saying(c, "Readiness probe")); e != nil {
			x.since, x.grace = model.Latest(started, e.First), x.grace-patience(c.Spec.StartupProbe)
		}
	}
	if pod.ReadyChanged.Sub(started) > time.Second {
		x.since, x.grace = pod.ReadyChanged, misprobeGrace
		x.summary = strings.Replace(x.summary, "is not ready", "is no longer ready", 1)
	}
	x.quiet = f.age(x.since) < seconds(probe.InitialDelaySeconds)+unremarkable
	if x.quiet && probe.InitialDelaySeconds > 15 {
		x.quiet, x.brief = false, "waiting out its probe's initial delay"
		x.summary = fmt.Sprintf("%s runs, and its readiness probe first asks after initialDelaySeconds %d", text.Capital(c.String()), probe.InitialDelaySeconds)
	}
	return x
}

// undeclaredPort returns the container's ports if the probe asks another.
func (f *facts) undeclaredPort(probe *corev1.Probe, c *model.Container) string {
	// A service mesh points probes at its own port, so only a probe that the template has as it is can be blamed.
	if !slices.ContainsFunc(f.Template.Spec.Containers, func(written corev1.Container) bool {
		return slices.ContainsFunc([]*corev1.Probe{written.ReadinessProbe, written.LivenessProbe, written.StartupProbe}, func(p *corev1.Probe) bool {
			return p != nil && model.ProbeTarget(p) == model.ProbeTarget(probe)
		})
	}) {
		return ""
	}
	var asked intstr.IntOrString
	switch {
	case probe.HTTPGet != nil:
		asked = probe.HTTPGet.Port
	case probe.TCPSocket != nil:
		asked = probe.TCPSocket.Port
	default:
		return ""
	}
	var declared []string
	for _, port := range c.Spec.Ports {
		if asked.String() == port.Name || asked.IntVal == port.ContainerPort {
			return ""
		}
		declared = append(declared, fmt.Sprint(port.ContainerPort))
	}
	return text.List(declared, 3)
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
