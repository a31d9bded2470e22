package containers

import (
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/upstream"
)

var causeAllRestarted = diagnose.Declare(diagnose.Cause{
	ID: "all-restarted", Stage: diagnose.Running, Effect: diagnose.Blocks,
	Meaning: "Every pod of a deploy of the last hour, and at least two, was killed or crashed in the same way within " +
		"the last 10 minutes. An exit during start-up, or with the node, does not count.",
})

const (
	// stillNew is how long after a release its pods' failures are put down to it.
	stillNew = time.Hour
	// longestWait is how long a program that exits by itself may only have been waiting for something at its start.
	longestWait = 90 * time.Second
)

// AllRestarted finds what no single pod shows: one restart is chance, but the same in each is the release.
func AllRestarted(pass *diagnose.Pass) *diagnose.Finding {
	hasRestarted := func(p *model.Pod) bool { return p.Active() && p.Restarts() > 0 }
	if n := pass.New.Count(hasRestarted); n < 2 || n < pass.NewPods() || pass.Age(pass.Began()) > stillNew {
		return nil
	}
	pods := lists.Filter(pass.New.Pods, (*model.Pod).Active)
	for _, c := range pods[0].Containers {
		if x := endedAlike(pass, pods, c.Name); x != nil {
			return x
		}
	}
	return nil
}

// endedAlike returns nil unless a container has lately failed in the same way in every one of some pods.
func endedAlike(pass *diagnose.Pass, pods []*model.Pod, container string) *diagnose.Finding {
	var (
		example *model.Container
		shared  ending
		latest  time.Time
	)
	for _, pod := range pods {
		c := pod.Container(func(c *model.Container) bool { return c.Name == container })
		if c == nil || c.Role == model.Init || c.Failure() == nil ||
			pass.Age(c.Failure().FinishedAt.Time) > upstream.CrashBackOffReset {
			return nil
		}
		how, _ := endingOf(pass, pod, c)
		if example == nil {
			example, shared = c, how
		}
		isAlike := how == shared && c.Failure().ExitCode == example.Failure().ExitCode
		if !isAlike || !failedAtWork(pass, pod, c, how) {
			return nil
		}
		latest = model.Latest(latest, c.Failure().FinishedAt.Time)
	}
	exit := readExit(pass, pods[0], example, latest)
	x := causeAllRestarted.Found(latest, "every pod restarted: "+exit.Brief, exit.Summary).In(example)
	x.More, x.Evidence, x.Fix = exit.More, exit.Evidence, exit.Fix
	x.Investigate, x.Explain = exit.Investigate, exit.Explain
	x.Topics, x.Pods = exit.Topics, pods
	x.Add("Every new pod has been restarted for this, the last %s ago.", pass.Ago(latest))
	return x
}

// failedAtWork is false of a run that ended with its node, or that may only have been waiting to start.
func failedAtWork(pass *diagnose.Pass, pod *model.Pod, c *model.Container, how ending) bool {
	exit := c.Failure()
	if how == ranOutOfMemory {
		return true
	}
	lostItsSandbox := len(pass.EventsOf(pod.UID, diagnose.Because("SandboxChanged", "NodeNotReady"))) > 0
	if lostItsSandbox || endedWithNode(exit) {
		return false
	}
	signal := model.ExitOf(exit).Signal
	switch {
	case how == killedByLivenessProbe: // also at the start: every later pod will be killed too
		return true
	case how != crashed || signal == "SIGKILL" || signal == "SIGTERM": // stopped from outside, by nothing known
		return false
	case signal != "":
		return true
	}
	return model.RunTime(exit) > longestWait
}

// NoteRecentRestart notes a container of a complete rollout that has lately been restarted.
func NoteRecentRestart(d *diagnose.Diagnosis) []string {
	if d.State != model.Complete {
		return nil
	}
	for _, pod := range d.AllPods {
		c := pod.Suspect()
		if exit := c.Failure(); exit != nil && pod.Active() &&
			d.Age(exit.FinishedAt.Time) < upstream.CrashBackOffReset {
			return []string{fmt.Sprintf("In pod %s, %s ended %s ago (%s) and was restarted.",
				pod.Name, c, d.Ago(exit.FinishedAt.Time), model.ExitOf(exit).Brief())}
		}
	}
	return nil
}
