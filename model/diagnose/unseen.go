package diagnose

import (
	"fmt"

	"github.com/rolltop/rolltop/model"
)

// deadlineExceeded passes on the controller's word where rolltop sees nothing that still has a chance.
func deadlineExceeded(f *facts) *finding {
	if !f.Overdue || f.done() || f.PodsSeen() && f.New.Count(func(p *model.Pod) bool { return p.Active() && !f.available(p) }) > 0 {
		return nil
	}
	x := &finding{
		id: "deadline-exceeded", brief: "past its progress deadline", since: f.Deadline,
		summary: "It has passed its progress deadline with " + f.Updated(),
	}
	if f.PodsSeen() {
		// The condition lingers for a moment after things move again.
		x.since, x.grace, x.quiet = model.Latest(f.Deadline, f.lastActivity()), idleGrace, true
	}
	return x
}

func podsUnseen(f *facts) *finding {
	if f.PodsSeen() || f.ReportedDone() || f.Paused || f.Overdue {
		return nil
	}
	unseen, status := "pods", f.Visibility.Pods
	if status.Seen() {
		unseen, status = "replicasets", f.Visibility.Revisions
	}
	x := &finding{
		id: "pods-unseen", brief: "you may not list its " + unseen, effect: obscures,
		summary:  fmt.Sprintf("Cannot tell whether it is moving or why not: you may not list %s here (forbidden). The controller reports %s", unseen, f.Updated()),
		fix:      fmt.Sprintf("Ask for list and watch on %s in namespace %s.", unseen, f.Namespace),
		commands: []model.Command{f.Kubectl("auth", "can-i", "list", unseen)},
	}
	if status != model.Forbidden {
		x.brief, x.fix = "its "+unseen+" could not be read", ""
		x.summary = fmt.Sprintf("Cannot tell whether it is moving: its %s could not be read. The controller reports %s", unseen, f.Updated())
	}
	return x
}

func foreignController(f *facts) *finding {
	owner := model.ControllerOf(f.Object)
	if !f.ServesAsRevision || owner.UID == "" {
		return nil
	}
	return &finding{
		id: "foreign-controller", brief: "run by " + owner.Kind + " " + owner.Name, effect: obscures,
		summary: fmt.Sprintf("This ReplicaSet is run by %s %s (%s), a controller that rolltop does not know, so it cannot tell whether that rollout is done", owner.Kind, owner.Name, owner.APIVersion),
		fix:     "Use that controller's own tool.",
	}
}
