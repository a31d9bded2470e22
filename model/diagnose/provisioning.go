package diagnose

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/rolltop/rolltop/model"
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

// awaitsVolume finds a pod of which the scheduler says nothing, because it has chosen a node and waits for the pod's
// volumes to be made.
func awaitsVolume(f *facts, pod *model.Pod) *finding {
	wasRefused := pod.Condition(corev1.PodScheduled).Status == corev1.ConditionFalse
	if pod.Node != "" || wasRefused || len(podspec.ClaimsOfPod(pod.Full)) == 0 {
		return nil
	}
	if f.provisioningOf(pod).movedSince(pod.Created) {
		return f.claimsUnbound(pod, pod.Created)
	}
	if pod.Full.Status.NominatedNodeName != "" || !f.Visibility.Events.Seen() && !f.schedulerLease().lapsed {
		return f.likelyAwaitsVolume(pod, f.schedulableSince(pod, pod.Created))
	}
	return nil
}

// schedulableSince moves the start of a pod's wait for a node to when the last of its volumes was made, if that is later.
func (f *facts) schedulableSince(pod *model.Pod, since time.Time) time.Time {
	return model.Latest(since, f.provisioningOf(pod).lastMade)
}

func (f *facts) provisioningOf(pod *model.Pod) (p provisioning) {
	isFailure := because("ProvisioningFailed", "FailedBinding")
	for _, claim := range podspec.ClaimsOfPod(pod.Full) {
		events := f.eventsOfClaim(claim)
		if made := model.LatestEvent(filter(events, because("ProvisioningSucceeded"))); made != nil {
			p.lastMade = model.Latest(p.lastMade, made.Last)
			continue
		}
		failures, attempt := filter(events, isFailure), model.LatestEvent(filter(events, because("Provisioning")))
		latest := model.LatestEvent(slices.Concat(failures, filter(events, because("Provisioning", "ExternalProvisioning"))))
		if latest != nil && (p.latest == nil || len(p.failures) == 0 && len(failures) > 0) {
			p.latest, p.attempt, p.failures = latest, attempt, failures
		}
	}
	return p
}

func (f *facts) eventsOfClaim(claim model.Ref) []*model.Event {
	f.await(f.Visibility.Events)
	for _, events := range f.Events {
		if len(events) > 0 && events[0].Ref == claim {
			return events
		}
	}
	return nil
}

func (f *facts) claimsUnbound(pod *model.Pod, since time.Time) *finding {
	claims, p := podspec.ClaimsOfPod(pod.Full), f.provisioningOf(pod)
	if p.latest != nil {
		claims = []model.Ref{p.latest.Ref}
	}
	names, failure := namesOf(claims), model.LatestEvent(p.failures)
	x := causeClaimUnbound.found(since, "claim "+text.List(names, 2)+" is unbound",
		notScheduled+"its PersistentVolumeClaim "+text.List(names, 3)+" is not bound")
	x.culprit.Ref = first(claims)
	x.external = len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !f.outlivesReleases(name) })
	x.suggest(f.Kubectl("describe", "persistentvolumeclaims"))
	switch {
	case failure != nil:
		x.since = model.Latest(since, model.FirstOccurrence(p.failures))
		p.allowForFailure(x)
		x.citeEvent(failure)
	case p.attempt != nil:
		x.since = model.Latest(since, p.attempt.First)
		x.Allow(beingProvisioned)
		x.brief = "its volume is being provisioned"
		x.summary = "The pod waits while a volume is provisioned for PersistentVolumeClaim " + names[0]
		x.fix = "Check the provisioner's log."
		x.citeEvent(p.attempt)
		return x
	case !f.Visibility.Events.Seen():
		x.Allow(beingProvisioned)
	}
	x.explain = func(a *account) {
		if isWholeStory := f.describeUnbound(a, claims); !isWholeStory && failure != nil {
			a.add("%s.", text.Capital(quote(failure.Message)))
		}
	}
	return x
}

func (p provisioning) allowForFailure(x *finding) {
	isTriedAgain := p.attempt != nil && model.Occurrences(p.failures) < 3
	switch {
	case messages.IsPassing(model.LatestEvent(p.failures).Message): // a slow disk outlasts the provisioner's timeout again and again
		x.Allow(beingProvisioned)
	case !isTriedAgain:
		x.Allow(noVolumeIsComing)
	}
}

// likelyAwaitsVolume is for a pod with claims, of which the scheduler says nothing and no event tells.
func (f *facts) likelyAwaitsVolume(pod *model.Pod, since time.Time) *finding {
	claims := podspec.ClaimsOfPod(pod.Full)
	x := causeClaimUnbound.found(since, "likely waiting for its volume",
		"The pod likely waits while a volume is provisioned for PersistentVolumeClaim "+text.List(namesOf(claims), 3))
	x.Allow(beingProvisioned)
	x.quiet, x.culprit.Ref = f.age(since) < unremarkable, claims[0]
	x.suggest(f.Kubectl("describe", "persistentvolumeclaims"))
	return x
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
