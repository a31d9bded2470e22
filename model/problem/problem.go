// Package problem has the error that rolltop shows to a person: what is wrong, and what to do about it.
package problem

import (
	"fmt"
	"strings"
)

// An Error is a problem and its next step.
type Error struct {
	// Problem starts in lower case and has no full stop, such as "deployment/web was not found in namespace shop".
	Problem string
	// NextStep is a sentence, such as "Choose another namespace with -n". It may be empty.
	NextStep string
	cause    error
}

// New formats a problem as fmt.Errorf does, %w included.
func New(format string, arguments ...any) Error {
	cause := fmt.Errorf(format, arguments...)
	return Error{Problem: cause.Error(), cause: cause}
}

// Next adds the next step.
func (e Error) Next(step string) Error {
	e.NextStep = step
	return e
}

// Error has the problem on its first line and the next step on its second. JSON and recordings keep this form.
func (e Error) Error() string {
	if e.NextStep == "" {
		return e.Problem
	}
	return e.Problem + ".\n" + e.NextStep
}

func (e Error) Unwrap() error { return e.cause }

// Parse reads the form that Error writes, as a recording holds it for a link that is down.
func Parse(message string) Error {
	first, rest, hasNextStep := strings.Cut(message, "\n")
	if !hasNextStep {
		return Error{Problem: message}
	}
	return Error{Problem: strings.TrimSuffix(first, "."), NextStep: rest}
}
