package setup

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/scheduling"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

// slowDiskGrace is for a cloud that is slow or busy.
const slowDiskGrace = 3 * time.Minute

var causeMountFailed = diagnose.Declare(diagnose.Cause{
	ID: "mount-failed", Stage: diagnose.Starting, Grace: time.Minute, Topics: []string{"volume"},
	Meaning: "A volume does not attach or mount. The reason is quoted.",
})

var (
	mountTimedOut   = causeMountFailed.Variant(slowDiskGrace, "after a timeout")
	diskIsDetaching = causeMountFailed.Variant(upstream.ForcedDetach+time.Minute, "while it comes off another node")
	wrongHostPath   = causeMountFailed.Variant(0, "for a `hostPath` of the wrong type")
)

var isMountFailure = diagnose.Because("FailedAttachVolume", "FailedMount", "FailedMapVolume")

// hasAttachedSince reports whether a failure is over. One that names no volume only sums up the others.
func hasAttachedSince(pass *diagnose.Pass, pod *model.Pod, failure *model.Event) bool {
	if !isMountFailure(failure) {
		return false
	}
	volume := messages.ReadMountError(failure.Message).Volume
	success := pass.NewestEvent(pod.UID, func(e *model.Event) bool {
		return e.Reason == "SuccessfulAttachVolume" && !e.Last.Before(failure.Last) &&
			(volume == "" || volume == messages.ReadMountError(e.Message).Volume)
	})
	return success != nil
}

// MountFails finds a pod whose volume does not attach or mount.
func MountFails(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	e := LastEvent(pass, pod, "FailedAttachVolume", "FailedMount", "FailedMapVolume")
	if e == nil {
		return nil
	}
	e = cmp.Or(pass.NewestEvent(pod.UID, func(e *model.Event) bool {
		return isMountFailure(e) && messages.ReadMountError(e.Message).Volume != "" && !hasAttachedSince(pass, pod, e)
	}), e)
	failure := messages.ReadMountError(e.Message)
	missing := messages.ReadMissingConfig(failure.Reason)
	summary := text.Join(" ", "The pod cannot start: volume", failure.Volume, "does not mount:",
		diagnose.Quote(failure.Reason))
	isMoving := isComingOffNode(pass, pod, failure)
	var x *diagnose.Finding
	switch {
	case missing != nil:
		x = missingConfig(pass, pod, missing, failure.Volume, e.First)
	case failure.InUse && !isMoving && pass.OldCannotGoFirst():
		x = scheduling.CauseSurgeDeadlock.Found(e.First, "deadlock: an old pod holds its volume", summary)
		x.Add("A deadlock: an old pod holds the volume, and maxUnavailable 0 does not let it go first.")
		x.Topics = causeMountFailed.Topics
		x.Fix = "Use the Recreate strategy for a volume that only one node can attach."
	default:
		x = causeMountFailed.Found(e.First, text.Join(" ", "cannot mount volume", failure.Volume), summary)
		x.Culprit.Part = failure.Volume
		switch {
		case failure.WrongType:
			x.Allow(wrongHostPath)
		case isMoving:
			x.Allow(diskIsDetaching)
			x.External, x.Brief = true, "its volume is still on another node"
			x.Fix = "Find why the volume does not come off the other node."
		case messages.IsPassing(failure.Reason):
			x.Allow(mountTimedOut)
		}
	}
	x.CiteEvent(e)
	return x
}

// isComingOffNode is true of a volume whose last user has gone or is going. The warning is not given again when it
// does.
func isComingOffNode(pass *diagnose.Pass, pod *model.Pod, failure messages.MountError) bool {
	if failure.Detaching {
		old := pass.OldTemplate()
		return old == nil || podspec.SharedClaim(pass.Namespace, &pod.Full.Spec, &old.Spec) == ""
	}
	isOwn := func(name string) bool { return strings.HasPrefix(name, pass.Name+"-") }
	stillHolds := func(p *model.Pod) bool { return p != pod && p.Active() && slices.Contains(failure.Holders, p.Name) }
	return len(failure.Holders) > 0 && len(lists.Filter(failure.Holders, isOwn)) == len(failure.Holders) &&
		!slices.ContainsFunc(pass.AllPods, stillHolds) && !pass.OldCannotGoFirst()
}
