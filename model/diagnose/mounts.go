package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

// slowDiskGrace is for a cloud that is slow or busy.
const slowDiskGrace = 3 * time.Minute

var causeMountFailed = declare(Cause{
	ID: "mount-failed", Stage: Starting, Grace: time.Minute, Topics: []string{"volume"},
	Meaning: "A volume does not attach or mount. The reason is quoted.",
})

var (
	mountTimedOut   = causeMountFailed.Variant(slowDiskGrace, "after a timeout")
	diskIsDetaching = causeMountFailed.Variant(upstream.ForcedDetach+time.Minute, "while it comes off another node")
	wrongHostPath   = causeMountFailed.Variant(0, "for a `hostPath` of the wrong type")
)

var isMountFailure = because("FailedAttachVolume", "FailedMount", "FailedMapVolume")

// hasAttachedSince reports whether a failure is over. One that names no volume only sums up the others.
func (f *facts) hasAttachedSince(pod *model.Pod, failure *model.Event) bool {
	if !isMountFailure(failure) {
		return false
	}
	volume := messages.ReadMountError(failure.Message).Volume
	success := f.newest(pod.UID, func(e *model.Event) bool {
		return e.Reason == "SuccessfulAttachVolume" && !e.Last.Before(failure.Last) &&
			(volume == "" || volume == messages.ReadMountError(e.Message).Volume)
	})
	return success != nil
}

func mountFails(f *facts, pod *model.Pod) *finding {
	e := f.lastSetupEvent(pod, "FailedAttachVolume", "FailedMount", "FailedMapVolume")
	if e == nil {
		return nil
	}
	e = cmp.Or(f.newest(pod.UID, func(e *model.Event) bool {
		return isMountFailure(e) && messages.ReadMountError(e.Message).Volume != "" && !f.hasAttachedSince(pod, e)
	}), e)
	failure := messages.ReadMountError(e.Message)
	missing := messages.ReadMissingConfig(failure.Reason)
	summary := text.Join(" ", "The pod cannot start: volume", failure.Volume, "does not mount:", quote(failure.Reason))
	isMoving := f.isComingOffNode(pod, failure)
	var x *finding
	switch {
	case missing != nil:
		x = f.missingConfig(pod, missing, failure.Volume, e.First)
	case failure.InUse && !isMoving && f.oldCannotGoFirst():
		x = causeSurgeDeadlock.found(e.First, "deadlock: an old pod holds its volume", summary)
		x.add("A deadlock: an old pod holds the volume, and maxUnavailable 0 does not let it go first.")
		x.topics, x.fix = causeMountFailed.Topics, "Use the Recreate strategy for a volume that only one node can attach."
	default:
		x = causeMountFailed.found(e.First, text.Join(" ", "cannot mount volume", failure.Volume), summary)
		x.culprit.part = failure.Volume
		switch {
		case failure.WrongType:
			x.Allow(wrongHostPath)
		case isMoving:
			x.Allow(diskIsDetaching)
			x.external, x.brief = true, "its volume is still on another node"
			x.fix = "Find why the volume does not come off the other node."
		case messages.IsPassing(failure.Reason):
			x.Allow(mountTimedOut)
		}
	}
	x.citeEvent(e)
	return x
}

// isComingOffNode is true of a volume whose last user has gone or is going. The warning is not given again when it does.
func (f *facts) isComingOffNode(pod *model.Pod, failure messages.MountError) bool {
	if failure.Detaching {
		old := f.oldTemplate()
		return old == nil || podspec.SharedClaim(f.Namespace, &pod.Full.Spec, &old.Spec) == ""
	}
	isOwn := func(name string) bool { return strings.HasPrefix(name, f.Name+"-") }
	stillHolds := func(p *model.Pod) bool { return p != pod && p.Active() && slices.Contains(failure.Holders, p.Name) }
	return len(failure.Holders) > 0 && len(filter(failure.Holders, isOwn)) == len(failure.Holders) &&
		!slices.ContainsFunc(f.pods, stillHolds) && !f.oldCannotGoFirst()
}
