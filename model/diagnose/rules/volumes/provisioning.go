package volumes

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// A provisioning is what the events of a pod's claims tell of the making of their volumes.
type provisioning struct {
	// These are about the claim that is worst off, and are empty if none is known to wait for its volume.
	latest, attempt *model.Event
	failures        []*model.Event
	// lastMade is when the latest of the others got its volume.
	lastMade time.Time
}

func (p provisioning) movedSince(t time.Time) bool {
	return p.latest != nil && !p.latest.Last.Before(t)
}

// BeingProvisioned finds a pod of which the scheduler says nothing, because it has chosen a node and waits for the
// pod's volumes to be made.
func BeingProvisioned(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	wasRefused := pod.Condition(corev1.PodScheduled).Status == corev1.ConditionFalse
	if pod.Node != "" || wasRefused || len(podspec.ClaimsOfPod(pod.Full)) == 0 {
		return nil
	}
	if provisioningOf(pass, pod).movedSince(pod.Created) {
		return claimsUnbound(pass, pod, pod.Created)
	}
	if pod.Full.Status.NominatedNodeName != "" || !pass.Visibility.Events.Seen() && !pass.SchedulerLease().Lapsed {
		return likelyAwaitsVolume(pass, pod, SchedulableSince(pass, pod, pod.Created))
	}
	return nil
}

// SchedulableSince moves the start of a pod's wait for a node to when the last of its volumes was made, if that is
// later.
func SchedulableSince(pass *diagnose.Pass, pod *model.Pod, since time.Time) time.Time {
	return model.Latest(since, provisioningOf(pass, pod).lastMade)
}

func provisioningOf(pass *diagnose.Pass, pod *model.Pod) (p provisioning) {
	isFailure := diagnose.Because("ProvisioningFailed", "FailedBinding")
	for _, claim := range podspec.ClaimsOfPod(pod.Full) {
		events := eventsOfClaim(pass, claim)
		if made := model.LatestEvent(lists.Filter(events, diagnose.Because("ProvisioningSucceeded"))); made != nil {
			p.lastMade = model.Latest(p.lastMade, made.Last)
			continue
		}
		failures := lists.Filter(events, isFailure)
		attempt := model.LatestEvent(lists.Filter(events, diagnose.Because("Provisioning")))
		latest := model.LatestEvent(slices.Concat(failures,
			lists.Filter(events, diagnose.Because("Provisioning", "ExternalProvisioning"))))
		if latest != nil && (p.latest == nil || len(p.failures) == 0 && len(failures) > 0) {
			p.latest, p.attempt, p.failures = latest, attempt, failures
		}
	}
	return p
}

func eventsOfClaim(pass *diagnose.Pass, claim model.Ref) []*model.Event {
	pass.Await(pass.Visibility.Events)
	for _, events := range pass.Events {
		if len(events) > 0 && events[0].Ref == claim {
			return events
		}
	}
	return nil
}

func claimsUnbound(pass *diagnose.Pass, pod *model.Pod, since time.Time) *diagnose.Finding {
	claims, p := podspec.ClaimsOfPod(pod.Full), provisioningOf(pass, pod)
	if p.latest != nil {
		claims = []model.Ref{p.latest.Ref}
	}
	names, failure := NamesOf(claims), model.LatestEvent(p.failures)
	x := causeClaimUnbound.Found(since, "claim "+text.List(names, 2)+" is unbound",
		notScheduled+"its PersistentVolumeClaim "+text.List(names, 3)+" is not bound")
	x.Culprit.Ref = lists.First(claims)
	x.External = len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool {
		return !outlivesReleases(pass, name)
	})
	x.Suggest(pass.Kubectl("describe", "persistentvolumeclaims"))
	switch {
	case failure != nil:
		x.Since = model.Latest(since, model.FirstOccurrence(p.failures))
		p.allowForFailure(x)
		x.CiteEvent(failure)
	case p.attempt != nil:
		x.Since = model.Latest(since, p.attempt.First)
		x.Allow(provisionerIsAtWork)
		x.Brief = "its volume is being provisioned"
		x.Summary = "The pod waits while a volume is provisioned for PersistentVolumeClaim " + names[0]
		x.Fix = "Check the provisioner's log."
		x.CiteEvent(p.attempt)
		return x
	case !pass.Visibility.Events.Seen():
		x.Allow(provisionerIsAtWork)
	}
	x.Explain = func(out *diagnose.Text) {
		if isWholeStory := describeUnbound(pass, out, claims); !isWholeStory && failure != nil {
			out.Add("%s.", text.Capital(diagnose.Quote(failure.Message)))
		}
	}
	return x
}

func (p provisioning) allowForFailure(x *diagnose.Finding) {
	isTriedAgain := p.attempt != nil && model.Occurrences(p.failures) < 3
	switch {
	// A slow disk outlasts the provisioner's timeout again and again.
	case messages.IsPassing(model.LatestEvent(p.failures).Message):
		x.Allow(provisionerIsAtWork)
	case !isTriedAgain:
		x.Allow(noVolumeIsComing)
	}
}

// likelyAwaitsVolume is for a pod with claims, of which the scheduler says nothing and no event tells.
func likelyAwaitsVolume(pass *diagnose.Pass, pod *model.Pod, since time.Time) *diagnose.Finding {
	claims := podspec.ClaimsOfPod(pod.Full)
	x := causeClaimUnbound.Found(since, "likely waiting for its volume",
		"The pod likely waits while a volume is provisioned for PersistentVolumeClaim "+text.List(NamesOf(claims), 3))
	x.Allow(provisionerIsAtWork)
	x.Quiet, x.Culprit.Ref = pass.Age(since) < diagnose.Unremarkable, claims[0]
	x.Suggest(pass.Kubectl("describe", "persistentvolumeclaims"))
	return x
}

// describeUnbound names the first claim that is not bound, and reports whether its class is the whole story.
func describeUnbound(pass *diagnose.Pass, out *diagnose.Text, claims []model.Ref) bool {
	for _, ref := range claims {
		found, _ := diagnose.Lookup[*corev1.PersistentVolumeClaim](pass, ref)
		if claim := lists.First(found); claim != nil && claim.Status.Phase != corev1.ClaimBound {
			out.Summary = notScheduled + "PersistentVolumeClaim " + ref.Name + " is not bound"
			return describeClass(pass, out, claim)
		}
	}
	return false
}

// describeClass reports whether the claim's class is the whole story.
func describeClass(pass *diagnose.Pass, out *diagnose.Text, claim *corev1.PersistentVolumeClaim) bool {
	class := claim.Spec.StorageClassName
	if class == nil || *class == "" {
		out.Add("It names no StorageClass, and no free volume matches it.")
		tellNearestVolume(pass, out, claim)
		return true
	}
	classes, known := diagnose.Lookup[*storagev1.StorageClass](pass, model.Ref{Kind: model.StorageClass, Name: *class})
	switch {
	case known && len(classes) == 0:
		out.Add("Its StorageClass %s does not exist.", *class)
		tellNearestVolume(pass, out, claim) // a class can be only a name that volumes share
		return true
	case known && classes[0].Provisioner == "kubernetes.io/no-provisioner":
		out.Add("Its StorageClass %s makes no volumes, and no free one matches it.", *class)
		tellNearestVolume(pass, out, claim)
		return true
	case known:
		out.Add("It waits for provisioner %s of StorageClass %s.", classes[0].Provisioner, *class)
	default:
		out.Add("It asks for StorageClass %s.", *class)
	}
	return false
}
