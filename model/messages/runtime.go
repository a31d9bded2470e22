package messages

import (
	"regexp"
	"strings"
)

// A BadCommand is one that the runtime could not run.
type BadCommand struct{ Name, Reason string }

var badCommand = regexp.MustCompile(`exec: \\?"([^"\\]+)\\?": (?:stat \S+ )?([^:"]+)`)

func readBadCommand(message string) *BadCommand {
	if m := badCommand.FindStringSubmatch(message); m != nil {
		return &BadCommand{Name: m[1], Reason: m[2]}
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
}

// ReadStartError reads a container's waiting or terminated state.
func ReadStartError(message string) StartError {
	failure := StartError{
		Reason: lastClauses(message, 4), Command: readBadCommand(message), RunsAsRoot: containsAny(message, "runasnonroot"),
		CacheBehind: containsAny(message, "failed to sync"), OutOfMemory: containsAny(message, "oom-killed"),
	}
	if failure.RunsAsRoot {
		failure.Reason, _, _ = strings.Cut(message, " (pod:")
	}
	return failure
}

// ReadSandboxError reads a FailedCreatePodSandBox or NetworkNotReady event.
func ReadSandboxError(message string) StartError {
	return StartError{Reason: lastClauses(message, 3), OutOfMemory: containsAny(message, "oom-killed")}
}

// A SystemError is an error of the operating system's that a program has passed on in its log.
type SystemError int

// The errors that point at something in the pod's spec.
const (
	NoSystemError SystemError = iota
	WrongExecutableFormat
	NotPermitted
	Locked
)

var locked = regexp.MustCompile(`(?i)\block(ed|s|file)?\b|\bflock\b`)

// ReadSystemError reads a line of a log.
func ReadSystemError(line string) SystemError {
	switch {
	case containsAny(line, "exec format error"):
		return WrongExecutableFormat
	case containsAny(line, "permission denied", "read-only file system", "not permitted"):
		return NotPermitted
	case locked.MatchString(line):
		return Locked
	}
	return NoSystemError
}

// IsConnectionTrouble reports whether a line of a log says that the program cannot reach something, or waits for it.
func IsConnectionTrouble(line string) bool {
	return containsAny(line,
		"connect", "econnrefused", "refused", "no such host", "enotfound", "unreachable", "no route to host", "timed out",
		"timeout", "unavailable", "waiting for", "dial ", "could not resolve", "bad address", "name resolution",
		"retries", "giving up", "gave up")
}
