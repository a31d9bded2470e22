//go:build linux

package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rolltop/rolltop/internal/terminal"
)

// A program is a command, and what its screen shows once it has a stuck rollout's cause, and everything.
// A peer names no cause.
type program struct {
	command      []string
	cause, whole string
}

// figures has times in milliseconds, memory in MiB and CPU in percent of a core.
type figures struct{ cause, whole, peak, idleCPU float64 }

func start(command ...string) *terminal.Terminal {
	return must(terminal.Start(exec.Command(command[0], command[1:]...), 120, 40))
}

func await(t *terminal.Terminal, when <-chan time.Time) time.Time {
	select {
	case at := <-when:
		return at
	case <-time.After(3 * time.Minute):
		log.Panicf("timed out on:\n%s", t.View().Text)
		return time.Time{}
	}
}

// measure starts a program several times. The last run is watched at rest for as long as idle says.
func measure(p program, runs int, idle time.Duration) (f figures) {
	var cause, whole, peak []float64
	for run := range runs {
		t := start(p.command...)
		told, done := t.When(cmp.Or(p.cause, p.whole)), t.When(p.whole)
		took := func(when <-chan time.Time) float64 { return milliseconds(await(t, when).Sub(t.Started)) }
		cause, whole = append(cause, took(told)), append(whole, took(done))
		time.Sleep(time.Duration(2+*workloads/250) * time.Second) // for what is read last, such as events
		if idle > 0 && run == runs-1 {
			f.idleCPU = cpuPercentOver(t, idle)
		}
		peak = append(peak, peakMemory(t))
		t.Stop()
	}
	f.cause, f.whole, f.peak = median(cause), median(whole), slices.Max(peak)
	return f
}

func cpuPercentOver(t *terminal.Terminal, span time.Duration) float64 {
	before := cpuTime(t)
	time.Sleep(span)
	return 100 * (cpuTime(t) - before).Seconds() / span.Seconds()
}

// cpuTime reads the process's CPU clock. The figures in /proc come in 10 ms ticks, too coarse for an idle program.
func cpuTime(t *terminal.Terminal) time.Duration {
	var used unix.Timespec
	check(unix.ClockGettime(int32(^t.Process.Process.Pid<<3|2), &used))
	return time.Duration(used.Nano())
}

func peakMemory(t *terminal.Terminal) (mebibytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", t.Process.Process.Pid)) // it may have ended
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(figure, &mebibytes)
	return mebibytes / 1024
}
