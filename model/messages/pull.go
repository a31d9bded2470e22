package messages

import (
	"path"
	"slices"
	"strings"
)

// A PullFault is why an image could not be pulled.
type PullFault int

// The faults.
const (
	PullFailed PullFault = iota // for a reason that no pattern knows
	InvalidImageName
	NeverPulled
	WrongPlatform
	RateLimited
	RegistryUnreachable
	Unauthorized
	ImageNotFound
)

// The order matters: a platform error also ends in "not found", and a failed token request wraps a network error.
var pullSigns = []struct {
	fault PullFault
	signs []string
}{
	{InvalidImageName, []string{"invalid reference format", "couldn't parse image", "invalidimagename"}},
	{NeverPulled, []string{"pull policy of never"}},
	{WrongPlatform, []string{
		"no match for platform", "no image found in manifest list", "no image found in image index", "no matching manifest",
	}},
	{RateLimited, []string{"too many requests", "toomanyrequests", "qps exceeded"}},
	{RegistryUnreachable, []string{
		"no such host", "i/o timeout", "connection refused", "dial tcp", "x509:", "http response to https", "unreachable",
		"handshake timeout", "connection reset", "service unavailable", "bad gateway",
	}},
	{Unauthorized, []string{
		"access denied", "authoriz", "authentication required", "403 forbidden", "resource is denied", "invalid username",
		"anonymous token", "basic auth credentials",
	}},
	{ImageNotFound, []string{"not found", "manifest unknown"}},
}

var pullReasons = []string{
	"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError",
	"RegistryUnavailable", "SignatureValidationFailed",
}

// IsPullReason reports whether a container that waits for this reason lacks its image.
func IsPullReason(reason string) bool { return slices.Contains(pullReasons, reason) }

// OmitsPullError is true of an older kubelet's back-off, whose error is only in an event.
func OmitsPullError(reason, message string) bool {
	return reason == "ImagePullBackOff" && !strings.Contains(message, "ErrImagePull")
}

// IsPullError matches the event that has a failed pull's error.
func IsPullError(message string) bool { return strings.Contains(message, "Failed to pull image") }

// A PullError is a failed pull.
type PullError struct {
	Fault PullFault
	// Detail is the innermost error, without the names and URLs around it.
	Detail string
}

// ReadPullError reads a waiting container's reason and message.
func ReadPullError(reason, message, image string) PullError {
	failure := PullError{Detail: strings.TrimLeft(message[strings.LastIndex(message, `": `)+1:], ": ")}
	symptoms := reason + " " + withoutNames(message, image)
	for _, known := range pullSigns {
		if containsAny(symptoms, known.signs...) {
			failure.Fault = known.fault
			break
		}
	}
	return failure
}

// withoutNames keeps an image's own name from passing for a symptom. Runtimes write it with and without its registry
// and its tag, but each form has a slash or is the whole of what was asked for.
func withoutNames(message, image string) string {
	repository, _, _ := strings.Cut(image, "@")
	repository, _, _ = strings.Cut(path.Base(repository), ":")
	words := strings.Fields(strings.ReplaceAll(message, image, ""))
	return strings.Join(slices.DeleteFunc(words, func(word string) bool {
		return strings.Contains(word, "://") || strings.Contains(word, "/"+repository) && word != "i/o"
	}), " ")
}
