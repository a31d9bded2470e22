package messages

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

// MissingConfig is a ConfigMap or Secret, or a key of one, that a pod cannot start without.
type MissingConfig struct {
	Kind model.Kind
	// Name is empty for a volume's key, where the kubelet names only the volume.
	Name, Key string
}

var (
	missingObject    = regexp.MustCompile(`(?i)\b(secret|configmap)s? "([^"]+)" not found`)
	missingKey       = regexp.MustCompile(`couldn't find key (\S+) in (Secret|ConfigMap) [^/]+/(\S+)`)
	missingVolumeKey = regexp.MustCompile(`references non-existent (secret|config) key: (\S+)`)
)

// ReadMissingConfig reads a complaint about a container's environment or a volume. It returns nil for any other.
func ReadMissingConfig(message string) *MissingConfig {
	if m := missingObject.FindStringSubmatch(message); m != nil {
		return &MissingConfig{Kind: configKind(m[1]), Name: m[2]}
	}
	if m := missingKey.FindStringSubmatch(message); m != nil {
		return &MissingConfig{Kind: configKind(m[2]), Name: m[3], Key: m[1]}
	}
	if m := missingVolumeKey.FindStringSubmatch(message); m != nil {
		return &MissingConfig{Kind: configKind(m[1]), Key: m[2]}
	}
	return nil
}

func configKind(word string) model.Kind {
	if strings.EqualFold(word, "secret") {
		return model.Secret
	}
	return model.ConfigMap
}

// A MountError is a volume that does not attach or mount.
type MountError struct {
	// Volume is empty in the kubelet's periodic summary, which says less than the error behind it.
	Volume, Reason string
	// WrongType is about a hostPath. InUse says that a pod on another node has the volume.
	WrongType, InUse bool
}

var mountFailure = regexp.MustCompile(`for volume "([^"]+)" ?:? (.*)`)

// ReadMountError reads a FailedMount or FailedAttachVolume event.
func ReadMountError(message string) MountError {
	failure := MountError{Reason: message}
	if m := mountFailure.FindStringSubmatch(message); m != nil {
		failure.Volume, failure.Reason = m[1], m[2]
	}
	failure.WrongType = containsAny(failure.Reason, "type check failed")
	failure.InUse = containsAny(failure.Reason, "already used by", "exclusively attached")
	return failure
}

// A Discard is why a kubelet evicted a pod or turned it away.
type Discard struct {
	Words   string
	Evicted bool
	// OverOwnLimit says that the pod was evicted for what it used itself, and not for the state of the node.
	OverOwnLimit bool
}

// ReadDiscard reads a failed pod's status.
func ReadDiscard(reason, message string) Discard {
	evicted := reason == "Evicted"
	return Discard{
		Words: strings.TrimPrefix(message, "Pod was rejected: "), Evicted: evicted,
		OverOwnLimit: evicted && containsAny(message, "exceed") && containsAny(message, "limit"),
	}
}

// IsDiscardReason matches the reasons of the events with which a kubelet evicts a pod or turns it away.
func IsDiscardReason(reason string) bool {
	return containsAny(reason,
		"evicted", "outof", "affinity", "nodeports", "admission", "forbidden", "apparmor", "notsupported", "toleration")
}

// GateInProgress reports whether a readiness gate's controller says that it is still at work.
func GateInProgress(condition corev1.PodCondition) bool {
	return containsAny(condition.Reason+condition.Message, "progress")
}
