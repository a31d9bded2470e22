package diagnose

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

func paused(f *facts) *finding {
	if !f.Paused {
		return nil
	}
	x := &finding{
		id: "paused", brief: "paused", effect: holds, summary: "It is paused with " + f.updated(), fix: "Resume it to go on.",
		commands: []model.Command{f.Kubectl("rollout", "resume", f.String())},
	}
	if !f.Observed && f.New != nil && f.CountOld((*model.Pod).Active) == 0 {
		return nil // it may turn out to be complete
	}
	if f.done() {
		x.effect, x.summary, x.fix = remarks, "It is paused, so the next change will not roll out", ""
	}
	return x
}

// heldBack counts the old pods that stay on purpose, once nothing else is left to do.
func (f *facts) heldBack() int32 {
	staying := f.CountOld(func(p *model.Pod) bool { return p.Active() && f.HeldBack(p) })
	if !f.Observed || staying+f.New.Count(f.available) < f.Wanted {
		return 0
	}
	return staying
}

func partitioned(f *facts) *finding {
	staying, partition := f.heldBack(), f.Strategy.Partition
	if f.Strategy.Type != model.RollingUpdate || staying == 0 {
		return nil
	}
	return &finding{
		id: "partition", brief: fmt.Sprintf("partition %d, %s", partition, f.updated()), effect: holds,
		summary:  fmt.Sprintf("Partition %d keeps %s on the old revision, on purpose: %s", partition, text.Count(staying, "pod"), f.updated()),
		fix:      "Lower the partition to go on.",
		commands: []model.Command{f.Kubectl("patch", f.String(), "-p", `{"spec":{"updateStrategy":{"rollingUpdate":{"partition":0}}}}`)},
	}
}

func onDelete(f *facts) *finding {
	if f.Strategy.Type != model.OnDelete || f.heldBack() == 0 {
		return nil
	}
	return &finding{
		id: "on-delete", brief: "OnDelete, " + f.updated(), effect: holds,
		summary: "The strategy is OnDelete, so a pod is updated only when someone deletes it: " + f.updated(), fix: "Delete the old pods to go on.",
	}
}

func nothingWanted(f *facts) *finding {
	switch {
	case f.Wanted > 0 || !f.done():
		return nil
	case f.Kind == model.DaemonSet:
		demands := nodeDemands(&f.Template.Spec)
		return &finding{
			id: "no-nodes", brief: "runs on no node", effect: remarks, topics: []string{"nodeselector", "affinity", "toleration"},
			summary: text.Join(" ", "It runs no pods: no node matches its tolerations and", cmp.Or(demands, "selectors")),
		}
	}
	return &finding{id: "scaled-to-zero", brief: "scaled to zero", effect: remarks, summary: "It is scaled to zero, so no pod has tried this revision"}
}

// deadlineExceeded passes on the controller's word where rolltop sees nothing that still has a chance.
func deadlineExceeded(f *facts) *finding {
	if !f.Overdue || f.done() || f.podsSeen() && f.New.Count(func(p *model.Pod) bool { return p.Active() && !f.available(p) }) > 0 {
		return nil
	}
	x := &finding{
		id: "deadline-exceeded", brief: "past its progress deadline", since: f.Deadline,
		summary: "It has passed its progress deadline with " + f.updated(),
	}
	if f.podsSeen() {
		// The condition lingers for a moment after things move again.
		x.since, x.grace, x.quiet = model.Latest(f.Deadline, f.lastActivity()), idleGrace, true
	}
	return x
}

func podsUnseen(f *facts) *finding {
	if f.podsSeen() || f.reportedDone() || f.Paused || f.Overdue {
		return nil
	}
	unseen, status := "pods", f.Sight.Pods
	if status.Seen() {
		unseen, status = "replicasets", f.Sight.Revisions
	}
	x := &finding{
		id: "pods-unseen", brief: "you may not list its " + unseen, effect: hides,
		summary:  fmt.Sprintf("Cannot tell whether it is moving or why not: you may not list %s here (forbidden). The controller reports %s", unseen, f.updated()),
		fix:      fmt.Sprintf("Ask for list and watch on %s in namespace %s.", unseen, f.Namespace),
		commands: []model.Command{f.Kubectl("auth", "can-i", "list", unseen)},
	}
	if status != model.Forbidden {
		x.brief, x.fix = "its "+unseen+" could not be read", ""
		x.summary = fmt.Sprintf("Cannot tell whether it is moving: its %s could not be read. The controller reports %s", unseen, f.updated())
	}
	return x
}

func foreignController(f *facts) *finding {
	owner := model.ControllerOf(f.Object)
	if f.Kind != model.ReplicaSet || owner.UID == "" {
		return nil
	}
	return &finding{
		id: "foreign-controller", brief: "run by " + owner.Kind + " " + owner.Name, effect: hides,
		summary: fmt.Sprintf("This ReplicaSet is run by %s %s (%s), a controller that rolltop does not know, so it cannot tell whether that rollout is done", owner.Kind, owner.Name, owner.APIVersion),
		fix:     "Use that controller's own tool.",
	}
}

// clientGrace outlasts the minute that kubectl rolling-update sleeps between steps by default.
const clientGrace = 70 * time.Second

func rollingUpdateAbandoned(f *facts) *finding {
	if f.Pair == nil || f.done() || !f.podsSeen() || f.New.Count(model.Serving) < f.New.Count((*model.Pod).Active) {
		return nil
	}
	x := &finding{
		id: "rolling-update-abandoned", brief: "its kubectl rolling-update has stopped", since: f.lastActivity(), grace: clientGrace, quiet: true,
		summary: f.pairProgress() + ", and nothing has moved for " + text.Age(f.age(f.lastActivity())),
		fix:     "Run the same kubectl rolling-update again to resume.",
	}
	x.add("Only the client drives it, so that was likely interrupted; nothing in the cluster will carry on.")
	if f.Pair.RollingBack {
		x.fix = "Undo again to finish going back."
	}
	return x
}

func (f *facts) pairProgress() string {
	direction := "kubectl rolling-update"
	if f.Pair.RollingBack {
		direction = "rollback of a rolling-update"
	}
	return fmt.Sprintf("The %s from %s to %s is at %s", direction, f.Old[0].Name, f.New.Name, f.updated())
}
