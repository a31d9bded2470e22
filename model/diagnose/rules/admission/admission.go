// Package admission finds pods that the API server refuses to create: quotas, policies and webhooks.
package admission

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/volumes"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
)

var (
	causeQuotaNeedsResources = diagnose.Declare(diagnose.Cause{
		ID: "quota-needs-resources", Stage: diagnose.Creating, Topics: []string{"request", "limit"},
		Meaning: "A ResourceQuota demands requests or limits that the pod does not set.",
		Fix:     "Set those requests and limits on every container.",
	})
	causeLimitRange = diagnose.Declare(diagnose.Cause{
		ID: "limit-range", Stage: diagnose.Creating, Topics: []string{"request", "limit"},
		Meaning: "The pod's resources are outside a LimitRange.",
		Fix:     "Bring the requests and limits within the range.",
	})
	causePodSecurity = diagnose.Declare(diagnose.Cause{
		ID: "pod-security", Stage: diagnose.Creating, Topics: []string{"security", "host", "volume"},
		Meaning: "The namespace's Pod Security level forbids the pod.",
		Fix:     "Change the template to meet that level.",
	})
	causeServiceAccountMissing = diagnose.Declare(diagnose.Cause{
		ID: "service-account-missing", Stage: diagnose.Creating, Grace: 5 * time.Second,
		Topics:  []string{"serviceaccount"},
		Meaning: "The pod's ServiceAccount does not exist.",
		Fix:     "Create it, or correct its name.",
	})
	causeClassMissing = diagnose.Declare(diagnose.Cause{
		ID: "class-missing", Stage: diagnose.Creating, Topics: []string{"classname"},
		Meaning: "The pod's PriorityClass or RuntimeClass does not exist.",
		Fix:     "Create it, or correct its name.",
	})
	causeWebhookDown = diagnose.Declare(diagnose.Cause{
		ID: "webhook-down", Stage: diagnose.Creating, Grace: 15 * time.Second, External: true,
		Meaning: "An admission webhook must approve the pod, and cannot be reached.",
		Fix:     "Bring the webhook's service back.",
	})
	causeAdmissionDenied = diagnose.Declare(diagnose.Cause{
		ID: "admission-denied", Stage: diagnose.Creating,
		Meaning: "An admission webhook or policy denies the pod.",
		Fix:     "Change the template to meet that policy.",
	})
	causeCreateRefused = diagnose.Declare(diagnose.Cause{
		ID: "create-refused", Stage: diagnose.Creating, Grace: 10 * time.Second,
		Meaning: "The API server refuses the pod for another reason, which is quoted.",
	})
)

var (
	serverWasBusy  = causeCreateRefused.Variant(time.Minute, "if the API server was busy")
	claimIsLeaving = causeCreateRefused.Variant(30*time.Second, "for a claim that is being deleted")
	nameIsTooLong  = causeCreateRefused.Variant(0, "for a name that is too long")
)

const noNewPod = "No new pod can be created: "

// CreationRefused finds that the API server refuses to create the pods, or the ReplicaSet.
func CreationRefused(pass *diagnose.Pass) *diagnose.Finding {
	refusal := refusal(pass)
	if refusal.Message == "" {
		return nil
	}
	x := readRefusal(pass, refusal)
	x.Cite("the controller", refusal.Message)
	return x
}

// refusal returns the newest word on why pods that are wanted do not exist.
func refusal(pass *diagnose.Pass) model.Refusal {
	switch {
	case pass.RefusalsOnlyInEvents:
		return refusalInEvents(pass)
	case pass.Refusal.Message == "" || pass.New == nil:
		return pass.Refusal
	case pass.PodsSeen() && pass.NewPods() >= pass.New.Scale.Wanted:
		return model.Refusal{}
	}
	// The condition keeps the first error; events have the newest.
	if e := pass.NewestEvent(pass.New.UID(), diagnose.Because("FailedCreate")); e != nil &&
		!e.Last.Before(pass.Refusal.Since) {
		return model.Refusal{Message: e.Message, Since: pass.Refusal.Since, Last: e.Last}
	}
	return pass.Refusal
}

func refusalInEvents(pass *diagnose.Pass) model.Refusal {
	isSurging := pass.Strategy.MaxSurge > 0 && pass.OldPods() > 0
	lacksPods := isSurging || pass.NewPods()+pass.OldPods() < pass.Wanted
	if !lacksPods || !pass.PodsSeen() {
		return model.Refusal{}
	}
	e := pass.NewestEvent(pass.UID(), diagnose.Because("FailedCreate"))
	movedSince := func(p *model.Pod) bool { return p.Created.After(e.Last) || p.Terminating() }
	if e == nil || e.Last.Before(pass.Began()) || slices.ContainsFunc(pass.AllPods, movedSince) {
		return model.Refusal{}
	}
	return model.Refusal{Message: e.Message, Since: e.First, Last: e.Last}
}

func readRefusal(pass *diagnose.Pass, refusal model.Refusal) (x *diagnose.Finding) {
	refused := func(cause *diagnose.Cause, brief, format string, arguments ...any) *diagnose.Finding {
		return cause.Found(refusal.Since, brief, noNewPod+fmt.Sprintf(format, arguments...))
	}
	switch r := messages.ReadRefusal(refusal.Message).(type) {
	case messages.QuotaExceeded:
		x = overQuota(pass, r, refusal)
	case messages.QuotaNeedsResources:
		x = refused(causeQuotaNeedsResources, "quota "+r.Quota+" needs resources set",
			"under ResourceQuota %s, a pod %s", r.Quota, diagnose.Quote(r.Demand))
	case messages.PodSecurityViolation:
		x = refused(causePodSecurity, "Pod Security forbids it",
			"the namespace's Pod Security level %s forbids %s", r.Level, diagnose.Quote(r.Violations))
	case messages.MissingServiceAccount:
		x = refused(causeServiceAccountMissing, "no ServiceAccount "+r.Name, "ServiceAccount %s does not exist", r.Name)
		x.Culprit.Ref = pass.Beside(model.ServiceAccount, r.Name)
		x.Suggest(pass.Kubectl("get", "serviceaccounts"))
	case messages.MissingClass:
		x = refused(causeClassMissing, fmt.Sprintf("no %s %s", r.Kind, r.Name), "%s %s does not exist", r.Kind, r.Name)
		x.Suggest(model.Command{"get", r.Kind.Lower()})
	case messages.WebhookDown:
		x = refused(causeWebhookDown, "webhook "+r.Name+" is down",
			"admission webhook %s must approve it and cannot be reached: %s", r.Name, diagnose.Quote(r.Error))
		x.Suggest(model.Command{"get", "validatingwebhookconfigurations,mutatingwebhookconfigurations"})
	case messages.PolicyDenial:
		x = refused(causeAdmissionDenied, r.Name+" denies it", "%s %s denied it: %s", r.Kind, r.Name,
			diagnose.Quote(r.Reason))
	case messages.ClaimBeingDeleted:
		x = refused(causeCreateRefused, "claim "+r.Name+" is being deleted",
			"PersistentVolumeClaim %s is being deleted", r.Name)
		x.Allow(claimIsLeaving)
		volumes.BlameLeavingClaim(pass, x, r.Name)
	case messages.OutsideLimitRange:
		x = refused(causeLimitRange, "outside a LimitRange", "a LimitRange forbids it: %s", diagnose.Quote(r.Reason))
		x.Explain = func(out *diagnose.Text) { nameLimitRanges(pass, out) }
	case messages.NoSecurityContextConstraint:
		x = refused(causeCreateRefused, "no SecurityContextConstraint allows it",
			"no SecurityContextConstraint allows it: %s",
			cmp.Or(diagnose.Quote(r.Objections), "its ServiceAccount may use none"))
		x.Topics = causePodSecurity.Topics
		x.Fix = "Change the template to meet that, or let its ServiceAccount use another."
	case messages.OtherRefusal:
		x = otherRefusal(pass, r, refusal.Since)
	}
	return x
}

func otherRefusal(pass *diagnose.Pass, r messages.OtherRefusal, since time.Time) *diagnose.Finding {
	const longestName = 52 // leaves room in a label for a dash and a hash
	if pass.StableNames && r.LabelTooLong && len(pass.Name) > longestName {
		x := causeCreateRefused.Found(since, "its name is too long", noNewPod+fmt.Sprintf(
			"the %s's name is too long (%d characters): with a revision's hash it must fit a label of 63", pass.Kind,
			len(pass.Name)))
		x.Allow(nameIsTooLong)
		x.External = true
		x.Fix = fmt.Sprintf("Create it again under a name of at most %d characters.", longestName)
		return x
	}
	x := causeCreateRefused.Found(since, "pods are refused: "+diagnose.Quote(r.Reason),
		noNewPod+diagnose.Quote(r.Reason))
	if messages.IsPassing(r.Reason) {
		x.Allow(serverWasBusy)
		x.External = true
	}
	if r.AboutALimit { // a default limit below the request makes an invalid pod
		x.Explain = func(out *diagnose.Text) { nameLimitRanges(pass, out) }
	}
	return x
}

func nameLimitRanges(pass *diagnose.Pass, out *diagnose.Text) {
	ranges, _ := diagnose.Lookup[*corev1.LimitRange](pass, pass.Beside(model.LimitRange, ""))
	var names []string
	for _, r := range ranges {
		names = append(names, r.Name)
	}
	if len(names) > 0 {
		out.Add("The namespace has LimitRange %s.", text.List(names, 3))
		out.Suggest(pass.Kubectl("describe", "limitrange"))
	}
}
