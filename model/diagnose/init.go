package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var (
	causeHookFailed = declare(Cause{
		ID: "hook-failed", Stage: Starting, Topics: []string{"lifecycle"},
		Meaning: "A postStart hook fails, or never returns.",
		Fix:     "Correct the hook.",
	})
	causeInitUnfinished = declare(Cause{
		ID: "init-unfinished", Stage: Starting, Grace: time.Minute, Topics: []string{"init"},
		Properties: Properties{DependencyMayExplain: true, StillRuns: true},
		Meaning:    "An init container keeps running. It may only be slow, so read its log.",
		Fix:        "Give it what it waits for.",
	})
)

var (
	firstHookFailure = causeHookFailed.Variant(setupGrace, "after a first failure")
	hookHangs        = causeHookFailed.Variant(time.Minute, "for a hook that does not return")
	slowHook         = causeHookFailed.AtLeast("twice what other pods took to start, for such a hook")
	slowInit         = causeInitUnfinished.AtLeast("twice what other pods took to start")
	initIsAtWork     = causeInitUnfinished.NoLimit("while its log shows progress")
)

func hookFails(f *facts, pod *model.Pod) *finding {
	for i := range pod.Containers {
		c := &pod.Containers[i]
		if c.Ready || c.Spec.Lifecycle == nil || c.Spec.Lifecycle.PostStart == nil {
			continue
		}
		if x := f.postStartFails(pod, c); x != nil {
			return x.in(c)
		}
	}
	return nil
}

func (f *facts) postStartFails(pod *model.Pod, c *model.Container) *finding {
	newest := func(reason string) *model.Event {
		return f.newest(pod.UID, func(e *model.Event) bool { return e.Container == c.Name && e.Reason == reason })
	}
	subject, hook := text.Capital(c.String()), podspec.HookTarget(c.Spec.Lifecycle.PostStart)
	failed, started := newest("FailedPostStartHook"), newest("Started")
	failsNow := c.Waiting() == "PostStartHookError"
	switch {
	case failsNow || failed != nil && c.State.Running == nil:
		x := causeHookFailed.found(startableAt(pod, c), "its postStart hook fails",
			subject+" is killed because its postStart hook fails: "+hook)
		if c.Restarts == 0 {
			x.Allow(firstHookFailure)
		}
		if failsNow {
			x.cite("status of "+c.String(), c.State.Waiting.Message)
		}
		x.citeEvent(failed)
		return x
	case started != nil && c.BeingSetUp(): // the kubelet reports nothing more of a container until its hook returns
		x := causeHookFailed.found(started.Last, "its postStart hook hangs",
			subject+" has started, but its postStart hook does not return: "+hook)
		x.Allow(hookHangs)
		x.Extend(slowHook, 2*usualStart(f))
		x.quiet = f.age(started.Last) < unremarkable
		return x
	}
	return nil
}

func initRunning(f *facts, pod *model.Pod) *finding {
	c := pod.Suspect()
	if c.Role != model.Init || c.State.Running == nil {
		return nil
	}
	started := c.State.Running.StartedAt.Time
	x := causeInitUnfinished.found(started, c.String()+" still runs",
		fmt.Sprintf("%s has not finished after %s, so the others cannot start", text.Capital(c.String()), f.ago(started)))
	x.Extend(slowInit, 2*usualStart(f))
	x.quiet = f.age(started) < unremarkable
	if len(c.Spec.Ports) == 0 { // one with a port is likely a server, which will never finish
		x.whileAtWork = initIsAtWork
	}
	x.explain = func(a *account) { f.describeInit(a, pod, c) }
	return x.in(c)
}

func (f *facts) describeInit(a *account, pod *model.Pod, c *model.Container) {
	f.quoteRunningLog(a, pod, c, 0)
	if a.log == "" && len(c.Spec.Command) > 0 {
		a.add("It runs: %s.", quote(mask.CommandLine(slices.Concat(c.Spec.Command, c.Spec.Args))))
	}
	if len(c.Spec.Ports) > 0 {
		a.add("It declares a port, so it is likely meant to be a sidecar.")
		a.fix = "Give it restartPolicy: Always."
		return
	}
	switch log, _ := f.recentLog(pod, c); {
	case a.log == "" || f.showsWork(log, c):
	case logs.TreadsWater(a.log):
		a.add("Its log says that it is waiting for something, or trying again.")
	case logs.Trouble(a.log) == 0:
		a.add("Its log shows no error, so it may only be slow.")
		a.fix, a.caveat = "Let it finish, if its log still moves.", "An undo would interrupt "+c.String()+"."
	}
}
