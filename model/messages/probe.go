package messages

import (
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model/text"
)

// A ProbeKind is one of a container's three probes, as it is written in a sentence.
type ProbeKind string

// The probes.
const (
	Startup   ProbeKind = "startup"
	Liveness  ProbeKind = "liveness"
	Readiness ProbeKind = "readiness"
)

// Failed matches the event in which the probe fails.
func (k ProbeKind) Failed(message string) bool {
	return strings.Contains(message, text.Capital(string(k))+" probe")
}

// Kills matches the event in which the probe has its container killed.
func (k ProbeKind) Kills(message string) bool {
	return strings.Contains(message, "failed "+string(k)+" probe")
}

// A ProbeFault is how a probe failed.
type ProbeFault int

// The faults.
const (
	ProbeFailed ProbeFault = iota // as its output says
	ProbeCommandInvalid
	ProbePortUnknown
	ProbeRefused
	ProbeNotConnected // within its timeout, which is how gRPC tells of a closed port
	ProbeTimedOut
	ProbeSilent
	ProbeClientError // an HTTP status that says that the request is wrong
)

// A ProbeFailure is what an Unhealthy event says.
type ProbeFailure struct {
	Fault ProbeFault
	// Detail is the probe's output, or the name of the port that is unknown.
	Detail string
	// RefusedPort is zero unless the kubelet's own connection was refused.
	RefusedPort int
}

// CannotPass reports whether the probe cannot even be made, whatever the program does.
func (p ProbeFailure) CannotPass() bool {
	return p.Fault == ProbeCommandInvalid || p.Fault == ProbePortUnknown
}

// Misplaced reports whether the probe looks wrong in itself, so that waiting will hardly help.
func (p ProbeFailure) Misplaced() bool { return p.CannotPass() || p.Fault == ProbeClientError }

var (
	probeOutput = regexp.MustCompile(`(?s)^\w+ probe (?:failed|errored[^:]*): ?(.*)`)
	clientError = regexp.MustCompile(`statuscode: 40[0-5]`)
	unknownPort = regexp.MustCompile(`strconv.Atoi: parsing "([^"]+)"|port "?([\w-]+)"? not found`)
	refusedAt   = regexp.MustCompile(`:(\d+): (?:connect: )?connection refused`)
	// The kubelet's gRPC probe and grpc_health_probe use the same words.
	notConnected = regexp.MustCompile(`failed to connect service "[^"]*:(\d+)"`)
)

// ReadProbeFailure reads an Unhealthy event. A command's output is the program's own, and so says less of the probe.
func ReadProbeFailure(message string, probe *corev1.Probe) ProbeFailure {
	m := probeOutput.FindStringSubmatch(message)
	if m == nil {
		return ProbeFailure{Detail: message}
	}
	output, runsCommand := m[1], probe.Exec != nil
	command, port := readBadCommand(output), unknownPort.FindStringSubmatch(output)
	failure := ProbeFailure{Detail: strings.Replace(output, "HTTP probe failed with statuscode:", "HTTP status", 1)}
	switch {
	case runsCommand && command != nil:
		failure.Fault, failure.Detail = ProbeCommandInvalid, command.Name+" cannot be run: "+command.Reason
	case !runsCommand && port != nil:
		failure.Fault, failure.Detail = ProbePortUnknown, port[1]+port[2]
	case containsAny(output, "connection refused"):
		failure.Fault = ProbeRefused
		if at := refusedAt.FindStringSubmatch(output); at != nil && !runsCommand {
			failure.RefusedPort, _ = strconv.Atoi(at[1]) // digits
		}
	case notConnected.MatchString(output):
		failure.Fault = ProbeNotConnected
		if !runsCommand {
			failure.RefusedPort, _ = strconv.Atoi(notConnected.FindStringSubmatch(output)[1]) // digits
		}
	case containsAny(output, "deadline exceeded", "timeout", "timed out"):
		failure.Fault = ProbeTimedOut
	case strings.TrimSpace(output) == "":
		failure.Fault = ProbeSilent
	case clientError.MatchString(output):
		failure.Fault = ProbeClientError
	}
	return failure
}
