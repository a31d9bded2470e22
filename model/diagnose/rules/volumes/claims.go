// Package volumes finds pods that wait for a PersistentVolumeClaim or its volume before they can be placed.
package volumes

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

var (
	causeClaimMissing = diagnose.Declare(diagnose.Cause{
		ID: "claim-missing", Stage: diagnose.Placing, Topics: []string{"volume"},
		Meaning: "The pod's PersistentVolumeClaim does not exist, or is being deleted.",
		Fix:     "Create the claim, or correct its name.",
	})
	causeClaimUnbound = diagnose.Declare(diagnose.Cause{
		ID: "claim-unbound", Stage: diagnose.Placing, Grace: time.Minute, Topics: []string{"volume"},
		Meaning: "The pod's PersistentVolumeClaim has no volume.",
		Fix:     "Give the claim a StorageClass that works, or a volume to bind to.",
	})
)

var (
	ephemeralClaim      = causeClaimMissing.Variant(15*time.Second, "for an ephemeral volume's claim")
	provisionerIsAtWork = causeClaimUnbound.Variant(upstream.VolumeBindTimeout,
		"while a provisioner is at work, or may be")
	noVolumeIsComing = causeClaimUnbound.Variant(15*time.Second,
		"once it has failed for a lasting reason, or the volume is lost")
)

const notScheduled = "The pod cannot be scheduled: "

// ClaimUnusable finds a pod that the scheduler has refused for one of its claims, or whose volume is being made now.
func ClaimUnusable(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	scheduled := pod.Condition(corev1.PodScheduled)
	if pod.Node != "" || scheduled.Status != corev1.ConditionFalse {
		return nil
	}
	since := SchedulableSince(pass, pod, scheduled.LastTransitionTime.Time)
	if x := readClaimFault(pass, pod, messages.ReadUnschedulable(scheduled.Message).Claim, since); x != nil {
		x.CiteFirst("the scheduler", scheduled.Message)
		return x
	}
	// The condition stays as it is while the scheduler, having found a node since, waits for the pod's volumes.
	refused := scheduled.LastTransitionTime.Time
	if e := pass.NewestEvent(pod.UID, diagnose.Because("FailedScheduling")); e != nil {
		refused = model.Latest(refused, e.Last)
	}
	if provisioningOf(pass, pod).movedSince(refused) {
		return claimsUnbound(pass, pod, since)
	}
	return nil
}

// readClaimFault returns nil if the claims are sound, and only the nodes do not fit them.
func readClaimFault(
	pass *diagnose.Pass, pod *model.Pod, fault *messages.ClaimFault, since time.Time,
) (x *diagnose.Finding) {
	if fault == nil {
		return nil
	}
	claim := notScheduled + "PersistentVolumeClaim " + fault.Name
	switch fault.State {
	case messages.ClaimMissing:
		x = causeClaimMissing.Found(since, "no claim "+fault.Name, claim+" does not exist")
		x.Explain = func(out *diagnose.Text) { tellWhyMissing(pass, out, fault.Name) }
	case messages.ClaimDeleting:
		x = causeClaimMissing.Found(since, "no claim "+fault.Name, claim+" is being deleted")
		BlameLeavingClaim(pass, x, fault.Name)
	case messages.ClaimLost:
		x = causeClaimUnbound.Found(since, "claim "+fault.Name+" has lost its volume",
			claim+" is Lost, since its volume "+fault.Volume+" no longer exists")
		x.Allow(noVolumeIsComing)
		x.External = outlivesReleases(pass, fault.Name)
		x.Fix = "Restore that volume, or delete the claim and the pod to start with an empty one."
	case messages.ClaimNotMade:
		x = ephemeralClaimRefused(pass, pod, since)
	case messages.ClaimUnbound:
		x = claimsUnbound(pass, pod, since)
	}
	if x == nil {
		return nil
	}
	if fault.Name != "" {
		x.Culprit.Ref = pass.Beside(model.Claim, fault.Name)
	}
	if fault.State != messages.ClaimUnbound { // that one has its command
		x.Suggest(pass.Kubectl("describe", "persistentvolumeclaims"))
	}
	return x
}

func ephemeralClaimRefused(pass *diagnose.Pass, pod *model.Pod, since time.Time) *diagnose.Finding {
	e := pass.NewestEvent(pod.UID, diagnose.Because("FailedBinding"))
	if e == nil || provisioningOf(pass, pod).movedSince(e.Last) {
		return nil
	}
	x := causeClaimMissing.Found(since, "its ephemeral volume gets no claim",
		notScheduled+"the claim for its ephemeral volume is refused: "+diagnose.Quote(messages.RefusalReason(e.Message)))
	x.Allow(ephemeralClaim)
	x.Fix = ""
	x.CiteEvent(e)
	return x
}

// NamesOf lists the names of some claims.
func NamesOf(refs []model.Ref) (names []string) {
	for _, ref := range refs {
		names = append(names, ref.Name)
	}
	return names
}

// outlivesReleases is true of a claim from a StatefulSet's claim templates, which no revision holds.
func outlivesReleases(pass *diagnose.Pass, claim string) bool {
	return slices.ContainsFunc(pass.ClaimPrefixes, func(prefix string) bool { return strings.HasPrefix(claim, prefix) })
}

// BlameLeavingClaim makes a claim that is being deleted the culprit of a finding.
func BlameLeavingClaim(pass *diagnose.Pass, x *diagnose.Finding, name string) {
	x.Culprit.Ref = pass.Beside(model.Claim, name)
	x.External, x.Fix = outlivesReleases(pass, name), "Save its data if you need it: a deletion cannot be taken back."
	x.Explain = func(out *diagnose.Text) {
		claims, _ := diagnose.Lookup[*corev1.PersistentVolumeClaim](pass, pass.Beside(model.Claim, name))
		for _, claim := range claims {
			others := lists.Filter(claim.Finalizers, func(finalizer string) bool {
				return finalizer != "kubernetes.io/pvc-protection"
			})
			if len(others) > 0 {
				out.Add("It is held by finalizer %s.", text.List(others, 3))
			} else {
				out.Add("It goes once no pod uses it, so save its data now if you need it.")
			}
		}
	}
}
