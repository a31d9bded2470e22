package messages

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rolltop/rolltop/model"
)

// A Refusal is the API server's reason for not creating a pod or a revision. It is one of the types in this file.
type Refusal interface{ isRefusal() }

type (
	// QuotaExceeded has the amounts twice: as they were written, and as quantities.
	QuotaExceeded struct {
		Quota                  string
		Requested, Used, Limit string
		Wanted, InUse          corev1.ResourceList
	}
	// QuotaNeedsResources says that a quota demands requests or limits which are not set.
	QuotaNeedsResources struct{ Quota, Demand string }
	// PodSecurityViolation lists what the namespace's level forbids.
	PodSecurityViolation struct{ Level, Violations string }
	// MissingServiceAccount names the account.
	MissingServiceAccount struct{ Name string }
	// MissingClass is a PriorityClass or a RuntimeClass.
	MissingClass struct {
		Kind model.Kind
		Name string
	}
	// WebhookDown is an admission webhook that could not be called.
	WebhookDown struct{ Name, Error string }
	// PolicyDenial is the answer of an admission webhook or policy.
	PolicyDenial struct{ Kind, Name, Reason string }
	// ClaimBeingDeleted names the claim.
	ClaimBeingDeleted struct{ Name string }
	// OutsideLimitRange has the bound that was passed.
	OutsideLimitRange struct{ Reason string }
	// NoSecurityContextConstraint has the objections of those of OpenShift's that the pod's account may use.
	NoSecurityContextConstraint struct{ Objections string }
	// OtherRefusal is any that no pattern knows.
	OtherRefusal struct {
		Reason                    string
		LabelTooLong, AboutALimit bool
	}
)

func (QuotaExceeded) isRefusal()               {}
func (QuotaNeedsResources) isRefusal()         {}
func (PodSecurityViolation) isRefusal()        {}
func (MissingServiceAccount) isRefusal()       {}
func (MissingClass) isRefusal()                {}
func (WebhookDown) isRefusal()                 {}
func (PolicyDenial) isRefusal()                {}
func (ClaimBeingDeleted) isRefusal()           {}
func (OutsideLimitRange) isRefusal()           {}
func (NoSecurityContextConstraint) isRefusal() {}
func (OtherRefusal) isRefusal()                {}

var (
	refusalPreamble = regexp.MustCompile(`^.*?(?:is forbidden: |failed error: (?:pods "[^"]*" is forbidden: )?|` +
		`Internal error occurred: |Error creating: (?:pods "[^"]*" is forbidden: |Internal error occurred: )?)`)
	quotaExceeded   = regexp.MustCompile(`exceeded quota: ([^,]+), requested: (.*), used: (.*), limited: (.*)`)
	quotaIncomplete = regexp.MustCompile(`failed quota: ([^:]+): (.*)`)
	podSecurity     = regexp.MustCompile(`violates PodSecurity "([^"]+)": (.*)`)
	parenthesis     = regexp.MustCompile(` \([^()]*\)`)
	missingAccount  = regexp.MustCompile(`error looking up service account [^/]+/([^:]+)`)
	missingClass    = regexp.MustCompile(`no (PriorityClass) with name (\S+) was found|(RuntimeClass) "([^"]+)" not found`)
	webhookDown     = regexp.MustCompile(
		`failed calling webhook "([^"]+)": (?:failed to call webhook: )?(?:Post "[^"]*": )?(.*)`)
	policyDenied = regexp.MustCompile(
		`(?s)(admission webhook|ValidatingAdmissionPolicy) ["']([^"']+)["'].*?denied (?:the )?request:? ?(.*)`)
	noConstraint = regexp.MustCompile(`(?s)unable to validate against any security context constraint: \[?(.*?)\]?$`)
	// Each that the account may not use has a clause of its own, and together they bury the one that matters.
	unusableConstraint = regexp.MustCompile(`provider "?[\w.-]+"?: Forbidden: not usable by user or serviceaccount(, )?`)
	// Kyverno names the pod before it says why.
	blockedResource = regexp.MustCompile(`^\s*resource \S+ was blocked due to the following policies\s*`)
	leavingClaim    = regexp.MustCompile(`pvc (\S+) is being deleted`)
	limitRange      = regexp.MustCompile(`(?:maximum|minimum) \S+ usage per|limit to request ratio`)
)

// RefusalReason cuts what only says that something was refused.
func RefusalReason(message string) string { return refusalPreamble.ReplaceAllString(message, "") }

// ReadRefusal reads a controller's FailedCreate event or ReplicaFailure condition.
func ReadRefusal(message string) Refusal {
	if m := quotaExceeded.FindStringSubmatch(message); m != nil {
		return readQuota(m[1], m[2], m[3], m[4])
	}
	if m := quotaIncomplete.FindStringSubmatch(message); m != nil {
		return QuotaNeedsResources{Quota: m[1], Demand: m[2]}
	}
	if m := podSecurity.FindStringSubmatch(message); m != nil {
		const roomForDetails = 200 // past this, every rule that is broken matters more than the details of a few
		if len(m[2]) > roomForDetails {
			m[2] = parenthesis.ReplaceAllString(m[2], "")
		}
		return PodSecurityViolation{Level: m[1], Violations: m[2]}
	}
	if m := missingAccount.FindStringSubmatch(message); m != nil {
		return MissingServiceAccount{Name: m[1]}
	}
	if m := missingClass.FindStringSubmatch(message); m != nil {
		return MissingClass{Kind: model.Kind(m[1] + m[3]), Name: m[2] + m[4]}
	}
	if m := webhookDown.FindStringSubmatch(message); m != nil {
		return WebhookDown{Name: m[1], Error: m[2]}
	}
	if m := policyDenied.FindStringSubmatch(message); m != nil {
		return PolicyDenial{Kind: m[1], Name: m[2], Reason: blockedResource.ReplaceAllString(m[3], "")}
	}
	if m := noConstraint.FindStringSubmatch(message); m != nil {
		objections := unusableConstraint.ReplaceAllString(m[1], "")
		return NoSecurityContextConstraint{Objections: strings.TrimSuffix(objections, ", ")}
	}
	if m := leavingClaim.FindStringSubmatch(message); m != nil {
		return ClaimBeingDeleted{Name: m[1]}
	}
	reason := RefusalReason(message)
	if limitRange.MatchString(message) {
		return OutsideLimitRange{Reason: reason}
	}
	return OtherRefusal{
		Reason: reason, LabelTooLong: strings.Contains(message, "no more than 63"),
		AboutALimit: strings.Contains(reason, "limit"),
	}
}

func readQuota(name, requested, used, limit string) QuotaExceeded {
	quota := QuotaExceeded{
		Quota: name, Requested: requested, Used: used, Limit: limit, Wanted: quantities(requested), InUse: quantities(used),
	}
	if len(quota.Wanted) == 1 { // the resource need not be named three times
		_, quota.Used, _ = strings.Cut(used, "=")
		_, quota.Limit, _ = strings.Cut(limit, "=")
	}
	return quota
}

func quantities(list string) corev1.ResourceList {
	parsed := corev1.ResourceList{}
	for item := range strings.SplitSeq(list, ",") {
		name, amount, _ := strings.Cut(item, "=")
		if quantity, err := resource.ParseQuantity(amount); err == nil {
			parsed[corev1.ResourceName(name)] = quantity
		}
	}
	return parsed
}

var failedUpdate = regexp.MustCompile(`(?i)update Pod (\S+) in StatefulSet .*pod updates may not change`)

// PodNotUpdatable names the pod whose spec a StatefulSet's controller tried in vain to change, if there is one.
func PodNotUpdatable(message string) string {
	if m := failedUpdate.FindStringSubmatch(message); m != nil {
		return m[1]
	}
	return ""
}
