package containers

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

func outOfMemory(pass *diagnose.Pass, pod *model.Pod, c *model.Container, since time.Time) *diagnose.Finding {
	lead := fmt.Sprintf("%s runs out of memory: it is OOMKilled (exit %d)", text.Capital(c.String()), c.Failure().ExitCode)
	limit, shared := limitInForce(pod, c), pod.Full.Spec.Resources
	switch {
	case !limit.IsZero():
		x := causeOutOfMemory.Found(since, "OOMKilled at "+limit.String(), lead+" at its "+limit.String()+" limit")
		tellWhoSetLimit(pass, x, pod, c, limit)
		return x
	case shared != nil && !shared.Limits.Memory().IsZero():
		limit = shared.Limits.Memory()
		return causeOutOfMemory.Found(since, "OOMKilled at "+limit.String(), lead+" at the "+limit.String()+" limit of the whole pod")
	}
	return causeOutOfMemory.Found(since, "OOMKilled, with no limit", lead+" with no limit of its own, so the node ran out")
}

// limitInForce prefers the status. After a resize in place, the spec is only a wish.
func limitInForce(pod *model.Pod, c *model.Container) *resource.Quantity {
	for _, status := range slices.Concat(pod.Full.Status.InitContainerStatuses, pod.Full.Status.ContainerStatuses) {
		if status.Name == c.Name && status.Resources != nil && !status.Resources.Limits.Memory().IsZero() {
			return status.Resources.Limits.Memory()
		}
	}
	return c.Spec.Resources.Limits.Memory()
}

func tellWhoSetLimit(pass *diagnose.Pass, x *diagnose.Finding, pod *model.Pod, c *model.Container, limit *resource.Quantity) {
	if wished := c.Spec.Resources.Limits.Memory(); wished.Cmp(*limit) != 0 {
		pending := pod.Condition(corev1.PodResizePending)
		x.Add("%s.", text.Join(": ", "Its resize to "+wished.String()+" has not happened", diagnose.Quote(pending.Message)))
		x.Fix = "Set the limit in the template, so that a new pod gets it on a node with room."
		return
	}
	if pass.Template == nil || !pass.IsNew(pod) {
		return
	}
	written := podspec.Container(&pass.Template.Spec, c.Name)
	if written != nil && !written.Resources.Limits.Memory().IsZero() && written.Resources.Limits.Memory().Cmp(*limit) != 0 {
		x.Add("The template asks for %s, so something else sets the pod's limit, such as a vertical autoscaler.", written.Resources.Limits.Memory())
		x.Fix, x.Caveat = "Raise the limit where it is set.", "Pods of any revision may get that limit."
	}
}
