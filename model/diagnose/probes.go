package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var (
	probeOutput = regexp.MustCompile(`(?s)^\w+ probe (?:failed|errored[^:]*): ?(.*)`)
	clientError = regexp.MustCompile(`statuscode: 40[0-5]`)
	unknownPort = regexp.MustCompile(`strconv.Atoi: parsing "([^"]+)"|port "?([\w-]+)"? not found`)
	refusedAt   = regexp.MustCompile(`:(\d+): (?:connect: )?connection refused`)
)

// patience is how long a probe lets a container take from its start.
func patience(probe *corev1.Probe) time.Duration {
	return seconds(probe.InitialDelaySeconds) + seconds(probe.PeriodSeconds)*time.Duration(probe.FailureThreshold)
}

// A probeFailure is what an Unhealthy event says.
type probeFailure struct {
	words string
	// misplaced says that the probe looks wrong in itself, so that waiting will hardly help.
	misplaced, timedOut bool
	// refusedPort is zero unless the kubelet's own connection was refused.
	refusedPort int
}

func readProbeFailure(e *model.Event, probe *corev1.Probe) probeFailure {
	m := probeOutput.FindStringSubmatch(e.Message)
	if m == nil {
		return probeFailure{words: quote(e.Message)}
	}
	output := m[1]
	switch command, port := badCommand.FindStringSubmatch(output), unknownPort.FindStringSubmatch(output); {
	case probe.Exec != nil && command != nil:
		return probeFailure{words: quote(command[1] + " cannot be run: " + command[2]), misplaced: true}
	case probe.Exec == nil && port != nil:
		return probeFailure{words: "the container has no port named " + port[1] + port[2], misplaced: true}
	case containsAny(output, "connection refused"):
		failure := probeFailure{words: "connection refused"}
		if at := refusedAt.FindStringSubmatch(output); at != nil && probe.Exec == nil {
			failure.refusedPort, _ = strconv.Atoi(at[1]) // digits
		}
		return failure
	case containsAny(output, "deadline exceeded", "timeout", "timed out"):
		return probeFailure{words: fmt.Sprintf("no answer within its %ds timeout", probe.TimeoutSeconds), timedOut: true}
	case strings.TrimSpace(output) == "":
		return probeFailure{words: "it exits with an error and says nothing"}
	}
	return probeFailure{words: quote(strings.Replace(output, "HTTP probe failed with statuscode:", "HTTP status", 1)), misplaced: clientError.MatchString(output)}
}

// undeclaredPort returns the container's ports if the probe asks another.
func (f *facts) undeclaredPort(probe *corev1.Probe, c *model.Container) string {
	// A service mesh points probes at its own port, so only a probe that the template has as it is can be blamed.
	if !slices.ContainsFunc(f.Template.Spec.Containers, func(written corev1.Container) bool {
		return slices.ContainsFunc([]*corev1.Probe{written.ReadinessProbe, written.LivenessProbe, written.StartupProbe}, func(p *corev1.Probe) bool {
			return p != nil && podspec.ProbeTarget(p) == podspec.ProbeTarget(probe)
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
		if asked.Type == intstr.String && port.Name != "" {
			declared = append(declared, fmt.Sprintf("%s (%d)", port.Name, port.ContainerPort))
		} else {
			declared = append(declared, fmt.Sprint(port.ContainerPort))
		}
	}
	return text.List(declared, 3)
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
		var failure probeFailure
		if failed != nil {
			failure = readProbeFailure(failed, probe)
			x.refusedPort = failure.refusedPort
			x.add("It asks %s: %s.", podspec.ProbeTarget(probe), failure.words)
			x.citeEvent(failed)
		}
		switch declared := f.undeclaredPort(probe, c); {
		case declared != "":
			x.add("The container declares port %s.", declared)
		case failure.timedOut:
			x.fix = "Raise the probe's timeoutSeconds, or find why the program is slow to answer."
		case c.Spec.StartupProbe == nil && runTime(exit) < 2*patience(probe)+time.Minute && !failure.misplaced:
			x.add("With no startup probe, it has only %s to start.", text.Span(patience(probe)))
			x.fix = "If it is only slow to start, add a startup probe."
		}
		x.citeEvent(killing)
		return x
	}
	return nil
}
