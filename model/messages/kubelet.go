package messages

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

// MissingConfig is a ConfigMap or Secret, or a key of one, that a pod cannot start without.
type MissingConfig struct {
	Kind model.Kind
	// Name is empty for a volume's key, where the kubelet names only the volume.
	Name, Key string
	// Namespace is empty for the pod's own. A storage driver's Secret can be in another.
	Namespace string
}

var (
	missingObject    = regexp.MustCompile(`(?i)\b(secret|configmap)s? "([^"]+)" not found`)
	driversSecret    = regexp.MustCompile(`failed to find the secret (\S+) in the namespace (\S+) with error: .*not found`)
	missingKey       = regexp.MustCompile(`couldn't find key (\S+) in (Secret|ConfigMap) [^/]+/(\S+)`)
	missingVolumeKey = regexp.MustCompile(`references non-existent (secret|config) key: (\S+)`)
)

// ReadMissingConfig reads a complaint about a container's environment or a volume. It returns nil for any other.
func ReadMissingConfig(message string) *MissingConfig {
	if m := driversSecret.FindStringSubmatch(message); m != nil {
		return &MissingConfig{Kind: model.Secret, Name: m[1], Namespace: m[2]}
	}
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
	// Holders are the pods of the same namespace that have it, if the message names any.
	Holders []string
	// Detaching says that no pod has it any more, and it has yet to come off the other node.
	Detaching bool
}

var (
	mountFailure  = regexp.MustCompile(`for volume "([^"]+)" ?:? ?(.*)`)
	volumeHolders = regexp.MustCompile(`used by pod\(s\) ([\w.-]+(?:, [\w.-]+)*)`)
)

// ReadMountError reads a FailedMount or FailedAttachVolume event.
func ReadMountError(message string) MountError {
	failure := MountError{Reason: message}
	if m := mountFailure.FindStringSubmatch(message); m != nil {
		failure.Volume, failure.Reason = m[1], m[2]
	}
	failure.WrongType = containsAny(failure.Reason, "type check failed")
	failure.InUse = containsAny(failure.Reason, "already used by", "exclusively attached")
	failure.Detaching = containsAny(failure.Reason, "exclusively attached")
	if m := volumeHolders.FindStringSubmatch(failure.Reason); m != nil {
		failure.Holders = strings.Split(m[1], ", ")
	}
	return failure
}

// SettingOwnership is the reason of the warning with which a kubelet reports how far it has got with an fsGroup.
const SettingOwnership = "VolumePermissionChangeInProgress"

// IsAside matches the reasons of warnings that do not keep a pod from starting, or do not any more once it has a node.
func IsAside(reason string) bool {
	return slices.Contains([]string{
		"FailedScheduling", "FailedScaleUp", "FailedBinding", "DNSConfigForming", "MissingClusterDNS", "PolicyViolation",
		"FailedToRetrieveImagePullSecret", "InvalidEnvironmentVariableNames", "LoggingDisabled",
	}, reason)
}

// A Discard is why a kubelet evicted a pod or turned it away.
type Discard struct {
	Words   string
	Evicted bool
	// OverOwnLimit says that the pod was evicted for what it used itself, and not for the state of the node.
	OverOwnLimit bool
	// WithNode says that it ended, or was turned away, only because its node was shutting down.
	WithNode bool
}

// ReadDiscard reads a failed pod's status.
func ReadDiscard(reason, message string) Discard {
	evicted := reason == "Evicted"
	return Discard{
		Words: strings.TrimPrefix(message, "Pod was rejected: "), Evicted: evicted,
		OverOwnLimit: evicted && containsAny(message, "exceed") && containsAny(message, "limit"),
		WithNode:     reason == "Terminated" || reason == "NodeLost" || containsAny(reason, "shutdown"),
	}
}

// IsDiscardReason matches the reasons of the events with which a kubelet evicts a pod or turns it away.
func IsDiscardReason(reason string) bool {
	return reason == "Evicted" || strings.HasPrefix(reason, "OutOf") || containsAny(reason,
		"affinity", "nodeports", "admission", "forbidden", "apparmor", "notsupported", "doesnotmatch", "toleration")
}

// GateInProgress reports whether a readiness gate's controller says that it is still at work. GKE's gives no status.
func GateInProgress(condition corev1.PodCondition) bool {
	return condition.Status != corev1.ConditionFalse ||
		containsAny(condition.Reason+" "+condition.Message, "progress", "waiting", "pending", "initial")
}
