package probes

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/podlogs"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// warmUpGrace is for a program that is not ready yet, and does not say with a startup probe how long it needs.
const warmUpGrace = time.Minute

var (
	causeStarting = diagnose.Declare(diagnose.Cause{
		ID: "starting", Stage: diagnose.Resting, Effect: diagnose.Waits, Topics: []string{"startup"},
		Meaning: "A container is within the time that its startup probe allows, even past the progress deadline.",
	})
	causeNotReady = diagnose.Declare(diagnose.Cause{
		ID: "not-ready", Stage: diagnose.GettingReady, Grace: warmUpGrace, Topics: []string{"readiness", "port"},
		Properties: diagnose.Properties{DependencyMayExplain: true, StillRuns: true},
		Meaning:    "A container's readiness probe fails.",
		Fix:        "Correct the probe, or see in its log why the program is not ready.",
	})
	causeReadinessGate = diagnose.Declare(diagnose.Cause{
		ID: "readiness-gate", Stage: diagnose.GettingReady, Grace: warmUpGrace, Topics: []string{"gates"},
		Properties: diagnose.Properties{ProgramMayCause: true}, // a load balancer's gate waits for its own health check
		Meaning:    "The containers are ready, but a readiness gate is not set.",
		Fix:        "Check the controller that owns that gate.",
	})
	causeMinReady = diagnose.Declare(diagnose.Cause{
		ID: "min-ready", Stage: diagnose.Resting, Effect: diagnose.Waits,
		Meaning: "A ready pod is waiting out `minReadySeconds`.",
	})
)

var (
	wasReadyBefore  = causeNotReady.Variant(20*time.Second, "for a pod that was ready")
	probeLooksWrong = causeNotReady.Variant(20*time.Second,
		"for a missing command, or a new probe with a 4xx or an undeclared port")
	programIsAtWork = causeNotReady.NoLimit("while its log shows progress")
	programIsSilent = causeNotReady.Unproven("if it has never been ready, and neither its probe nor its log shows a fault")
	slowStart       = causeNotReady.AtLeast("twice what other pods took to start")
	probesOwnTime   = causeNotReady.AtLeast("what its probes' own settings allow")
	probesDelays    = causeNotReady.Plus(
		"the probe's initial delay, the startup probe's time and what `successThreshold` takes")
	// GKE gives a load balancer 10 minutes to take a pod in.
	gateIsInProgress = causeReadinessGate.Variant(11*time.Minute, "if the gate's controller says that it is at work")
)

// StartupRunning finds a container that is within the time that its startup probe allows.
func StartupRunning(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	c := pod.Container(func(c *model.Container) bool {
		return c.Spec.StartupProbe != nil && !c.Started && c.State.Running != nil
	})
	if c == nil {
		return nil
	}
	probe, started := c.Spec.StartupProbe, c.State.Running.StartedAt.Time
	allowed := text.Span(patience(probe))
	x := causeStarting.Found(started, "starting, within its startup probe's "+allowed, fmt.Sprintf(
		"%s has been starting for %s of the %s that its startup probe allows, so failed probes are expected",
		text.Capital(c.String()), pass.Ago(started), allowed))
	x.Quiet = pass.Age(started) < diagnose.WorthAsking
	x.Explain = func(out *diagnose.Text) {
		var failure messages.ProbeFailure
		if e := pass.NewestEvent(pod.UID, diagnose.Saying(c, messages.Startup.Failed)); e != nil {
			failure = messages.ReadProbeFailure(e.Message, probe)
			out.Add("It asks %s: %s.", podspec.ProbeTarget(probe), describeProbeFailure(failure, probe))
		}
		podlogs.QuoteRunning(pass, out, pod, c, failure.RefusedPort)
	}
	return x.In(c)
}

// An unreadiness is what is known of a running container whose readiness probe does not pass.
type unreadiness struct {
	container *model.Container
	probe     *corev1.Probe
	started   time.Time
	// failed is nil if no event tells of a failure.
	failed  *model.Event
	failure messages.ProbeFailure
	// declaredPorts is empty unless the probe asks another.
	declaredPorts string
	// lostAt is zero unless the pod has been ready in this run.
	lostAt time.Time
}

// ReadinessFails finds a container that runs, and whose readiness probe does not pass.
func ReadinessFails(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	u, found := unreadinessOf(pass, pod)
	if !found {
		return nil
	}
	return notReady(pass, pod, u)
}

// ReadinessHasFailed is for a container beside one that fails. That alone can keep it from being ready, so this waits
// for an event that tells of the probe's failure.
func ReadinessHasFailed(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	u, found := unreadinessOf(pass, pod)
	if !found || u.failed == nil {
		return nil
	}
	return notReady(pass, pod, u)
}

func unreadinessOf(pass *diagnose.Pass, pod *model.Pod) (u unreadiness, found bool) {
	c := pod.Container(func(c *model.Container) bool {
		return c.State.Running != nil && !c.Ready && c.Spec.ReadinessProbe != nil
	})
	if c == nil {
		return u, false
	}
	probe := c.Spec.ReadinessProbe
	u = unreadiness{
		container: c, probe: probe, started: c.State.Running.StartedAt.Time,
		failed:        pass.NewestEvent(pod.UID, diagnose.Saying(c, messages.Readiness.Failed)),
		declaredPorts: undeclaredPort(pass, probe, c),
	}
	if u.failed != nil {
		u.failure = messages.ReadProbeFailure(u.failed.Message, probe)
	}
	if pod.ReadyChanged.Sub(u.started) > time.Second {
		u.lostAt = pod.UnreadySince()
	}
	return u, true
}

func notReady(pass *diagnose.Pass, pod *model.Pod, u unreadiness) *diagnose.Finding {
	c, probe, since := u.container, u.probe, u.since()
	isEarly := pass.Age(since) < seconds(probe.InitialDelaySeconds)+diagnose.Unremarkable
	isLongDelay := isEarly && probe.InitialDelaySeconds > 15
	brief, summary := describeUnreadiness(pass, u, isLongDelay)
	x := causeNotReady.Found(since, brief, summary)
	allowForReadiness(pass, x, u)
	x.Quiet = isEarly && !isLongDelay
	if u.lostAt.IsZero() && !u.failure.CannotPass() {
		x.WhileAtWork = programIsAtWork
		if !u.failure.Misplaced() && u.declaredPorts == "" {
			x.WhileSilent, x.RefusedPort = programIsSilent, u.failure.RefusedPort
		}
	}
	x.CiteEvent(u.failed)
	if u.declaredPorts != "" {
		x.Add("The container declares port %s.", u.declaredPorts)
	}
	if probe.SuccessThreshold > 1 {
		x.Add("It must pass %d times in a row, %ds apart (successThreshold).", probe.SuccessThreshold,
			probe.PeriodSeconds)
	}
	addFailingLiveness(pass, x, pod, c)
	x.Explain = func(out *diagnose.Text) { podlogs.QuoteRunning(pass, out, pod, c, u.failure.RefusedPort) }
	return x.In(c)
}

// since is when the probe should have begun to pass, or when it stopped passing.
func (u unreadiness) since() time.Time {
	switch {
	case !u.lostAt.IsZero():
		return u.lostAt
	case u.container.Spec.StartupProbe != nil && u.failed != nil: // readiness is asked only once that has passed
		return model.Latest(u.started, u.failed.First)
	}
	return u.started
}

func allowForReadiness(pass *diagnose.Pass, x *diagnose.Finding, u unreadiness) {
	spec, delay, period := u.container.Spec, seconds(u.probe.InitialDelaySeconds), seconds(u.probe.PeriodSeconds)
	looksWrong := u.failure.Misplaced() || u.declaredPorts != ""
	switch {
	case !u.lostAt.IsZero():
		x.Allow(wasReadyBefore)
	case u.failure.CannotPass() || looksWrong && !hasPassedBefore(pass, u):
		x.Allow(probeLooksWrong)
		x.Extend(probesOwnTime, 2*period)
		x.Extend(slowStart, 2*UsualStart(pass))
		x.Extend(probesDelays, delay)
	default:
		x.Extend(probesDelays, delay)
		x.Extend(probesOwnTime, patience(u.probe))
		x.Extend(slowStart, 2*UsualStart(pass))
		if spec.LivenessProbe != nil { // with no startup probe, this delay is how people say how long a start takes
			x.Extend(probesOwnTime, min(seconds(spec.LivenessProbe.InitialDelaySeconds), podlogs.LongestWork))
		}
	}
	if mayStillBeStarting := spec.StartupProbe != nil && u.lostAt.IsZero() && u.failed == nil; mayStillBeStarting {
		x.Extend(probesDelays, patience(spec.StartupProbe))
	}
	x.Extend(probesDelays, period*time.Duration(max(u.probe.SuccessThreshold-1, 0)))
}

// hasPassedBefore reports whether serving pods have the same probe, which then is not wrong in itself.
func hasPassedBefore(pass *diagnose.Pass, u unreadiness) bool {
	written := podspec.Container(&pass.Template.Spec, u.container.Name) // a mesh rewrites the pod's own probe
	if written == nil || written.ReadinessProbe == nil {
		return false
	}
	return slices.ContainsFunc(pass.Revisions(), func(revision *model.Revision) bool {
		if revision.Template == nil || revision.Count(model.Serving) == 0 {
			return false
		}
		c := podspec.Container(&revision.Template.Spec, u.container.Name)
		return c != nil && c.ReadinessProbe != nil && equality.Semantic.DeepEqual(c.Ports, written.Ports) &&
			podspec.ProbeTarget(c.ReadinessProbe) == podspec.ProbeTarget(written.ReadinessProbe)
	})
}

func describeUnreadiness(pass *diagnose.Pass, u unreadiness, isDelayed bool) (brief, summary string) {
	subject := text.Capital(u.container.String())
	if isDelayed {
		return "waiting out its probe's initial delay", fmt.Sprintf(
			"%s runs, and its readiness probe first asks after initialDelaySeconds %d", subject,
			u.probe.InitialDelaySeconds)
	}
	brief, state, outcome := "its readiness probe fails", "is not ready", "does not pass"
	if !u.lostAt.IsZero() {
		state = "is no longer ready"
	}
	if u.failed != nil {
		outcome = "fails: " + describeProbeFailure(u.failure, u.probe)
	} else if u.probe.SuccessThreshold > 1 && pass.Visibility.Events.Seen() {
		brief, outcome = "its readiness probe is counting passes", "has not failed"
	}
	return brief, fmt.Sprintf("%s runs but %s: its readiness probe (%s) %s", subject, state,
		podspec.ProbeTarget(u.probe), outcome)
}

// GateClosed finds a pod whose containers are ready, and whose readiness gate is not.
func GateClosed(_ *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	containers := pod.Condition(corev1.ContainersReady)
	if pod.Ready || containers.Status != corev1.ConditionTrue {
		return nil
	}
	for _, gate := range pod.Full.Spec.ReadinessGates {
		name, condition := string(gate.ConditionType), pod.Condition(gate.ConditionType)
		if condition.Status == corev1.ConditionTrue {
			continue
		}
		x := causeReadinessGate.Found(containers.LastTransitionTime.Time, "gate "+name+" is closed",
			"The containers are ready, but nothing has set the pod's readiness gate "+name)
		x.Culprit.Part = name
		if condition.Type != "" {
			status := cmp.Or(string(condition.Status), "not yet open")
			x.Summary = fmt.Sprintf("The containers are ready, but the pod's readiness gate %s is %s", name,
				text.Join(": ", status, condition.Reason, diagnose.Quote(condition.Message)))
			if messages.GateInProgress(condition) {
				x.Allow(gateIsInProgress)
			} else if condition.Message != "" {
				x.Fix = "Mend what the gate reports, such as a load balancer's health check of the pod."
			}
		}
		return x
	}
	return nil
}

// MinReadyRunning finds a ready pod that is waiting out minReadySeconds.
func MinReadyRunning(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	if !pod.Ready || pass.Available(pod) {
		return nil
	}
	x := causeMinReady.Found(pod.ReadyChanged, "waiting out minReadySeconds", fmt.Sprintf(
		"A pod must stay ready for minReadySeconds %d (%s) before it counts as available: %s to go",
		int(pass.MinReady.Seconds()), text.Span(pass.MinReady),
		text.Age(pod.ReadyChanged.Add(pass.MinReady).Sub(pass.Now))))
	x.Quiet = pass.MinReady <= diagnose.Unremarkable
	return x
}
