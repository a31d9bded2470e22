package diagnose

import (
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/upstream"
)

var causeAllRestarted = declare(Cause{
	ID: "all-restarted", Stage: Running, Effect: Blocks,
	Meaning: "Every pod of a release of the last hour, and at least two, was killed or crashed in the same way within " +
		"the last 10 minutes. An exit during start-up, or with the node, does not count.",
})

const (
	// stillNew is how long after a release its pods' failures are put down to it.
	stillNew = time.Hour
	// longestWait is how long a program that exits by itself may only have been waiting for something at its start.
	longestWait = 90 * time.Second
)

// allRestarted finds what no single pod shows: one restart is chance, but the same in each is the release.
func allRestarted(f *facts) *finding {
	hasRestarted := func(p *model.Pod) bool { return p.Active() && p.Restarts() > 0 }
	if n := f.New.Count(hasRestarted); n < 2 || n < f.newPods() || f.age(f.Began()) > stillNew {
		return nil
	}
	pods := filter(f.New.Pods, (*model.Pod).Active)
	for _, c := range pods[0].Containers {
		if x := f.endedAlike(pods, c.Name); x != nil {
			return x
		}
	}
	return nil
}

// endedAlike returns nil unless a container has lately failed in the same way in every one of some pods.
func (f *facts) endedAlike(pods []*model.Pod, container string) *finding {
	var (
		example *model.Container
		shared  ending
		latest  time.Time
	)
	for _, pod := range pods {
		c := pod.Container(func(c *model.Container) bool { return c.Name == container })
		if c == nil || c.Role == model.Init || c.Failure() == nil || f.age(c.Failure().FinishedAt.Time) > upstream.CrashBackOffReset {
			return nil
		}
		how, _ := f.endingOf(pod, c)
		if example == nil {
			example, shared = c, how
		}
		isAlike := how == shared && c.Failure().ExitCode == example.Failure().ExitCode
		if !isAlike || !f.failedAtWork(pod, c, how) {
			return nil
		}
		latest = model.Latest(latest, c.Failure().FinishedAt.Time)
	}
	exit := f.readExit(pods[0], example, latest)
	x := causeAllRestarted.found(latest, "every pod restarted: "+exit.brief, exit.summary).in(example)
	x.more, x.evidence, x.fix = exit.more, exit.evidence, exit.fix
	x.investigate, x.explain = exit.investigate, exit.explain
	x.topics, x.pods = exit.topics, pods
	x.add("Every new pod has been restarted for this, the last %s ago.", f.ago(latest))
	return x
}

// failedAtWork is false of a run that ended with its node, or that may only have been waiting to start.
func (f *facts) failedAtWork(pod *model.Pod, c *model.Container, how ending) bool {
	exit := c.Failure()
	if how == ranOutOfMemory {
		return true
	}
	lostItsSandbox := len(f.events(pod.UID, because("SandboxChanged", "NodeNotReady"))) > 0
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

// recentRestart notes a container of a complete rollout that has lately been restarted.
func recentRestart(d *diagnosis) []string {
	if d.state != model.Complete {
		return nil
	}
	for _, pod := range d.pods {
		c := pod.Suspect()
		if exit := c.Failure(); exit != nil && pod.Active() && d.age(exit.FinishedAt.Time) < upstream.CrashBackOffReset {
			return []string{fmt.Sprintf("In pod %s, %s ended %s ago (%s) and was restarted.",
				pod.Name, c, d.ago(exit.FinishedAt.Time), model.ExitOf(exit).Brief())}
		}
	}
	return nil
}
