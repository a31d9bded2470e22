// Package probes finds containers that do not count as ready, and tells when a probe has killed one.
package probes

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

var (
	// CauseStartupProbeKills is found by the rules for containers that end, through DescribeKill.
	CauseStartupProbeKills = diagnose.Declare(diagnose.Cause{
		ID: "startup-probe-kills", Stage: diagnose.Running, Topics: []string{"startup", "port"},
		Properties: diagnose.Properties{DependencyMayExplain: true},
		Meaning:    "A container does not start within what its startup probe allows.",
		Fix:        "Correct the probe, or give the program longer.",
	})
	// CauseLivenessProbeKills is found by the rules for containers that end, through DescribeKill.
	CauseLivenessProbeKills = diagnose.Declare(diagnose.Cause{
		ID: "liveness-probe-kills", Stage: diagnose.Running, Topics: []string{"liveness", "port"},
		Properties: diagnose.Properties{DependencyMayExplain: true},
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
	return diagnose.Quote(failure.Detail)
}

// isInTemplate is false of a probe that something has rewritten, as a service mesh points probes at its own port.
func isInTemplate(pass *diagnose.Pass, probe *corev1.Probe) bool {
	for _, c := range pass.Template.Spec.Containers {
		for _, written := range []*corev1.Probe{c.ReadinessProbe, c.LivenessProbe, c.StartupProbe} {
			if written != nil && podspec.ProbeTarget(written) == podspec.ProbeTarget(probe) {
				return true
			}
		}
	}
	return false
}

// undeclaredPort returns the container's ports if the probe asks another.
func undeclaredPort(pass *diagnose.Pass, probe *corev1.Probe, c *model.Container) string {
	asked, asksPort := podspec.ProbePort(probe)
	if !asksPort || !isInTemplate(pass, probe) {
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

// A Kill is a probe that had its container killed, and the events that tell of it. failed may be nil.
type Kill struct {
	Kind            messages.ProbeKind
	probe           *corev1.Probe
	killing, failed *model.Event
}

// killBy tells a kill by the kubelet from a crash: the exit code of either can be 137.
func killBy(
	pass *diagnose.Pass, kind messages.ProbeKind, probe *corev1.Probe, pod *model.Pod, c *model.Container,
) *Kill {
	exit := c.Failure()
	if probe == nil || exit.Reason == "OOMKilled" {
		return nil
	}
	if earliestKill := patience(probe) - seconds(probe.PeriodSeconds) - time.Second; model.RunTime(exit) < earliestKill {
		return nil
	}
	killing := pass.NewestEvent(pod.UID, diagnose.Saying(c, kind.Kills))
	failed := pass.NewestEvent(pod.UID, diagnose.Saying(c, kind.Failed))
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
	return &Kill{kind, probe, killing, failed}
}

// FindKill returns nil unless a probe had the container's last run killed.
func FindKill(pass *diagnose.Pass, pod *model.Pod, c *model.Container) *Kill {
	if kill := killBy(pass, messages.Startup, c.Spec.StartupProbe, pod, c); kill != nil {
		return kill
	}
	return killBy(pass, messages.Liveness, c.Spec.LivenessProbe, pod, c)
}

// DescribeKill makes a finding of a kill. It also returns the port at which the probe found nothing listening, or zero.
func DescribeKill(
	pass *diagnose.Pass, kill *Kill, pod *model.Pod, c *model.Container, since time.Time,
) (x *diagnose.Finding, refusedPort int) {
	cause := CauseLivenessProbeKills
	if kill.Kind == messages.Startup {
		cause = CauseStartupProbeKills
	}
	probe, ran := kill.probe, model.RunTime(c.Failure())
	x = cause.Found(since, fmt.Sprintf("killed by its %s probe", kill.Kind),
		fmt.Sprintf("The %s probe fails and kills %s after %s", kill.Kind, c, text.Span(ran)))
	var failure messages.ProbeFailure
	if kill.failed != nil {
		failure = messages.ReadProbeFailure(kill.failed.Message, probe)
		x.Add("It asks %s: %s.", podspec.ProbeTarget(probe), describeProbeFailure(failure, probe))
		x.CiteEvent(kill.failed)
	}
	declared := undeclaredPort(pass, probe, c)
	mayBeSlowToStart := c.Spec.StartupProbe == nil && ran < 2*patience(probe)+time.Minute && !failure.Misplaced() &&
		!hadPassedLiveness(pass, pod, c)
	switch {
	case declared != "":
		x.Add("The container declares port %s.", declared)
	case failure.Fault == messages.ProbeTimedOut:
		x.Fix = "Raise the probe's timeoutSeconds, or find why the program is slow to answer."
	case mayBeSlowToStart:
		x.Add("With no startup probe, it has only %s to start.", text.Span(patience(probe)))
		x.Fix = "If it is only slow to start, add a startup probe."
	}
	x.CiteEvent(kill.killing)
	if kill.Kind == messages.Liveness {
		addFailingReadiness(pass, x, pod, c)
	}
	return x, failure.RefusedPort
}

// addFailingReadiness names a probe that has never passed, and would still be there once the kills were mended.
func addFailingReadiness(pass *diagnose.Pass, x *diagnose.Finding, pod *model.Pod, c *model.Container) {
	failed := pass.NewestEvent(pod.UID, diagnose.Saying(c, messages.Readiness.Failed))
	if c.Spec.ReadinessProbe != nil && failed != nil && !c.Ready && !pod.WasReady() {
		addSecondProbe(x, messages.Readiness, c.Spec.ReadinessProbe, failed)
	}
}

// addFailingLiveness names a probe that fails in this run or killed the last, before that has become a loop.
func addFailingLiveness(pass *diagnose.Pass, x *diagnose.Finding, pod *model.Pod, c *model.Container) {
	probe, failed := c.Spec.LivenessProbe, pass.NewestEvent(pod.UID, diagnose.Saying(c, messages.Liveness.Failed))
	if probe != nil && failed != nil && pass.Age(failed.Last) < patience(probe)+diagnose.Unremarkable {
		addSecondProbe(x, messages.Liveness, probe, failed)
	}
}

func addSecondProbe(x *diagnose.Finding, kind messages.ProbeKind, probe *corev1.Probe, failed *model.Event) {
	failure := describeProbeFailure(messages.ReadProbeFailure(failed.Message, probe), probe)
	x.Add("Its %s probe (%s) fails too: %s.", kind, podspec.ProbeTarget(probe), failure)
	x.CiteEvent(failed)
	x.Topics = append(x.Topics, strings.ToLower(string(kind)))
}

// hadPassedLiveness reports whether the probe's failures began later than its first try.
func hadPassedLiveness(pass *diagnose.Pass, pod *model.Pod, c *model.Container) bool {
	probe, started := c.Spec.LivenessProbe, c.Failure().StartedAt
	if probe == nil {
		return false
	}
	firstTry := seconds(probe.InitialDelaySeconds+probe.PeriodSeconds+probe.TimeoutSeconds) + 2*time.Second
	failures := pass.EventsOf(pod.UID, diagnose.Saying(c, messages.Liveness.Failed))
	return len(failures) > 0 && (c.Spec.StartupProbe != nil ||
		!slices.ContainsFunc(failures, func(e *model.Event) bool {
			return e.First.Sub(started.Time) <= firstTry
		}))
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }
