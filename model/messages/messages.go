// Package messages reads the cluster's own wordings into typed values. They differ between versions, runtimes and
// clouds, so every pattern is here, and the tests hold a corpus of them. A wording that no pattern knows gives a
// value that says so, and the caller then shows the words themselves.
package messages

import (
	"regexp"
	"slices"
	"strings"
)

// containsAny ignores case. The parts must be in lower case.
func containsAny(message string, parts ...string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(message, part) })
}

// lastClauses returns the end of a chain of wrapped errors, which is where the cause is.
func lastClauses(message string, count int) string {
	clauses := strings.Split(strings.TrimSuffix(message, ": unknown"), ": ")
	return strings.Join(clauses[max(0, len(clauses)-count):], ": ")
}

var boilerplate = regexp.MustCompile(
	`/var/lib/kubelet/pods/[^\s":]*/|\(via /proc/self/fd/\d+\)|rpc error: code = \w+ desc = `)

// WithoutBoilerplate removes the parts of a message that tell a reader nothing.
func WithoutBoilerplate(message string) string { return boilerplate.ReplaceAllString(message, "") }

// serverError wants a status to be called one, since an address or an id can hold the same digits.
var serverError = regexp.MustCompile(`(?i)\b(status|code)\b[a-z :=]{0,30}\b5\d\d[ ,\]]|\bEOF\b`)

func isServerError(message string) bool {
	return serverError.MatchString(message+" ") || containsAny(message,
		"internal server error", "bad gateway", "service unavailable", "gateway timeout", "gateway time-out")
}

// IsPassing reports whether an error says that a server was slow, busy or away, and not that it refuses.
func IsPassing(message string) bool {
	return isServerError(message) || containsAny(message,
		"deadlineexceeded", "deadline exceeded", "timed out", "timeout", "context canceled", "code = aborted",
		"code = unavailable", "in progress", "try again", "throttl", "ratelimit", "rate limit", "rate exceeded",
		"requestlimitexceeded", "too many requests", "connection reset", "connection refused", "leader changed",
		"object has been modified", "status unknown for quota")
}
