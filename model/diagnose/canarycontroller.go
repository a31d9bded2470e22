package diagnose

import (
	"fmt"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
)

var causeSpecInvalid = declare(Cause{
	ID: "spec-invalid", Stage: Controlling, Grace: settleGrace,
	Meaning: "A canary's controller rejects its spec, as when a Service or an analysis template that it names is missing.",
	Fix:     "Correct the spec, or create what it names.",
})

// trialControllerStops finds a controller outside Kubernetes that will not act, or does not. No Lease tells of it.
func trialControllerStops(f *facts) *finding {
	c := f.Canary
	if c == nil {
		return nil
	}
	if c.Invalid.Message != "" {
		x := causeSpecInvalid.found(c.Invalid.Since, "its spec is invalid",
			c.Tool+" will not act on it: "+quote(c.Invalid.Message))
		x.cite("status of "+f.String(), c.Invalid.Message)
		if f.New != nil {
			x.undoFutile = "Undo will likely not help: it takes back only the pod template."
		}
		return x
	}
	x := f.trialStandsStill()
	if x != nil {
		program := strings.ToLower(strings.ReplaceAll(c.Tool, " ", "-"))
		x.quiet, x.fix = true, "Check that the controller of "+c.Tool+" is running, and read its log."
		x.suggest(model.Command{"get", "pods", "-A", "-l", "app.kubernetes.io/name=" + program})
	}
	return x
}

func (f *facts) trialStandsStill() *finding {
	if f.PromotesByCopy {
		return f.flaggerIdle()
	}
	if x := f.trialUnobserved(); x != nil {
		return x
	}
	return f.trialIdle()
}

func (f *facts) trialUnobserved() *finding {
	if f.Observed || f.New == nil && f.Refusal.Message != "" {
		return nil
	}
	changed := model.Latest(model.LastEdit(f.Object).Time, model.LastEdit(f.TemplateHolder()).Time)
	observation := model.Observation{Cause: causeControllerSilent.ID, Object: f.Ref}
	return causeControllerSilent.found(f.observedSince(observation, changed), f.Canary.Tool+" has not acted",
		fmt.Sprintf("The controller of %s has not looked at the latest change to it", f.Canary.Tool))
}

func (f *facts) trialIdle() *finding {
	c := f.Canary
	last := model.Latest(f.lastActivity(), c.Wait.Until, c.AbortedAt)
	for _, pod := range f.pods {
		last = model.Latest(last, pod.ReadyChanged.Add(f.MinReady))
	}
	isDue := c.Wait.For == model.AwaitsPods || c.Wait.For == model.AwaitsRestart || c.Wait.For == model.AwaitsTimer
	// An abort or a promotion is a write to the status, which leaves no time of its own in the spec.
	last = model.Latest(last, lastStatusChange(f.Object))
	if !isDue || last.After(f.now) || !f.PodsSeen() || f.Paused || f.hasObstacle() {
		return nil
	}
	observation := model.Observation{
		Cause: causeControllerIdle.ID, Figures: [2]model.Counts{{Pods: int32(len(f.pods)), Updated: int32(c.Step)}, f.Reported},
	}
	x := causeControllerIdle.found(f.observedSince(observation, last), c.Tool+" does nothing",
		fmt.Sprintf("Nothing is in the way, yet %s does not go on%s: %s", c.Tool, atStep(c), f.Updated()))
	if c.Wait.For == model.AwaitsRestart {
		x.brief, x.summary = "its restart does not go on", "Its restart does not go on"
		x.add("%s evicts the pods, which a PodDisruptionBudget can forbid.", c.Tool)
		x.suggest(f.Kubectl("get", "poddisruptionbudgets"))
	}
	return x
}

func lastStatusChange(object model.Object) (last time.Time) {
	if ro, ok := object.(*model.ArgoRollout); ok {
		for _, condition := range ro.Status.Conditions {
			last = model.Latest(last, condition.LastUpdateTime.Time)
		}
	}
	return last
}

// unseenWhole rewords the finding of a foreign controller, for one that rolltop does know.
func (f *facts) unseenWhole(x *finding, resource string) *finding {
	owner := model.ControllerOf(f.Object)
	x.summary = fmt.Sprintf("This %s is run by %s %s, which is unseen, so rolltop cannot tell whether that rollout is done",
		f.Kind, owner.Kind, owner.Name)
	x.fix = fmt.Sprintf("Ask for list and watch on %s in namespace %s.", resource, f.Namespace)
	x.suggest(f.Kubectl("auth", "can-i", "list", resource))
	return x
}
