package containers

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

// PodsEnd finds a container whose own restart policy lets its failure end the pod. Each pod then fails only once, and
// its controller makes another.
func PodsEnd(pass *diagnose.Pass) *diagnose.Finding {
	if pass.New == nil || pass.Done() {
		return nil
	}
	failed := func(c *model.Container) bool {
		return c.Spec != nil && c.Role != model.Sidecar && c.Spec.RestartPolicy != nil && c.State.Terminated != nil && c.State.Terminated.ExitCode != 0
	}
	ended := lists.Filter(pass.New.Pods, func(p *model.Pod) bool { return p.Finished() && !p.Discarded() && p.Container(failed) != nil })
	if len(ended) < 2 {
		return nil
	}
	slices.SortFunc(ended, func(a, b *model.Pod) int { return b.Created.Compare(a.Created) })
	c := ended[0].Container(failed)
	if pass.Age(c.Failure().FinishedAt.Time) > upstream.CrashBackOffReset {
		return nil
	}
	x := readExit(pass, ended[0], c, ended[len(ended)-1].Created)
	x.Add("Its restartPolicy lets that end the pod, and %s have ended so.", text.Count(len(ended), "pod"))
	x.Pods, x.FromSample = ended[:1], true
	return x
}

// restartedByRule is true of a run that the kubelet ended, with an exit code of its own making, to restart the whole pod.
func restartedByRule(c *model.Container) bool { return c.Failure().Reason == "RestartingAllContainers" }

// restartRule blames the container that has the rule. It returns nil if that is not among the pod's.
func restartRule(pod *model.Pod) *diagnose.Finding {
	c := pod.Container(func(c *model.Container) bool { return len(c.Spec.RestartPolicyRules) > 0 })
	if c == nil {
		return nil
	}
	return causeCrash.Found(pod.Created, "a rule keeps restarting its pod", fmt.Sprintf(
		"%s keeps ending, and its rule RestartAllContainers then restarts the whole pod, %s so far",
		text.Capital(c.String()), text.Count(c.Restarts, "time"))).In(c)
}
