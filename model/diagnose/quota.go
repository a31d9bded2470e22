package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

var causeQuotaExceeded = declare(Cause{
	ID: "quota-exceeded", Stage: Creating, Grace: 5 * time.Second, Topics: []string{"request", "limit", "priority"},
	Meaning: "A ResourceQuota is full.",
	Fix:     "Raise the quota; the controller may take minutes to try again.",
})

var quotaWillHaveRoom = causeQuotaExceeded.NoLimit("while old pods will make room, or the controller has yet to try again")

func (f *facts) overQuota(r messages.QuotaExceeded, refusal model.Refusal) *finding {
	quotas, _ := lookup[*corev1.ResourceQuota](f, f.ref(model.Quota, r.Quota))
	quota := first(quotas)
	why, willPass := f.expectsRoom(quota, r.Wanted, model.Latest(refusal.Since, refusal.Last))
	is, has := "is", "has"
	if willPass && hasRoom(quota, r.Wanted) {
		is, has = "was", "had"
	}
	x := causeQuotaExceeded.found(refusal.Since, fmt.Sprintf("quota %s %s full", r.Quota, is), noNewPod+
		fmt.Sprintf("ResourceQuota %s %s no room for %s (%s used of %s)", r.Quota, has, r.Requested, r.Used, r.Limit))
	x.culprit.Ref = f.ref(model.Quota, r.Quota)
	x.suggest(f.Kubectl("describe", "resourcequota", r.Quota))
	anyInUse := slices.ContainsFunc(slices.Collect(maps.Values(r.InUse)), func(q resource.Quantity) bool { return !q.IsZero() })
	leaving := first(filter(f.pods, func(p *model.Pod) bool { return p.Terminating() && !p.Finished() }))
	switch {
	case willPass:
		x.Allow(quotaWillHaveRoom)
		x.add("%s", why)
	case quota != nil && len(scopesOf(quota)) > 0:
		x.add("It counts only pods of scope %s.", text.List(scopesOf(quota), 3))
		x.fix = "Keep the pod out of that scope, or raise the quota."
	case !anyInUse: // no pod's going can help
	case leaving != nil:
		left := text.Age(leaving.Full.DeletionTimestamp.Sub(f.now))
		x.add("Pod %s still counts: it is terminating, with %s of its grace period left.", leaving.Name, left)
		x.fix = "Raise the quota, or end that pod."
	case f.oldCannotGoFirst() && f.New != nil:
		x.fix = "Raise the quota, or " + f.letOldGoFirst() + " so that an old pod makes room."
	}
	return x
}

// expectsRoom reports whether the refusal should pass by itself, and gives the reason as a sentence.
func (f *facts) expectsRoom(quota *corev1.ResourceQuota, wanted corev1.ResourceList, refused time.Time) (why string, ok bool) {
	isHalfWay := f.Completed.IsZero() && len(f.Old) > 0 && f.New.Count(model.Serving) > 0
	switch {
	case slices.ContainsFunc(f.pods, f.leavingOnTime): // they still count against a quota
		return "Pods that are leaving should make room.", true
	case f.oldPods() > 0 && f.newPods() > f.New.Count(f.available):
		return "An old pod will make room once a new one is available.", true
	case hasRoom(quota, wanted) && f.age(refused) < upstream.LongestControllerBackOff+idleGrace:
		return "It has room now, and the controller will try again after a back-off that can take minutes.", true
	case isHalfWay && f.age(f.lastActivity()) < idleGrace:
		return "The rollout has just moved, and its controller will try again.", true
	}
	return "", false
}

func hasRoom(quota *corev1.ResourceQuota, wanted corev1.ResourceList) bool {
	if quota == nil {
		return false
	}
	for name, more := range wanted {
		total := quota.Status.Used[name].DeepCopy()
		total.Add(more)
		if most, limited := quota.Status.Hard[name]; limited && total.Cmp(most) > 0 {
			return false
		}
	}
	return len(wanted) > 0 && len(quota.Status.Hard) > 0
}

func scopesOf(quota *corev1.ResourceQuota) (scopes []string) {
	for _, scope := range quota.Spec.Scopes {
		scopes = append(scopes, string(scope))
	}
	if selector := quota.Spec.ScopeSelector; selector != nil {
		for _, e := range selector.MatchExpressions {
			scopes = append(scopes, text.Join(" ", string(e.ScopeName), string(e.Operator), strings.Join(e.Values, ",")))
		}
	}
	return scopes
}
