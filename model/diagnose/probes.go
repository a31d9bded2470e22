package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

var (
	causeStartupProbeKills = declare(Cause{
		ID: "startup-probe-kills", Stage: Running, Topics: []string{"startup", "port"},
		Properties: Properties{DependencyMayExplain: true},
		Meaning:    "A container does not start within what its startup probe allows.",
		Fix:        "Correct the probe, or give the program longer.",
	})
	causeLivenessProbeKills = declare(Cause{
		ID: "liveness-probe-kills", Stage: Running, Topics: []string{"liveness", "port"},
		Properties: Properties{DependencyMayExplain: true},
		Meaning:    "A container's liveness probe fails, and has it killed.",
		Fix:        "Correct the probe, or give the program longer.",
	})
)

// patience is how long a probe lets a container take from its start.
func patience(probe *corev1.Probe) time.Duration {
	return seconds(probe.InitialDelaySeconds) + seconds(probe.PeriodSeconds)*time.Duration(probe.FailureThreshold)
}

func describeProbeFailure(failure messages.ProbeFailure, probe *corev1.Probe) string {
	switch failure.Fault {
	case messages.ProbePortUnknown:
		return "the container has no port named " + failure.Detail
	case messages.ProbeRefused:
		return "connection refused"
	case messages.ProbeNotConnected:
		return "it cannot connect, so likely nothing listens on that port"
	case messages.ProbeTimedOut:
		return fmt.Sprintf("no answer within its %ds timeout", probe.TimeoutSeconds)
	case messages.ProbeSilent:
		return "it exits with an error and says nothing"
	}
	return quote(failure.Detail)
}

// isInTemplate is false of a probe that something has rewritten, as a service mesh points probes at its own port.
func (f *facts) isInTemplate(probe *corev1.Probe) bool {
	for _, c := range f.Template.Spec.Containers {
		for _, written := range []*corev1.Probe{c.ReadinessProbe, c.LivenessProbe, c.StartupProbe} {
			if written != nil && podspec.ProbeTarget(written) == podspec.ProbeTarget(probe) {
				return true
			}
		}
	}
	return false
}

// undeclaredPort returns the container's ports if the probe asks another.
func (f *facts) undeclaredPort(probe *corev1.Probe, c *model.Container) string {
	asked, asksPort := podspec.ProbePort(probe)
	if !asksPort || !f.isInTemplate(probe) {
		return ""
	}
	var declared []string
	for _, port := range c.Spec.Ports {
		switch {
		case asked.String() == port.Name || asked.IntVal == port.ContainerPort:
			return ""
		case asked.Type == intstr.String && port.Name != "":
			declared = append(declared, fmt.Sprintf("%s (%d)", port.Name, port.ContainerPort))
		default:
			declared = append(declared, fmt.Sprint(port.ContainerPort))
		}
	}
	return text.List(declared, 3)
}

// A probeKill is a probe that had its container killed, and the events that tell of it. failed may be nil.
type probeKill struct {
	kind            messages.ProbeKind
	probe           *corev1.Probe
	killing, failed *model.Event
}

// killBy tells a kill by the kubelet from a crash: the exit code of either can be 137.
func (f *facts) killBy(kind messages.ProbeKind, probe *corev1.Probe, pod *model.Pod, c *model.Container) *probeKill {
	exit := c.Failure()
	if probe == nil || exit.Reason == "OOMKilled" {
		return nil
	}
	if earliestKill := patience(probe) - seconds(probe.PeriodSeconds) - time.Second; model.RunTime(exit) < earliestKill {
		return nil
	}
	killing, failed := f.newest(pod.UID, saying(c, kind.Kills)), f.newest(pod.UID, saying(c, kind.Failed))
	wasStopped := slices.Contains([]int32{0, 137, 143}, exit.ExitCode)
	failedEnough := failed != nil && failed.Count >= probe.FailureThreshold
	if killing == nil && wasStopped && failedEnough {
		killing = failed
	}
	if killing == nil {
		return nil
	}
	// Events are rate-limited, so the one for the latest kill may be minutes old.
	beforeThisRun := exit.StartedAt.Sub(killing.Last)
	if beforeThisRun > upstream.CrashBackOffReset || beforeThisRun > 0 && !wasStopped {
		return nil
	}
	return &probeKill{kind, probe, killing, failed}
}

// findKill returns nil unless a probe had the container's last run killed.
func (f *facts) findKill(pod *model.Pod, c *model.Container) *probeKill {
	if kill := f.killBy(messages.Startup, c.Spec.StartupProbe, pod, c); kill != nil {
		return kill
	}
	return f.killBy(messages.Liveness, c.Spec.LivenessProbe, pod, c)
}

// describeKill makes a finding of a kill. It also returns the port at which the probe found nothing listening, or zero.
func (f *facts) describeKill(kill *probeKill, pod *model.Pod, c *model.Container, since time.Time) (x *finding, refusedPort int) {
	cause := causeLivenessProbeKills
	if kill.kind == messages.Startup {
		cause = causeStartupProbeKills
	}
	probe, ran := kill.probe, model.RunTime(c.Failure())
	x = cause.found(since, fmt.Sprintf("killed by its %s probe", kill.kind),
		fmt.Sprintf("The %s probe fails and kills %s after %s", kill.kind, c, text.Span(ran)))
	var failure messages.ProbeFailure
	if kill.failed != nil {
		failure = messages.ReadProbeFailure(kill.failed.Message, probe)
		x.add("It asks %s: %s.", podspec.ProbeTarget(probe), describeProbeFailure(failure, probe))
		x.citeEvent(kill.failed)
	}
	declared := f.undeclaredPort(probe, c)
	mayBeSlowToStart := c.Spec.StartupProbe == nil && ran < 2*patience(probe)+time.Minute && !failure.Misplaced() &&
		!f.hadPassedLiveness(pod, c)
	switch {
	case declared != "":
		x.add("The container declares port %s.", declared)
	case failure.Fault == messages.ProbeTimedOut:
		x.fix = "Raise the probe's timeoutSeconds, or find why the program is slow to answer."
	case mayBeSlowToStart:
		x.add("With no startup probe, it has only %s to start.", text.Span(patience(probe)))
		x.fix = "If it is only slow to start, add a startup probe."
	}
	x.citeEvent(kill.killing)
	if kill.kind == messages.Liveness {
		f.addFailingReadiness(x, pod, c)
	}
	return x, failure.RefusedPort
}

// addFailingReadiness names a probe that has never passed, and would still be there once the kills were mended.
func (f *facts) addFailingReadiness(x *finding, pod *model.Pod, c *model.Container) {
	failed := f.newest(pod.UID, saying(c, messages.Readiness.Failed))
	if c.Spec.ReadinessProbe != nil && failed != nil && !c.Ready && !pod.WasReady() {
		addSecondProbe(x, messages.Readiness, c.Spec.ReadinessProbe, failed)
	}
}

// addFailingLiveness names a probe that fails in this run or killed the last, before that has become a loop.
func (f *facts) addFailingLiveness(x *finding, pod *model.Pod, c *model.Container) {
	probe, failed := c.Spec.LivenessProbe, f.newest(pod.UID, saying(c, messages.Liveness.Failed))
	if probe != nil && failed != nil && f.age(failed.Last) < patience(probe)+unremarkable {
		addSecondProbe(x, messages.Liveness, probe, failed)
	}
}

func addSecondProbe(x *finding, kind messages.ProbeKind, probe *corev1.Probe, failed *model.Event) {
	failure := describeProbeFailure(messages.ReadProbeFailure(failed.Message, probe), probe)
	x.add("Its %s probe (%s) fails too: %s.", kind, podspec.ProbeTarget(probe), failure)
	x.citeEvent(failed)
	x.topics = append(x.topics, strings.ToLower(string(kind)))
}

// hadPassedLiveness reports whether the probe's failures began later than its first try.
func (f *facts) hadPassedLiveness(pod *model.Pod, c *model.Container) bool {
	probe, started := c.Spec.LivenessProbe, c.Failure().StartedAt
	if probe == nil {
		return false
	}
	firstTry := seconds(probe.InitialDelaySeconds+probe.PeriodSeconds+probe.TimeoutSeconds) + 2*time.Second
	failures := f.events(pod.UID, saying(c, messages.Liveness.Failed))
	return len(failures) > 0 && (c.Spec.StartupProbe != nil || !slices.ContainsFunc(failures, func(e *model.Event) bool {
		return e.First.Sub(started.Time) <= firstTry
	}))
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }
