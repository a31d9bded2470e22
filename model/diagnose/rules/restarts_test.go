package rules_test

import (
	"testing"
	"time"

	"github.com/rolltop/rolltop/model"
)

func TestWhichRestartsOfEveryPodAreAnAlarm(t *testing.T) {
	cases := map[string]struct {
		reason string
		code   int32
		ran    time.Duration
		want   bool
	}{
		"out of memory":          {"OOMKilled", 137, 5 * time.Second, true},
		"a segmentation fault":   {"Error", 139, 30 * time.Second, true},
		"a crash after minutes":  {"Error", 2, 3 * time.Minute, true},
		"giving up at the start": {"Error", 1, time.Minute, false},
		"a reboot of the node":   {"Unknown", 255, 3 * time.Minute, false},
		"a shutdown of the node": {"Error", 143, 3 * time.Minute, false},
	}
	for name, ending := range cases {
		c := vary(t, "every-pod-killed-once")
		for _, pod := range c.Rollout.New.Pods {
			exit := pod.Containers[0].LatestExit()
			exit.Reason, exit.ExitCode, exit.StartedAt.Time = ending.reason, ending.code, exit.FinishedAt.Add(-ending.ran)
		}
		if c.has("all-restarted") != ending.want {
			t.Errorf("%s: want an alarm: %t", name, ending.want)
		}
	}
}

func TestRestartsLongAgoOrOfOnlySomePodsAreNoAlarm(t *testing.T) {
	c := vary(t, "every-pod-killed-once")
	c.Now = c.Now.Add(11 * time.Minute)
	c.is(model.Complete, "")

	c = vary(t, "every-pod-killed-once")
	c.pod.Containers[0].Restarts, c.pod.Containers[0].Last = 0, nil
	c.is(model.Complete, "")
}

func TestACrashLoopWaitsForEventsOnlyIfItsPodOnceWorked(t *testing.T) {
	for earlier, waits := range map[time.Duration]bool{0: false, time.Hour: true} {
		c := vary(t, "crash-bad-env")
		c.Rollout.Visibility.Events, c.Rollout.Events = model.Pending, nil
		c.pod.Created = c.pod.Created.Add(-earlier)
		if v := c.is(model.Stuck, "exit code 1"); v.Provisional != waits {
			t.Errorf("made %s earlier, it is provisional: %t", earlier, v.Provisional)
		}
	}
}
