package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
)

var (
	causeQuotaNeedsResources = declare(Cause{
		ID: "quota-needs-resources", Stage: Creating, Topics: []string{"request", "limit"},
		Meaning: "A ResourceQuota demands requests or limits that the pod does not set.",
		Fix:     "Set those requests and limits on every container.",
	})
	causeLimitRange = declare(Cause{
		ID: "limit-range", Stage: Creating, Topics: []string{"request", "limit"},
		Meaning: "The pod's resources are outside a LimitRange.",
		Fix:     "Bring the requests and limits within the range.",
	})
	causePodSecurity = declare(Cause{
		ID: "pod-security", Stage: Creating, Topics: []string{"security", "host", "volume"},
		Meaning: "The namespace's Pod Security level forbids the pod.",
		Fix:     "Change the template to meet that level.",
	})
	causeServiceAccountMissing = declare(Cause{
		ID: "service-account-missing", Stage: Creating, Grace: 5 * time.Second, Topics: []string{"serviceaccount"},
		Meaning: "The pod's ServiceAccount does not exist.",
		Fix:     "Create it, or correct its name.",
	})
	causeClassMissing = declare(Cause{
		ID: "class-missing", Stage: Creating, Topics: []string{"classname"},
		Meaning: "The pod's PriorityClass or RuntimeClass does not exist.",
		Fix:     "Create it, or correct its name.",
	})
	causeWebhookDown = declare(Cause{
		ID: "webhook-down", Stage: Creating, Grace: 15 * time.Second, External: true,
		Meaning: "An admission webhook must approve the pod, and cannot be reached.",
		Fix:     "Bring the webhook's service back.",
	})
	causeAdmissionDenied = declare(Cause{
		ID: "admission-denied", Stage: Creating,
		Meaning: "An admission webhook or policy denies the pod.",
		Fix:     "Change the template to meet that policy.",
	})
	causeCreateRefused = declare(Cause{
		ID: "create-refused", Stage: Creating, Grace: 10 * time.Second,
		Meaning: "The API server refuses the pod for another reason, which is quoted.",
	})
)

var (
	serverWasBusy  = causeCreateRefused.Variant(time.Minute, "if the API server was busy")
	claimIsLeaving = causeCreateRefused.Variant(30*time.Second, "for a claim that is being deleted")
	nameIsTooLong  = causeCreateRefused.Variant(0, "for a name that is too long")
)

const noNewPod = "No new pod can be created: "

func creationRefused(f *facts) *finding {
	refusal := f.refusal()
	if refusal.Message == "" {
		return nil
	}
	x := f.readRefusal(refusal)
	x.cite("the controller", refusal.Message)
	return x
}

// refusal returns the newest word on why pods that are wanted do not exist.
func (f *facts) refusal() model.Refusal {
	switch {
	case f.RefusalsOnlyInEvents:
		return f.refusalInEvents()
	case f.Refusal.Message == "" || f.New == nil:
		return f.Refusal
	case f.PodsSeen() && f.newPods() >= f.New.Scale.Wanted:
		return model.Refusal{}
	}
	// The condition keeps the first error; events have the newest.
	if e := f.newest(f.New.UID(), because("FailedCreate")); e != nil && !e.Last.Before(f.Refusal.Since) {
		return model.Refusal{Message: e.Message, Since: f.Refusal.Since, Last: e.Last}
	}
	return f.Refusal
}

func (f *facts) refusalInEvents() model.Refusal {
	isSurging := f.Strategy.MaxSurge > 0 && f.oldPods() > 0
	lacksPods := isSurging || f.newPods()+f.oldPods() < f.Wanted
	if !lacksPods || !f.PodsSeen() {
		return model.Refusal{}
	}
	e := f.newest(f.UID(), because("FailedCreate"))
	movedSince := func(p *model.Pod) bool { return p.Created.After(e.Last) || p.Terminating() }
	if e == nil || e.Last.Before(f.Began()) || slices.ContainsFunc(f.pods, movedSince) {
		return model.Refusal{}
	}
	return model.Refusal{Message: e.Message, Since: e.First, Last: e.Last}
}

func (f *facts) readRefusal(refusal model.Refusal) (x *finding) {
	refused := func(cause *Cause, brief, format string, arguments ...any) *finding {
		return cause.found(refusal.Since, brief, noNewPod+fmt.Sprintf(format, arguments...))
	}
	switch r := messages.ReadRefusal(refusal.Message).(type) {
	case messages.QuotaExceeded:
		x = f.overQuota(r, refusal)
	case messages.QuotaNeedsResources:
		x = refused(causeQuotaNeedsResources, "quota "+r.Quota+" needs resources set",
			"under ResourceQuota %s, a pod %s", r.Quota, quote(r.Demand))
	case messages.PodSecurityViolation:
		x = refused(causePodSecurity, "Pod Security forbids it",
			"the namespace's Pod Security level %s forbids %s", r.Level, quote(r.Violations))
	case messages.MissingServiceAccount:
		x = refused(causeServiceAccountMissing, "no ServiceAccount "+r.Name, "ServiceAccount %s does not exist", r.Name)
		x.culprit.Ref = f.ref(model.ServiceAccount, r.Name)
		x.suggest(f.Kubectl("get", "serviceaccounts"))
	case messages.MissingClass:
		x = refused(causeClassMissing, fmt.Sprintf("no %s %s", r.Kind, r.Name), "%s %s does not exist", r.Kind, r.Name)
		x.suggest(model.Command{"get", r.Kind.Lower()})
	case messages.WebhookDown:
		x = refused(causeWebhookDown, "webhook "+r.Name+" is down",
			"admission webhook %s must approve it and cannot be reached: %s", r.Name, quote(r.Error))
		x.suggest(model.Command{"get", "validatingwebhookconfigurations,mutatingwebhookconfigurations"})
	case messages.PolicyDenial:
		x = refused(causeAdmissionDenied, r.Name+" denies it", "%s %s denied it: %s", r.Kind, r.Name, quote(r.Reason))
	case messages.ClaimBeingDeleted:
		x = refused(causeCreateRefused, "claim "+r.Name+" is being deleted", "PersistentVolumeClaim %s is being deleted", r.Name)
		x.Allow(claimIsLeaving)
		f.blameLeavingClaim(x, r.Name)
	case messages.OutsideLimitRange:
		x = refused(causeLimitRange, "outside a LimitRange", "a LimitRange forbids it: %s", quote(r.Reason))
		x.explain = func(a *account) { f.nameLimitRanges(a) }
	case messages.NoSecurityContextConstraint:
		x = refused(causeCreateRefused, "no SecurityContextConstraint allows it",
			"no SecurityContextConstraint allows it: %s", cmp.Or(quote(r.Objections), "its ServiceAccount may use none"))
		x.topics, x.fix = causePodSecurity.Topics, "Change the template to meet that, or let its ServiceAccount use another."
	case messages.OtherRefusal:
		x = f.otherRefusal(r, refusal.Since)
	}
	return x
}

func (f *facts) otherRefusal(r messages.OtherRefusal, since time.Time) *finding {
	const longestName = 52 // leaves room in a label for a dash and a hash
	if f.StableNames && r.LabelTooLong && len(f.Name) > longestName {
		x := causeCreateRefused.found(since, "its name is too long", noNewPod+fmt.Sprintf(
			"the %s's name is too long (%d characters): with a revision's hash it must fit a label of 63", f.Kind, len(f.Name)))
		x.Allow(nameIsTooLong)
		x.external = true
		x.fix = fmt.Sprintf("Create it again under a name of at most %d characters.", longestName)
		return x
	}
	x := causeCreateRefused.found(since, "pods are refused: "+quote(r.Reason), noNewPod+quote(r.Reason))
	if messages.IsPassing(r.Reason) {
		x.Allow(serverWasBusy)
		x.external = true
	}
	if r.AboutALimit { // a default limit below the request makes an invalid pod
		x.explain = func(a *account) { f.nameLimitRanges(a) }
	}
	return x
}

func (f *facts) nameLimitRanges(a *account) {
	ranges, _ := lookup[*corev1.LimitRange](f, f.ref(model.LimitRange, ""))
	var names []string
	for _, r := range ranges {
		names = append(names, r.Name)
	}
	if len(names) > 0 {
		a.add("The namespace has LimitRange %s.", text.List(names, 3))
		a.suggest(f.Kubectl("describe", "limitrange"))
	}
}
