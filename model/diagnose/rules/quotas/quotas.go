// Package quotas tells of a ResourceQuota that may be why an object does not exist. Its refusal went to whoever
// tried to create the object, and left no event.
package quotas

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
)

// TellIfFull adds the first quota that has no room left for one of some resources.
func TellIfFull(pass *diagnose.Pass, out *diagnose.Text, names ...corev1.ResourceName) bool {
	return tell(pass, out, names, "ResourceQuota %s is full for %s (%s of %s), so it may have refused one.",
		func(used, most resource.Quantity) bool { return used.Cmp(most) >= 0 })
}

// TellOfLimit adds the first quota that limits one of some resources, of which an object may have asked any amount.
func TellOfLimit(pass *diagnose.Pass, out *diagnose.Text, names ...corev1.ResourceName) bool {
	return tell(pass, out, names, "ResourceQuota %s limits %s (%s used of %s), and refuses one that asks for more.",
		func(_, _ resource.Quantity) bool { return true })
}

func tell(
	pass *diagnose.Pass, out *diagnose.Text, names []corev1.ResourceName, format string, matters func(used, most resource.Quantity) bool,
) bool {
	quotas, _ := diagnose.Lookup[*corev1.ResourceQuota](pass, pass.Beside(model.Quota, ""))
	for _, quota := range quotas {
		for _, name := range names {
			used := quota.Status.Used[name]
			if most, limits := quota.Status.Hard[name]; limits && matters(used, most) {
				out.Add(format, quota.Name, name, &used, &most)
				out.Suggest(pass.Kubectl("describe", "resourcequota", quota.Name))
				return true
			}
		}
	}
	return false
}
