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
	"github.com/rolltop/rolltop/model/text"
)

// longestBackOff is how long a controller can wait before it tries a refused pod again.
const longestBackOff = 1000 * time.Second

// overQuota takes the parts of the API server's refusal, such as requested "pods=1".
func (f *facts) overQuota(name, requested, used, limit string, refused time.Time) *finding {
	wanted, inUse := quantities(requested), quantities(used)
	if len(wanted) == 1 {
		_, used, _ = strings.Cut(used, "=")
		_, limit, _ = strings.Cut(limit, "=")
	}
	x := &finding{
		id: "quota-exceeded", brief: "quota " + name + " is full", topics: []string{"request", "limit", "priority"}, grace: 5 * time.Second,
		summary:  fmt.Sprintf("ResourceQuota %s has no room for %s (%s used of %s)", name, requested, used, limit),
		fix:      "Raise the quota; the controller may take minutes to try again.",
		commands: []model.Command{f.Kubectl("describe", "resourcequota", name)},
	}
	quotas, _ := lookup[*corev1.ResourceQuota](f, f.ref(model.Quota, name))
	quota := first(quotas)
	if hope := f.hopeOfRoom(quota, wanted, refused); hope != "" {
		x.effect, x.grace, x.more = waits, 0, []string{hope}
		if hasRoom(quota, wanted) {
			x.brief, x.summary = "quota "+name+" was full", strings.Replace(x.summary, "has no room", "had no room", 1)
		}
		return x
	}
	anyInUse := slices.ContainsFunc(slices.Collect(maps.Values(inUse)), func(q resource.Quantity) bool { return !q.IsZero() })
	switch i := slices.IndexFunc(f.pods, func(p *model.Pod) bool { return p.Terminating() && !p.Finished() }); {
	case quota != nil && len(scopesOf(quota)) > 0:
		x.add("It counts only pods of scope %s.", text.List(scopesOf(quota), 3))
		x.fix = "Keep the pod out of that scope, or raise the quota."
	case !anyInUse: // no pod's going can help
	case i >= 0:
		x.add("Pod %s still counts: it is terminating, with %s of its grace period left.", f.pods[i].Name, text.Age(f.pods[i].Full.DeletionTimestamp.Sub(f.now)))
		x.fix = "Raise the quota, or end that pod."
	case f.Strategy.MaxUnavailable == 0 && f.CountOld(model.Serving) > 0 && f.New != nil:
		x.fix = "Raise the quota, or " + f.letOldGoFirst() + " so that an old pod makes room."
	}
	return x
}

// hopeOfRoom says why the refusal should pass by itself, if it should.
func (f *facts) hopeOfRoom(quota *corev1.ResourceQuota, wanted corev1.ResourceList, refused time.Time) string {
	switch {
	case slices.ContainsFunc(f.pods, f.leavingOnTime): // they still count against a quota
		return "Pods that are leaving should make room."
	case f.CountOld((*model.Pod).Active) > 0 && f.New.Count((*model.Pod).Active) > f.New.Count(f.available):
		return "An old pod will make room once a new one is available."
	case hasRoom(quota, wanted) && f.age(refused) < longestBackOff+idleGrace:
		return "It has room now, and the controller will try again after a back-off that can take minutes."
	case f.Completed.IsZero() && len(f.Old) > 0 && f.New.Count(model.Serving) > 0 && f.age(f.lastActivity()) < idleGrace:
		return "The rollout has just moved, and its controller will try again."
	}
	return ""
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
