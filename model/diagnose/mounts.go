package diagnose

import (
	"cmp"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
)

var causeMountFailed = declare(Cause{
	ID: "mount-failed", Stage: Starting, Grace: volumeGrace, Topics: []string{"volume"},
	GraceNote: "none for a `hostPath` of the wrong type",
	Meaning:   "A volume does not attach or mount. The reason is quoted.",
})

func mountFails(f *facts, pod *model.Pod) *finding {
	e := f.lastSetupEvent(pod, "FailedAttachVolume", "FailedMount", "FailedMapVolume")
	if e == nil {
		return nil
	}
	namesVolume := func(e *model.Event) bool { return e.Warning && messages.ReadMountError(e.Message).Volume != "" }
	e = cmp.Or(f.newest(pod.UID, namesVolume), e)
	failure := messages.ReadMountError(e.Message)
	missing := messages.ReadMissingConfig(failure.Reason)
	summary := text.Join(" ", "The pod cannot start: volume", failure.Volume, "does not mount:", quote(failure.Reason))
	var x *finding
	switch {
	case missing != nil:
		x = f.missingConfig(pod, missing, failure.Volume, e.First)
	case failure.InUse && f.oldCannotGoFirst():
		x = causeSurgeDeadlock.found(e.First, "deadlock: an old pod holds its volume", summary)
		x.add("A deadlock: an old pod holds the volume, and maxUnavailable 0 does not let it go first.")
		x.topics, x.fix = causeMountFailed.Topics, "Use the Recreate strategy for a volume that only one node can attach."
	default:
		x = causeMountFailed.found(e.First, text.Join(" ", "cannot mount volume", failure.Volume), summary)
		x.culprit.part = failure.Volume
		if failure.WrongType {
			x.grace = 0
		}
	}
	x.citeEvent(e)
	return x
}
