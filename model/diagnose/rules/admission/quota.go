package admission

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/scheduling"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

var causeQuotaExceeded = diagnose.Declare(diagnose.Cause{
	ID: "quota-exceeded", Stage: diagnose.Creating, Grace: 5 * time.Second,
	Topics:  []string{"request", "limit", "priority"},
	Meaning: "A ResourceQuota is full.",
	Fix:     "Raise the quota; the controller may take minutes to try again.",
})

var quotaWillHaveRoom = causeQuotaExceeded.NoLimit(
	"while old pods will make room, or the controller has yet to try again")

var takesTurns = causeQuotaExceeded.Variant(scheduling.TurnGrace, "while another rollout of the namespace has the spare room")

var _ = scheduling.TurnMayCome.Also(causeQuotaExceeded)

func overQuota(pass *diagnose.Pass, r messages.QuotaExceeded, refusal model.Refusal) *diagnose.Finding {
	quotas, _ := diagnose.Lookup[*corev1.ResourceQuota](pass, pass.Beside(model.Quota, r.Quota))
	quota := lists.First(quotas)
	why, willPass := expectsRoom(pass, quota, r.Wanted, model.Latest(refusal.Since, refusal.Last))
	is, has := "is", "has"
	if willPass && hasRoom(quota, r.Wanted) {
		is, has = "was", "had"
	}
	x := causeQuotaExceeded.Found(refusal.Since, fmt.Sprintf("quota %s %s full", r.Quota, is), noNewPod+
		fmt.Sprintf("ResourceQuota %s %s no room for %s (%s used of %s)", r.Quota, has, r.Requested, r.Used, r.Limit))
	x.Culprit.Ref = pass.Beside(model.Quota, r.Quota)
	x.Suggest(pass.Kubectl("describe", "resourcequota", r.Quota))
	anyInUse := slices.ContainsFunc(slices.Collect(maps.Values(r.InUse)), func(q resource.Quantity) bool {
		return !q.IsZero()
	})
	leaving := lists.First(lists.Filter(pass.AllPods, func(p *model.Pod) bool {
		return p.Terminating() && !p.Finished()
	}))
	switch {
	case willPass:
		x.Allow(quotaWillHaveRoom)
		x.Add("%s", why)
	case quota != nil && len(scopesOf(quota)) > 0:
		x.Add("It counts only pods of scope %s.", text.List(scopesOf(quota), 3))
		x.Fix = "Keep the pod out of that scope, or raise the quota."
	case !anyInUse: // no pod's going can help
	case scheduling.WaitsItsTurn(pass, x, takesTurns):
	case leaving != nil:
		left := text.Age(leaving.Full.DeletionTimestamp.Sub(pass.Now))
		x.Add("Pod %s still counts: it is terminating, with %s of its grace period left.", leaving.Name, left)
		x.Fix = "Raise the quota, or end that pod."
	case pass.OldCannotGoFirst() && pass.New != nil:
		x.Fix = "Raise the quota, or " + scheduling.LetOldGoFirst(pass) + " so that an old pod makes room."
	}
	return x
}

// expectsRoom reports whether the refusal should pass by itself, and gives the reason as a sentence.
func expectsRoom(
	pass *diagnose.Pass, quota *corev1.ResourceQuota, wanted corev1.ResourceList, refused time.Time,
) (why string, ok bool) {
	isHalfWay := pass.Completed.IsZero() && len(pass.Old) > 0 && pass.New.Count(model.Serving) > 0
	switch {
	case slices.ContainsFunc(pass.AllPods, pass.LeavingOnTime): // they still count against a quota
		return "Pods that are leaving should make room.", true
	case pass.OldPods() > 0 && pass.NewPods() > pass.New.Count(pass.Available):
		return "An old pod will make room once a new one is available.", true
	case hasRoom(quota, wanted) && pass.Age(refused) < upstream.LongestControllerBackOff+diagnose.IdleGrace:
		return "It has room now, and the controller will try again after a back-off that can take minutes.", true
	case isHalfWay && pass.Age(pass.LastActivity()) < diagnose.IdleGrace:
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
			scopes = append(scopes, text.Join(
				" ", string(e.ScopeName), string(e.Operator), strings.Join(e.Values, ",")))
		}
	}
	return scopes
}
