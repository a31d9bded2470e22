package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// volumeGrace allows for provisioning, and for a disk to move between nodes.
const volumeGrace = time.Minute

var (
	missingClaim = regexp.MustCompile(`persistentvolumeclaim "([^"]+)" (not found|is being deleted)`)
	lostClaim    = regexp.MustCompile(`persistentvolumeclaim "([^"]+)" bound to non-existent persistentvolume "([^"]+)"`)
	mountFailure = regexp.MustCompile(`for volume "([^"]+)" ?:? (.*)`)
)

func (f *facts) blameClaims(x *finding, pod *model.Pod) {
	message := pod.Condition(corev1.PodScheduled).Message
	x.topics, x.commands = []string{"volume"}, []model.Command{f.Kubectl("describe", "persistentvolumeclaims")}
	if m := missingClaim.FindStringSubmatch(message); m != nil {
		x.id, x.brief, x.grace = "claim-missing", "no claim "+m[1], 0
		x.summary = fmt.Sprintf("The pod cannot be scheduled: PersistentVolumeClaim %s %s", m[1], strings.Replace(m[2], "not found", "does not exist", 1))
		if x.fix = "Create the claim, or correct its name."; m[2] != "not found" {
			f.blameLeavingClaim(x, m[1])
		}
		return
	}
	if m := lostClaim.FindStringSubmatch(message); m != nil {
		x.id, x.brief, x.external = "claim-unbound", "claim "+m[1]+" has lost its volume", f.outlivesReleases(m[1])
		x.summary = fmt.Sprintf("The pod cannot be scheduled: PersistentVolumeClaim %s is Lost, since its volume %s no longer exists", m[1], m[2])
		x.fix = "Restore that volume, or delete the claim and the pod to start with an empty one."
		return
	}
	if e := f.newest(pod.UID, because("FailedBinding")); e != nil && strings.Contains(message, "ephemeral volume controller") {
		x.id, x.brief = "claim-missing", "its ephemeral volume gets no claim"
		x.summary = "The pod cannot be scheduled: the claim for its ephemeral volume is refused: " + quote(refusalPreamble.ReplaceAllString(e.Message, ""))
		x.citeEvent(e)
		return
	}
	claims := podspec.ClaimsOfPod(pod.Full)
	var names []string
	for _, claim := range claims {
		names = append(names, claim.Name)
	}
	if !containsAny(message, "unbound", "to bind") {
		x.add("It mounts PersistentVolumeClaim %s.", text.List(names, 3))
		x.explain = func(x *finding) { f.describeVolumeAffinity(x, claims) }
		return
	}
	x.id, x.brief, x.grace = "claim-unbound", "claim "+text.List(names, 2)+" is unbound", volumeGrace
	x.summary = "The pod cannot be scheduled: its PersistentVolumeClaim " + text.List(names, 3) + " is not bound"
	x.fix = "Give the claim a StorageClass that works, or a volume to bind to."
	x.external = len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !f.outlivesReleases(name) })
	var failure *model.Event
	for uid := range f.Events {
		if e := f.newest(uid, because("ProvisioningFailed", "FailedBinding")); e != nil && slices.Contains(names, e.Name) && (failure == nil || e.Name < failure.Name) {
			failure, x.grace = e, schedulingGrace
		}
	}
	x.citeEvent(failure)
	x.explain = func(x *finding) {
		for _, ref := range claims {
			if claim, _ := lookup[*corev1.PersistentVolumeClaim](f, ref); len(claim) > 0 && claim[0].Status.Phase != corev1.ClaimBound {
				x.summary = fmt.Sprintf("The pod cannot be scheduled: PersistentVolumeClaim %s is not bound", ref.Name)
				if f.describeClass(x, claim[0]) {
					return
				}
				break
			}
		}
		if failure != nil {
			x.add("%s.", text.Capital(quote(failure.Message)))
		}
	}
}

// outlivesReleases is true of a claim from a StatefulSet's claim templates, which no revision holds.
func (f *facts) outlivesReleases(claim string) bool {
	return slices.ContainsFunc(f.ClaimPrefixes, func(prefix string) bool { return strings.HasPrefix(claim, prefix) })
}

func (f *facts) blameLeavingClaim(x *finding, name string) {
	x.external, x.fix = f.outlivesReleases(name), "Save its data if you need it: a deletion cannot be taken back."
	x.explain = func(x *finding) {
		claims, _ := lookup[*corev1.PersistentVolumeClaim](f, f.ref(model.Claim, name))
		for _, claim := range claims {
			others := slices.DeleteFunc(slices.Clone(claim.Finalizers), func(finalizer string) bool { return finalizer == "kubernetes.io/pvc-protection" })
			if len(others) > 0 {
				x.add("It is held by finalizer %s.", text.List(others, 3))
			} else {
				x.add("It goes once no pod uses it, so save its data now if you need it.")
			}
		}
	}
}

func (f *facts) describeVolumeAffinity(x *finding, claims []model.Ref) {
	for _, ref := range claims {
		claim, _ := lookup[*corev1.PersistentVolumeClaim](f, ref)
		if len(claim) == 0 || claim[0].Spec.VolumeName == "" {
			continue
		}
		if volume, _ := lookup[*corev1.PersistentVolume](f, model.Ref{Kind: model.Volume, Name: claim[0].Spec.VolumeName}); len(volume) > 0 && volume[0].Spec.NodeAffinity != nil {
			x.add("Its volume %s is only on nodes with %s.", volume[0].Name, requirements(volume[0].Spec.NodeAffinity.Required))
		}
	}
}

// describeClass reports whether the claim's class is the whole story.
func (f *facts) describeClass(x *finding, claim *corev1.PersistentVolumeClaim) bool {
	class := claim.Spec.StorageClassName
	if class == nil || *class == "" {
		x.add("It names no StorageClass, and no free volume matches it.")
		return true
	}
	classes, known := lookup[*storagev1.StorageClass](f, model.Ref{Kind: model.StorageClass, Name: *class})
	switch {
	case known && len(classes) == 0:
		x.add("Its StorageClass %s does not exist.", *class)
		return true
	case known:
		x.add("It waits for provisioner %s of StorageClass %s.", classes[0].Provisioner, *class)
	default:
		x.add("It asks for StorageClass %s.", *class)
	}
	return false
}

// setback returns the latest event of a pod that is still being set up, if it has one of the reasons.
func (f *facts) setback(pod *model.Pod, reasons ...string) *model.Event {
	if c := pod.Suspect(); c.Waiting() != "ContainerCreating" && c.Waiting() != "PodInitializing" {
		return nil
	}
	// A later step shows that an earlier one has succeeded since.
	steps := []string{"FailedAttachVolume", "FailedMount", "FailedMapVolume", "FailedCreatePodSandBox", "NetworkNotReady", "Pulling", "Pulled", "Created", "Started"}
	latest := f.newest(pod.UID, because(steps...))
	if latest == nil || !slices.Contains(reasons, latest.Reason) {
		return nil
	}
	return latest
}

func mountFails(f *facts, pod *model.Pod) *finding {
	e := f.setback(pod, "FailedAttachVolume", "FailedMount", "FailedMapVolume")
	if e == nil {
		return nil
	}
	// The kubelet's periodic "Unable to attach or mount volumes" says less than the error behind it.
	if specific := f.newest(pod.UID, func(e *model.Event) bool { return e.Warning && mountFailure.MatchString(e.Message) }); specific != nil {
		e = specific
	}
	volume, reason := "", e.Message
	if m := mountFailure.FindStringSubmatch(e.Message); m != nil {
		volume, reason = m[1], m[2]
	}
	x := f.missingConfig(pod, reason, volume)
	if x == nil {
		x = &finding{
			id: "mount-failed", brief: text.Join(" ", "cannot mount volume", volume), grace: volumeGrace, topics: []string{"volume"},
			summary: text.Join(" ", "The pod cannot start: volume", volume, "does not mount:", quote(reason)),
		}
		if containsAny(reason, "type check failed") {
			x.grace = 0
		}
		if containsAny(reason, "already used by", "exclusively attached") && f.CountOld(model.Serving) > 0 && f.Strategy.MaxUnavailable == 0 {
			x.id, x.brief, x.grace = "surge-deadlock", "deadlock: an old pod holds its volume", schedulingGrace
			x.add("A deadlock: an old pod holds the volume, and maxUnavailable 0 does not let it go first.")
			x.fix = "Use the Recreate strategy for a volume that only one node can attach."
		}
	}
	x.since = e.First
	x.citeEvent(e)
	return x
}
