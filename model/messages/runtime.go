package messages

import (
	"regexp"
	"strings"
)

// A BadCommand is one that the runtime could not run.
type BadCommand struct{ Name, Reason string }

// The first is runc's wording, and the others are crun's. Each gives the name and then the reason.
var badCommands = []*regexp.Regexp{
	regexp.MustCompile(`exec: \\?"([^"\\]+)\\?": (?:stat \S+ )?([^:"]+)`),
	regexp.MustCompile("executable file `([^`]+)` (not found(?: in \\$PATH)?)"),
	regexp.MustCompile("the path `([^`]+)` (?:exists but it )?is (not [a-z ]+)"),
	regexp.MustCompile("exec container process (?:\\([a-z ?]+\\) )?`([^`]+)`: ([^:\"\\n]+)"),
}

func readBadCommand(message string) *BadCommand {
	for _, wording := range badCommands {
		if m := wording.FindStringSubmatch(message); m != nil {
			return &BadCommand{Name: m[1], Reason: m[2]}
		}
	}
	return nil
}

// A StartError is a failure to create or start a container, or a pod's sandbox.
type StartError struct {
	Reason string
	// Command is nil unless it is what failed.
	Command *BadCommand
	// RunsAsRoot says that runAsNonRoot forbids the image's user.
	RunsAsRoot bool
	// CacheBehind is about the kubelet's own copy of a ConfigMap or Secret, which catches up.
	CacheBehind bool
	OutOfMemory bool
	// NodeBusy says that the node's runtime was slow, or its network plugin not up to it.
	NodeBusy bool
}

// A runtime that outlasts the kubelet's patience keeps the name, and so refuses the next try too.
func isRuntimeSlow(message string) bool {
	return containsAny(message, "deadline exceeded", "deadlineexceeded", "is reserved", "likely due to system load")
}

// ReadStartError reads a container's waiting or terminated state.
func ReadStartError(message string) StartError {
	failure := StartError{
		Reason: lastClauses(message, 4), Command: readBadCommand(message), RunsAsRoot: containsAny(message, "runasnonroot"),
		CacheBehind: containsAny(message, "failed to sync"), OutOfMemory: containsAny(message, "oom-killed"),
		NodeBusy: isRuntimeSlow(message),
	}
	if failure.RunsAsRoot {
		failure.Reason, _, _ = strings.Cut(message, " (pod:")
	}
	return failure
}

// ReadSandboxError reads a FailedCreatePodSandBox or NetworkNotReady event.
func ReadSandboxError(message string) StartError {
	return StartError{
		Reason: lastClauses(message, 3), OutOfMemory: containsAny(message, "oom-killed"),
		NodeBusy: isRuntimeSlow(message) || containsAny(message, "setup network", "pod network", "network plugin"),
	}
}

// A SystemError is an error of the operating system's that a program has passed on in its log.
type SystemError int

// The errors that point at something in the pod's spec.
const (
	NoSystemError SystemError = iota
	WrongExecutableFormat
	NotPermitted
)

// ReadSystemError reads a line of a log.
func ReadSystemError(line string) SystemError {
	switch {
	case containsAny(line, "exec format error"):
		return WrongExecutableFormat
	case containsAny(line, "permission denied", "read-only file system", "not permitted"):
		return NotPermitted
	}
	return NoSystemError
}

// IsConnectionTrouble reports whether a line of a log says that the program cannot reach something, or waits for it.
func IsConnectionTrouble(line string) bool {
	return containsAny(line,
		"connect", "econnrefused", "refused", "no such host", "enotfound", "unreachable", "no route to host", "timed out",
		"timeout", "unavailable", "waiting for", "dial ", "could not resolve", "bad address", "name resolution",
		"not known", "unknownhost", "host not found", "eai_again",
		"retries", "giving up", "gave up")
}
