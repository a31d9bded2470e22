package diagnose

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

var (
	causeClaimMissing = declare(Cause{
		ID: "claim-missing", Stage: Placing, Topics: []string{"volume"},
		Meaning: "The pod's PersistentVolumeClaim does not exist, or is being deleted.",
		Fix:     "Create the claim, or correct its name.",
	})
	causeClaimUnbound = declare(Cause{
		ID: "claim-unbound", Stage: Placing, Grace: time.Minute, Topics: []string{"volume"},
		Meaning: "The pod's PersistentVolumeClaim has no volume.",
		Fix:     "Give the claim a StorageClass that works, or a volume to bind to.",
	})
)

var (
	ephemeralClaim   = causeClaimMissing.Variant(15*time.Second, "for an ephemeral volume's claim")
	beingProvisioned = causeClaimUnbound.Variant(upstream.VolumeBindTimeout, "while a provisioner is at work, or may be")
	noVolumeIsComing = causeClaimUnbound.Variant(15*time.Second, "once it has failed for a lasting reason, or the volume is lost")
)

const notScheduled = "The pod cannot be scheduled: "

// claimUnusable finds a pod that the scheduler has refused for one of its claims, or whose volume is being made now.
func claimUnusable(f *facts, pod *model.Pod) *finding {
	scheduled := pod.Condition(corev1.PodScheduled)
	if pod.Node != "" || scheduled.Status != corev1.ConditionFalse {
		return nil
	}
	since := f.schedulableSince(pod, scheduled.LastTransitionTime.Time)
	if x := f.readClaimFault(pod, messages.ReadUnschedulable(scheduled.Message).Claim, since); x != nil {
		x.citeFirst("the scheduler", scheduled.Message)
		return x
	}
	// The condition stays as it is while the scheduler, having found a node since, waits for the pod's volumes.
	refused := scheduled.LastTransitionTime.Time
	if e := f.newest(pod.UID, because("FailedScheduling")); e != nil {
		refused = model.Latest(refused, e.Last)
	}
	if f.provisioningOf(pod).movedSince(refused) {
		return f.claimsUnbound(pod, since)
	}
	return nil
}

// readClaimFault returns nil if the claims are sound, and only the nodes do not fit them.
func (f *facts) readClaimFault(pod *model.Pod, fault *messages.ClaimFault, since time.Time) (x *finding) {
	if fault == nil {
		return nil
	}
	claim := notScheduled + "PersistentVolumeClaim " + fault.Name
	switch fault.State {
	case messages.ClaimMissing:
		x = causeClaimMissing.found(since, "no claim "+fault.Name, claim+" does not exist")
	case messages.ClaimDeleting:
		x = causeClaimMissing.found(since, "no claim "+fault.Name, claim+" is being deleted")
		f.blameLeavingClaim(x, fault.Name)
	case messages.ClaimLost:
		x = causeClaimUnbound.found(since, "claim "+fault.Name+" has lost its volume",
			claim+" is Lost, since its volume "+fault.Volume+" no longer exists")
		x.Allow(noVolumeIsComing)
		x.external = f.outlivesReleases(fault.Name)
		x.fix = "Restore that volume, or delete the claim and the pod to start with an empty one."
	case messages.ClaimNotMade:
		x = f.ephemeralClaimRefused(pod, since)
	case messages.ClaimUnbound:
		x = f.claimsUnbound(pod, since)
	}
	if x == nil {
		return nil
	}
	if fault.Name != "" {
		x.culprit.Ref = f.ref(model.Claim, fault.Name)
	}
	if fault.State != messages.ClaimUnbound { // that one has its command
		x.suggest(f.Kubectl("describe", "persistentvolumeclaims"))
	}
	return x
}

func (f *facts) ephemeralClaimRefused(pod *model.Pod, since time.Time) *finding {
	e := f.newest(pod.UID, because("FailedBinding"))
	if e == nil || f.provisioningOf(pod).movedSince(e.Last) {
		return nil
	}
	x := causeClaimMissing.found(since, "its ephemeral volume gets no claim",
		notScheduled+"the claim for its ephemeral volume is refused: "+quote(messages.RefusalReason(e.Message)))
	x.Allow(ephemeralClaim)
	x.fix = ""
	x.citeEvent(e)
	return x
}

func namesOf(refs []model.Ref) (names []string) {
	for _, ref := range refs {
		names = append(names, ref.Name)
	}
	return names
}

// outlivesReleases is true of a claim from a StatefulSet's claim templates, which no revision holds.
func (f *facts) outlivesReleases(claim string) bool {
	return slices.ContainsFunc(f.ClaimPrefixes, func(prefix string) bool { return strings.HasPrefix(claim, prefix) })
}

func (f *facts) blameLeavingClaim(x *finding, name string) {
	x.culprit.Ref = f.ref(model.Claim, name)
	x.external, x.fix = f.outlivesReleases(name), "Save its data if you need it: a deletion cannot be taken back."
	x.explain = func(a *account) {
		claims, _ := lookup[*corev1.PersistentVolumeClaim](f, f.ref(model.Claim, name))
		for _, claim := range claims {
			others := filter(claim.Finalizers, func(finalizer string) bool { return finalizer != "kubernetes.io/pvc-protection" })
			if len(others) > 0 {
				a.add("It is held by finalizer %s.", text.List(others, 3))
			} else {
				a.add("It goes once no pod uses it, so save its data now if you need it.")
			}
		}
	}
}
