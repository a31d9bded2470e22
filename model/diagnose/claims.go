package diagnose

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// volumeGrace allows for provisioning, and for a disk to move between nodes.
const volumeGrace = time.Minute

var (
	causeClaimMissing = declare(Cause{
		ID: "claim-missing", Stage: Placing, GraceNote: "15s for an ephemeral volume's claim", Topics: []string{"volume"},
		Meaning: "The pod's PersistentVolumeClaim does not exist, or is being deleted.",
		Fix:     "Create the claim, or correct its name.",
	})
	causeClaimUnbound = declare(Cause{
		ID: "claim-unbound", Stage: Placing, Grace: volumeGrace, Topics: []string{"volume"},
		GraceNote: "15s if provisioning has failed or the volume is lost",
		Meaning:   "The pod's PersistentVolumeClaim has no volume.",
		Fix:       "Give the claim a StorageClass that works, or a volume to bind to.",
	})
)

const notScheduled = "The pod cannot be scheduled: "

// claimUnusable returns nil if the claims are sound, and only the nodes do not fit them.
func (f *facts) claimUnusable(pod *model.Pod, fault *messages.ClaimFault, since time.Time) (x *finding) {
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
		x.grace, x.external = schedulingGrace, f.outlivesReleases(fault.Name)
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
	x.suggest(f.Kubectl("describe", "persistentvolumeclaims"))
	return x
}

func (f *facts) ephemeralClaimRefused(pod *model.Pod, since time.Time) *finding {
	e := f.newest(pod.UID, because("FailedBinding"))
	if e == nil {
		return nil
	}
	x := causeClaimMissing.found(since, "its ephemeral volume gets no claim",
		notScheduled+"the claim for its ephemeral volume is refused: "+quote(messages.RefusalReason(e.Message)))
	x.grace, x.fix = schedulingGrace, ""
	x.citeEvent(e)
	return x
}

func namesOf(refs []model.Ref) (names []string) {
	for _, ref := range refs {
		names = append(names, ref.Name)
	}
	return names
}

func (f *facts) claimsUnbound(pod *model.Pod, since time.Time) *finding {
	claims := podspec.ClaimsOfPod(pod.Full)
	names := namesOf(claims)
	x := causeClaimUnbound.found(since, "claim "+text.List(names, 2)+" is unbound",
		notScheduled+"its PersistentVolumeClaim "+text.List(names, 3)+" is not bound")
	x.culprit.Ref = first(claims)
	x.external = len(names) > 0 && len(filter(names, f.outlivesReleases)) == len(names)
	failure := f.provisioningFailure(names)
	if failure != nil {
		x.grace = schedulingGrace
		x.citeEvent(failure)
	}
	x.explain = func(a *account) {
		if isWholeStory := f.describeUnbound(a, claims); !isWholeStory && failure != nil {
			a.add("%s.", text.Capital(quote(failure.Message)))
		}
	}
	return x
}

// provisioningFailure returns the latest word on the first of some claims that has any.
func (f *facts) provisioningFailure(claims []string) (failure *model.Event) {
	for uid := range f.Events {
		e := f.newest(uid, because("ProvisioningFailed", "FailedBinding"))
		if e != nil && slices.Contains(claims, e.Name) && (failure == nil || e.Name < failure.Name) {
			failure = e
		}
	}
	return failure
}

// describeUnbound names the first claim that is not bound, and reports whether its class is the whole story.
func (f *facts) describeUnbound(a *account, claims []model.Ref) bool {
	for _, ref := range claims {
		found, _ := lookup[*corev1.PersistentVolumeClaim](f, ref)
		if claim := first(found); claim != nil && claim.Status.Phase != corev1.ClaimBound {
			a.summary = notScheduled + "PersistentVolumeClaim " + ref.Name + " is not bound"
			return f.describeClass(a, claim)
		}
	}
	return false
}

// outlivesReleases is true of a claim from a StatefulSet's claim templates, which no revision holds.
func (f *facts) outlivesReleases(claim string) bool {
	return slices.ContainsFunc(f.ClaimPrefixes, func(prefix string) bool { return strings.HasPrefix(claim, prefix) })
}

// describeClass reports whether the claim's class is the whole story.
func (f *facts) describeClass(a *account, claim *corev1.PersistentVolumeClaim) bool {
	class := claim.Spec.StorageClassName
	if class == nil || *class == "" {
		a.add("It names no StorageClass, and no free volume matches it.")
		return true
	}
	classes, known := lookup[*storagev1.StorageClass](f, model.Ref{Kind: model.StorageClass, Name: *class})
	switch {
	case known && len(classes) == 0:
		a.add("Its StorageClass %s does not exist.", *class)
		return true
	case known:
		a.add("It waits for provisioner %s of StorageClass %s.", classes[0].Provisioner, *class)
	default:
		a.add("It asks for StorageClass %s.", *class)
	}
	return false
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

// describeDistantVolumes is for a pod that no node fits because of where its volumes are.
func (f *facts) describeDistantVolumes(x *finding, pod *model.Pod) {
	claims := podspec.ClaimsOfPod(pod.Full)
	x.topics = []string{"volume"}
	x.add("It mounts PersistentVolumeClaim %s.", text.List(namesOf(claims), 3))
	x.suggest(f.Kubectl("describe", "persistentvolumeclaims"))
	x.explain = func(a *account) {
		for _, ref := range claims {
			if volume := f.volumeOf(ref); volume != nil && volume.Spec.NodeAffinity != nil {
				a.add("Its volume %s is only on nodes with %s.", volume.Name, describeSelector(volume.Spec.NodeAffinity.Required))
			}
		}
	}
}

func (f *facts) volumeOf(ref model.Ref) *corev1.PersistentVolume {
	claims, _ := lookup[*corev1.PersistentVolumeClaim](f, ref)
	if len(claims) == 0 || claims[0].Spec.VolumeName == "" {
		return nil
	}
	volumes, _ := lookup[*corev1.PersistentVolume](f, model.Ref{Kind: model.Volume, Name: claims[0].Spec.VolumeName})
	return first(volumes)
}
