package messages

import (
	"path"
	"regexp"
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
	KubeletBusy
	RateLimited
	RegistryUnreachable
	RegistryFails
	DiskFull
	Unauthorized
	ImageNotFound
)

func anyOf(signs ...string) func(string) bool {
	return func(symptoms string) bool { return containsAny(symptoms, signs...) }
}

// surelyMissing is the registry's own answer about the image, which it gives only to one who may see the repository.
var surelyMissing = regexp.MustCompile(`code = NotFound|manifest unknown|name unknown|MANIFEST_UNKNOWN| not found(\]|,|;|$)`)

// The order matters. A platform error also ends in "not found". A failed request for a token is a failure "to authorize",
// whatever went wrong. And the kubelet joins the errors of all its credentials, of which one may be anonymous.
var pullSigns = []struct {
	fault   PullFault
	matches func(symptoms string) bool
}{
	{InvalidImageName, anyOf("invalid reference format", "couldn't parse image", "invalidimagename")},
	{NeverPulled, anyOf("pull policy of never")},
	{WrongPlatform, anyOf(
		"no match for platform", "no image found in manifest list", "no image found in image index", "no matching manifest")},
	{KubeletBusy, anyOf("qps exceeded")},
	{DiskFull, anyOf("no space left on device")},
	{RateLimited, anyOf("too many requests", "toomanyrequests", "rate exceeded")},
	{RegistryUnreachable, anyOf(
		"no such host", "i/o timeout", "connection refused", "dial tcp", "x509:", "http response to https", "unreachable",
		"handshake timeout", "connection reset", "timeout exceeded", "deadline exceeded", "timeout awaiting")},
	{RegistryFails, isServerError},
	{ImageNotFound, surelyMissing.MatchString},
	{PullFailed, anyOf("context canceled", "stream error", "goaway", "broken pipe")},
	{Unauthorized, anyOf(
		"access denied", "authoriz", "authentication required", "forbidden", "resource is denied", "invalid username",
		"anonymous token", "basic auth credentials", "denied:")},
	{ImageNotFound, anyOf("not found")},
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

// CRI-O puts the errors of a registry's mirrors before its own.
var mirrorErrors = regexp.MustCompile(`(?s)\(Mirrors also failed: \[.*\]\): `)

// NamesImage reports whether a message is about an image, and not about one whose name merely starts the same.
func NamesImage(message, image string) bool {
	return slices.ContainsFunc([]string{`"`, ": ", " ", ":latest"}, func(end string) bool {
		return strings.Contains(message+" ", image+end)
	})
}

var cloudRegistries = []struct {
	host     *regexp.Regexp
	identity string
}{
	{regexp.MustCompile(`^\d+\.dkr[.-]ecr[^/]*\.(amazonaws\.com(\.cn)?|on\.aws)/`), "IAM role"},
	{regexp.MustCompile(`^(([^/]+\.)?gcr\.io|[^/]+\.pkg\.dev)/`), "IAM service account"},
	{regexp.MustCompile(`^[^/]+\.azurecr\.(io|cn|us)/`), "managed identity"},
}

// NodeIdentity says with what a cloud's nodes sign in to an image's registry. It is empty for any other registry.
func NodeIdentity(image string) string {
	for _, registry := range cloudRegistries {
		if registry.host.MatchString(image) {
			return registry.identity
		}
	}
	return ""
}

// ReadPullError reads a waiting container's reason and message.
func ReadPullError(reason, message, image string) PullError {
	message = mirrorErrors.ReplaceAllString(message, "")
	failure := PullError{Detail: strings.TrimLeft(message[strings.LastIndex(message, `": `)+1:], ": ")}
	symptoms := reason + " " + withoutNames(message, image)
	for _, known := range pullSigns {
		if known.matches(symptoms) {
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
