package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

var (
	refusalPreamble = regexp.MustCompile(`^.*?(?:is forbidden: |failed error: (?:pods "[^"]*" is forbidden: )?|Internal error occurred: |Error creating: (?:pods "[^"]*" is forbidden: |Internal error occurred: )?)`)
	quotaExceeded   = regexp.MustCompile(`exceeded quota: ([^,]+), requested: (.*), used: (.*), limited: (.*)`)
	quotaIncomplete = regexp.MustCompile(`failed quota: ([^:]+): (.*)`)
	podSecurity     = regexp.MustCompile(`violates PodSecurity "([^"]+)": (.*)`)
	parenthesis     = regexp.MustCompile(` \([^()]*\)`)
	missingAccount  = regexp.MustCompile(`error looking up service account [^/]+/([^:]+)`)
	missingClass    = regexp.MustCompile(`no (PriorityClass) with name (\S+) was found|(RuntimeClass) "([^"]+)" not found`)
	webhookDown     = regexp.MustCompile(`failed calling webhook "([^"]+)": (?:failed to call webhook: )?(?:Post "[^"]*": )?(.*)`)
	policyDenied    = regexp.MustCompile(`(?s)(admission webhook|ValidatingAdmissionPolicy) ["']([^"']+)["'].*?denied (?:the )?request:? ?(.*)`)
	leavingClaim    = regexp.MustCompile(`pvc (\S+) is being deleted`)
	limitRange      = regexp.MustCompile(`(?:maximum|minimum) \S+ usage per|limit to request ratio`)
)

// longestSetName leaves room in a label for a dash and a hash.
const longestSetName = 52

// refusal returns the newest word on why pods that are wanted do not exist.
func (f *facts) refusal() model.Refusal {
	owner := f.UID()
	switch {
	case f.RefusalsOnlyInEvents:
		// These kinds tell of it only in events. One that is older than the last pod made is history.
		surging := f.Strategy.MaxSurge > 0 && f.CountOld((*model.Pod).Active) > 0
		if !surging && f.New.Count((*model.Pod).Active)+f.CountOld((*model.Pod).Active) >= f.Wanted || !f.PodsSeen() {
			return model.Refusal{}
		}
		e := f.newest(owner, because("FailedCreate"))
		if e == nil || e.Last.Before(f.Began()) || slices.ContainsFunc(f.pods, func(p *model.Pod) bool { return p.Created.After(e.Last) || p.Terminating() }) {
			return model.Refusal{}
		}
		return model.Refusal{Message: e.Message, Since: e.First, Last: e.Last}
	case f.Refusal.Message == "" || f.New == nil:
		return f.Refusal
	case f.PodsSeen() && f.New.Count((*model.Pod).Active) >= f.New.Scale.Wanted:
		return model.Refusal{}
	}
	// The condition keeps the first error; events have the newest.
	if e := f.newest(f.New.UID(), because("FailedCreate")); e != nil && !e.Last.Before(f.Refusal.Since) {
		return model.Refusal{Message: e.Message, Since: f.Refusal.Since, Last: e.Last}
	}
	return f.Refusal
}

func creationRefused(f *facts) *finding {
	refusal := f.refusal()
	if refusal.Message == "" {
		return nil
	}
	x := f.readRefusal(refusal)
	x.since = refusal.Since
	x.summary = "No new pod can be created: " + x.summary
	x.cite("the controller", refusal.Message)
	return x
}

func (f *facts) readRefusal(refusal model.Refusal) *finding {
	message := refusal.Message
	reason := quote(refusalPreamble.ReplaceAllString(message, ""))
	if m := quotaExceeded.FindStringSubmatch(message); m != nil {
		return f.overQuota(m[1], m[2], m[3], m[4], model.Latest(refusal.Since, refusal.Last))
	}
	if m := quotaIncomplete.FindStringSubmatch(message); m != nil {
		return &finding{
			id: "quota-needs-resources", brief: "quota " + m[1] + " needs resources set", topics: []string{"request", "limit"},
			summary: fmt.Sprintf("under ResourceQuota %s, a pod %s", m[1], quote(m[2])), fix: "Set those requests and limits on every container.",
		}
	}
	if m := podSecurity.FindStringSubmatch(message); m != nil {
		if len(m[2]) > 200 { // every rule that is broken matters more than the details of a few
			m[2] = parenthesis.ReplaceAllString(m[2], "")
		}
		return &finding{
			id: "pod-security", brief: "Pod Security forbids it", topics: []string{"security", "host", "volume"},
			summary: fmt.Sprintf("the namespace's Pod Security level %s forbids %s", m[1], quote(m[2])), fix: "Change the template to meet that level.",
		}
	}
	if m := missingAccount.FindStringSubmatch(message); m != nil {
		return &finding{
			id: "service-account-missing", brief: "no ServiceAccount " + m[1], topics: []string{"service account"}, grace: 5 * time.Second,
			summary: "ServiceAccount " + m[1] + " does not exist", fix: "Create it, or correct its name.",
			commands: []model.Command{f.Kubectl("get", "serviceaccounts")},
		}
	}
	if m := missingClass.FindStringSubmatch(message); m != nil {
		kind, name := m[1]+m[3], m[2]+m[4]
		return &finding{
			id: "class-missing", brief: "no " + kind + " " + name, topics: []string{"classname"},
			summary: kind + " " + name + " does not exist", fix: "Create it, or correct its name.", commands: []model.Command{{"get", strings.ToLower(kind)}},
		}
	}
	if m := webhookDown.FindStringSubmatch(message); m != nil {
		return &finding{
			id: "webhook-down", brief: "webhook " + m[1] + " is down", external: true, grace: 15 * time.Second,
			summary: fmt.Sprintf("admission webhook %s must approve it and cannot be reached: %s", m[1], quote(m[2])), fix: "Bring the webhook's service back.",
			commands: []model.Command{{"get", "validatingwebhookconfigurations,mutatingwebhookconfigurations"}},
		}
	}
	if m := policyDenied.FindStringSubmatch(message); m != nil {
		return &finding{
			id: "admission-denied", brief: m[2] + " denies it",
			summary: fmt.Sprintf("%s %s denied it: %s", m[1], m[2], quote(m[3])), fix: "Change the template to meet that policy.",
		}
	}
	if m := leavingClaim.FindStringSubmatch(message); m != nil {
		x := &finding{id: "create-refused", brief: "claim " + m[1] + " is being deleted", summary: "PersistentVolumeClaim " + m[1] + " is being deleted", grace: kubeletGrace}
		f.blameLeavingClaim(x, m[1])
		return x
	}
	if f.StableNames && strings.Contains(message, "no more than 63") && len(f.Name) > longestSetName {
		return &finding{
			id: "create-refused", brief: "its name is too long", external: true,
			fix:     fmt.Sprintf("Create it again under a name of at most %d characters.", longestSetName),
			summary: fmt.Sprintf("the StatefulSet's name is too long (%d characters): with a revision's hash it must fit a label of 63", len(f.Name)),
		}
	}
	if limitRange.MatchString(message) {
		return &finding{
			id: "limit-range", brief: "outside a LimitRange", topics: []string{"request", "limit"},
			summary: "a LimitRange forbids it: " + reason, fix: "Bring the requests and limits within the range.", explain: f.nameLimitRanges,
		}
	}
	return &finding{id: "create-refused", brief: "pods are refused: " + reason, summary: reason, grace: 10 * time.Second, explain: func(x *finding) {
		if strings.Contains(reason, "limit") { // a default limit below the request makes an invalid pod
			f.nameLimitRanges(x)
		}
	}}
}

func (f *facts) nameLimitRanges(x *finding) {
	ranges, _ := lookup[*corev1.LimitRange](f, f.ref(model.LimitRange, ""))
	var names []string
	for _, r := range ranges {
		names = append(names, r.Name)
	}
	if len(names) > 0 {
		x.add("The namespace has LimitRange %s.", text.List(names, 3))
		x.commands = append(x.commands, f.Kubectl("describe", "limitrange"))
	}
}
