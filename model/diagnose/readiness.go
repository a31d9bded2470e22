package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// warmUpGrace is for a program that is not ready yet, and does not say with a startup probe how long it needs.
const warmUpGrace = time.Minute

var (
	causeStarting = declare(Cause{
		ID: "starting", Stage: Resting, Effect: Waits, Topics: []string{"startup"},
		Meaning: "A container is within the time that its startup probe allows, even past the progress deadline.",
	})
	causeNotReady = declare(Cause{
		ID: "not-ready", Stage: GettingReady, Grace: warmUpGrace, Topics: []string{"readiness", "port"},
		Properties: Properties{DependencyMayExplain: true, StillRuns: true},
		Meaning:    "A container's readiness probe fails.",
		Fix:        "Correct the probe, or see in its log why the program is not ready.",
	})
	causeReadinessGate = declare(Cause{
		ID: "readiness-gate", Stage: GettingReady, Grace: warmUpGrace, Topics: []string{"gates"},
		Meaning: "The containers are ready, but a readiness gate is not set.",
		Fix:     "Check the controller that owns that gate.",
	})
	causeMinReady = declare(Cause{
		ID: "min-ready", Stage: Resting, Effect: Waits,
		Meaning: "A ready pod is waiting out `minReadySeconds`.",
	})
)

var (
	wasReadyBefore  = causeNotReady.Variant(20*time.Second, "for a pod that was ready")
	probeLooksWrong = causeNotReady.Variant(20*time.Second, "for a missing command, or a new probe with a 4xx or an undeclared port")
	programIsAtWork = causeNotReady.NoLimit("while its log shows progress")
	slowStart       = causeNotReady.AtLeast("twice what other pods took to start")
	probesOwnTime   = causeNotReady.AtLeast("what its probes' own settings allow")
	probesDelays    = causeNotReady.Plus("the probe's initial delay, the startup probe's time and what `successThreshold` takes")
	// GKE gives a load balancer 10 minutes to take a pod in.
	gateIsInProgress = causeReadinessGate.Variant(11*time.Minute, "if the gate's controller says that it is at work")
)

func startupProbeRunning(f *facts, pod *model.Pod) *finding {
	c := pod.Container(func(c *model.Container) bool {
		return c.Spec.StartupProbe != nil && !c.Started && c.State.Running != nil
	})
	if c == nil {
		return nil
	}
	probe, started := c.Spec.StartupProbe, c.State.Running.StartedAt.Time
	allowed := text.Span(patience(probe))
	x := causeStarting.found(started, "starting, within its startup probe's "+allowed, fmt.Sprintf(
		"%s has been starting for %s of the %s that its startup probe allows, so failed probes are expected",
		text.Capital(c.String()), f.ago(started), allowed))
	x.quiet = f.age(started) < worthAsking
	x.explain = func(a *account) {
		var failure messages.ProbeFailure
		if e := f.newest(pod.UID, saying(c, messages.Startup.Failed)); e != nil {
			failure = messages.ReadProbeFailure(e.Message, probe)
			a.add("It asks %s: %s.", podspec.ProbeTarget(probe), describeProbeFailure(failure, probe))
		}
		f.quoteRunningLog(a, pod, c, failure.RefusedPort)
	}
	return x.in(c)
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

// readinessFails finds a container that runs, and whose readiness probe does not pass.
func readinessFails(f *facts, pod *model.Pod) *finding {
	u, found := f.unreadinessOf(pod)
	if !found {
		return nil
	}
	return f.notReady(pod, u)
}

// readinessHasFailed is for a container beside one that fails. That alone can keep it from being ready, so this waits
// for an event that tells of the probe's failure.
func readinessHasFailed(f *facts, pod *model.Pod) *finding {
	u, found := f.unreadinessOf(pod)
	if !found || u.failed == nil {
		return nil
	}
	return f.notReady(pod, u)
}

func (f *facts) unreadinessOf(pod *model.Pod) (u unreadiness, found bool) {
	c := pod.Container(func(c *model.Container) bool {
		return c.State.Running != nil && !c.Ready && c.Spec.ReadinessProbe != nil
	})
	if c == nil {
		return u, false
	}
	probe := c.Spec.ReadinessProbe
	u = unreadiness{
		container: c, probe: probe, started: c.State.Running.StartedAt.Time,
		failed: f.newest(pod.UID, saying(c, messages.Readiness.Failed)), declaredPorts: f.undeclaredPort(probe, c),
	}
	if u.failed != nil {
		u.failure = messages.ReadProbeFailure(u.failed.Message, probe)
	}
	if pod.ReadyChanged.Sub(u.started) > time.Second {
		u.lostAt = pod.UnreadySince()
	}
	return u, true
}

func (f *facts) notReady(pod *model.Pod, u unreadiness) *finding {
	c, probe, since := u.container, u.probe, u.since()
	isEarly := f.age(since) < seconds(probe.InitialDelaySeconds)+unremarkable
	isLongDelay := isEarly && probe.InitialDelaySeconds > 15
	brief, summary := f.describeUnreadiness(u, isLongDelay)
	x := causeNotReady.found(since, brief, summary)
	f.allowForReadiness(x, u)
	x.quiet = isEarly && !isLongDelay
	if u.lostAt.IsZero() && !u.failure.CannotPass() {
		x.whileAtWork = programIsAtWork
	}
	x.citeEvent(u.failed)
	if u.declaredPorts != "" {
		x.add("The container declares port %s.", u.declaredPorts)
	}
	if probe.SuccessThreshold > 1 {
		x.add("It must pass %d times in a row, %ds apart (successThreshold).", probe.SuccessThreshold, probe.PeriodSeconds)
	}
	f.addFailingLiveness(x, pod, c)
	x.explain = func(a *account) { f.quoteRunningLog(a, pod, c, u.failure.RefusedPort) }
	return x.in(c)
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

func (f *facts) allowForReadiness(x *finding, u unreadiness) {
	spec, delay, period := u.container.Spec, seconds(u.probe.InitialDelaySeconds), seconds(u.probe.PeriodSeconds)
	looksWrong := u.failure.Misplaced() || u.declaredPorts != ""
	switch {
	case !u.lostAt.IsZero():
		x.Allow(wasReadyBefore)
	case u.failure.CannotPass() || looksWrong && !f.hasPassedBefore(u):
		x.Allow(probeLooksWrong)
		x.Extend(probesOwnTime, 2*period)
		x.Extend(slowStart, 2*usualStart(f))
		x.Extend(probesDelays, delay)
	default:
		x.Extend(probesDelays, delay)
		x.Extend(probesOwnTime, patience(u.probe))
		x.Extend(slowStart, 2*usualStart(f))
		if spec.LivenessProbe != nil { // with no startup probe, this delay is how people say how long a start takes
			x.Extend(probesOwnTime, min(seconds(spec.LivenessProbe.InitialDelaySeconds), longestWork))
		}
	}
	if mayStillBeStarting := spec.StartupProbe != nil && u.lostAt.IsZero() && u.failed == nil; mayStillBeStarting {
		x.Extend(probesDelays, patience(spec.StartupProbe))
	}
	x.Extend(probesDelays, period*time.Duration(max(u.probe.SuccessThreshold-1, 0)))
}

// hasPassedBefore reports whether serving pods have the same probe, which then is not wrong in itself.
func (f *facts) hasPassedBefore(u unreadiness) bool {
	return slices.ContainsFunc(f.Revisions(), func(revision *model.Revision) bool {
		if revision.Template == nil || revision.Count(model.Serving) == 0 {
			return false
		}
		c := podspec.Container(&revision.Template.Spec, u.container.Name)
		return c != nil && c.ReadinessProbe != nil && equality.Semantic.DeepEqual(c.Ports, u.container.Spec.Ports) &&
			podspec.ProbeTarget(c.ReadinessProbe) == podspec.ProbeTarget(u.probe)
	})
}

func (f *facts) describeUnreadiness(u unreadiness, isDelayed bool) (brief, summary string) {
	subject := text.Capital(u.container.String())
	if isDelayed {
		return "waiting out its probe's initial delay", fmt.Sprintf(
			"%s runs, and its readiness probe first asks after initialDelaySeconds %d", subject, u.probe.InitialDelaySeconds)
	}
	brief, state, outcome := "its readiness probe fails", "is not ready", "does not pass"
	if !u.lostAt.IsZero() {
		state = "is no longer ready"
	}
	if u.failed != nil {
		outcome = "fails: " + describeProbeFailure(u.failure, u.probe)
	} else if u.probe.SuccessThreshold > 1 && f.Visibility.Events.Seen() {
		brief, outcome = "its readiness probe is counting passes", "has not failed"
	}
	return brief, fmt.Sprintf("%s runs but %s: its readiness probe (%s) %s", subject, state, podspec.ProbeTarget(u.probe), outcome)
}

func readinessGateClosed(_ *facts, pod *model.Pod) *finding {
	containers := pod.Condition(corev1.ContainersReady)
	if pod.Ready || containers.Status != corev1.ConditionTrue {
		return nil
	}
	for _, gate := range pod.Full.Spec.ReadinessGates {
		name, condition := string(gate.ConditionType), pod.Condition(gate.ConditionType)
		if condition.Status == corev1.ConditionTrue {
			continue
		}
		x := causeReadinessGate.found(containers.LastTransitionTime.Time, "gate "+name+" is closed",
			"The containers are ready, but nothing has set the pod's readiness gate "+name)
		x.culprit.part = name
		if condition.Type != "" {
			status := cmp.Or(string(condition.Status), "not yet open")
			x.summary = fmt.Sprintf("The containers are ready, but the pod's readiness gate %s is %s", name,
				text.Join(": ", status, condition.Reason, quote(condition.Message)))
			if messages.GateInProgress(condition) {
				x.Allow(gateIsInProgress)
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
	x := causeMinReady.found(pod.ReadyChanged, "waiting out minReadySeconds", fmt.Sprintf(
		"A pod must stay ready for minReadySeconds %d (%s) before it counts as available: %s to go",
		int(f.MinReady.Seconds()), text.Span(f.MinReady), text.Age(pod.ReadyChanged.Add(f.MinReady).Sub(f.now))))
	x.quiet = f.MinReady <= unremarkable
	return x
}
