package containers

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/podlogs"
	"github.com/rolltop/rolltop/model/diagnose/rules/probes"
	"github.com/rolltop/rolltop/model/diagnose/rules/setup"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var (
	causeHookFailed = diagnose.Declare(diagnose.Cause{
		ID: "hook-failed", Stage: diagnose.Starting, Topics: []string{"lifecycle"},
		Meaning: "A postStart hook fails, or never returns.",
		Fix:     "Correct the hook.",
	})
	causeInitUnfinished = diagnose.Declare(diagnose.Cause{
		ID: "init-unfinished", Stage: diagnose.Starting, Grace: time.Minute, Topics: []string{"init"},
		Properties: diagnose.Properties{DependencyMayExplain: true, StillRuns: true},
		Meaning:    "An init container keeps running. It may only be slow, so read its log.",
		Fix:        "Give it what it waits for.",
	})
)

var (
	firstHookFailure = causeHookFailed.Variant(setup.RetryGrace, "after a first failure")
	hookHangs        = causeHookFailed.Variant(time.Minute, "for a hook that does not return")
	slowHook         = causeHookFailed.AtLeast("twice what other pods took to start, for such a hook")
	slowInit         = causeInitUnfinished.AtLeast("twice what other pods took to start")
	initIsSilent     = causeInitUnfinished.Unproven("if its log shows no fault")
	initIsAtWork     = causeInitUnfinished.NoLimit("while its log shows progress")
)

// HookFails finds a container whose postStart hook fails or does not return.
func HookFails(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	for i := range pod.Containers {
		c := &pod.Containers[i]
		if c.Ready || c.Spec.Lifecycle == nil || c.Spec.Lifecycle.PostStart == nil {
			continue
		}
		if x := postStartFails(pass, pod, c); x != nil {
			return x.In(c)
		}
	}
	return nil
}

func postStartFails(pass *diagnose.Pass, pod *model.Pod, c *model.Container) *diagnose.Finding {
	newest := func(reason string) *model.Event {
		return pass.NewestEvent(pod.UID, func(e *model.Event) bool {
			return e.Container == c.Name && e.Reason == reason
		})
	}
	subject, hook := text.Capital(c.String()), podspec.HookTarget(c.Spec.Lifecycle.PostStart)
	failed, started := newest("FailedPostStartHook"), newest("Started")
	failsNow := c.Waiting() == "PostStartHookError"
	switch {
	case failsNow || failed != nil && c.State.Running == nil:
		x := causeHookFailed.Found(setup.StartableAt(pod, c), "its postStart hook fails",
			subject+" is killed because its postStart hook fails: "+hook)
		if c.Restarts == 0 {
			x.Allow(firstHookFailure)
		}
		if failsNow {
			x.Cite("status of "+c.String(), c.State.Waiting.Message)
		}
		x.CiteEvent(failed)
		return x
	case started != nil && c.BeingSetUp(): // the kubelet reports nothing more of a container until its hook returns
		x := causeHookFailed.Found(started.Last, "its postStart hook hangs",
			subject+" has started, but its postStart hook does not return: "+hook)
		x.Allow(hookHangs)
		x.Extend(slowHook, 2*probes.UsualStart(pass))
		x.Quiet = pass.Age(started.Last) < diagnose.Unremarkable
		return x
	}
	return nil
}

// InitUnfinished finds an init container that is still running.
func InitUnfinished(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	c := pod.Suspect()
	if c.Role != model.Init || c.State.Running == nil {
		return nil
	}
	started := c.State.Running.StartedAt.Time
	x := causeInitUnfinished.Found(started, c.String()+" still runs",
		fmt.Sprintf("%s has not finished after %s, so the others cannot start", text.Capital(c.String()),
			pass.Ago(started)))
	x.Extend(slowInit, 2*probes.UsualStart(pass))
	x.Quiet = pass.Age(started) < diagnose.Unremarkable
	if len(c.Spec.Ports) == 0 { // one with a port is likely a server, which will never finish
		x.WhileAtWork, x.WhileSilent = initIsAtWork, initIsSilent
	}
	x.Explain = func(out *diagnose.Text) { describeInit(pass, out, pod, c) }
	return x.In(c)
}

func describeInit(pass *diagnose.Pass, out *diagnose.Text, pod *model.Pod, c *model.Container) {
	podlogs.QuoteRunning(pass, out, pod, c, 0)
	if out.Log == "" && len(c.Spec.Command) > 0 {
		out.Add("It runs: %s.", diagnose.Quote(mask.CommandLine(slices.Concat(c.Spec.Command, c.Spec.Args))))
	}
	if len(c.Spec.Ports) > 0 {
		out.Add("It declares a port, so it is likely meant to be a sidecar.")
		out.Fix = "Give it restartPolicy: Always."
		return
	}
	switch log, _ := podlogs.Recent(pass, pod, c); {
	case out.Log == "" || podlogs.ShowsWork(pass, log, c):
	case logs.TreadsWater(out.Log):
		out.Add("Its log says that it is waiting for something, or trying again.")
	case logs.Trouble(out.Log) == 0:
		out.Add("Its log shows no error, so it may only be slow.")
		out.Fix, out.Caveat = "Let it finish, if its log still moves.", "An undo would interrupt "+c.String()+"."
	}
}
