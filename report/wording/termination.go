package wording

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

const tailLines = 20

// Terminations tells how each container of a pod last ended, with the end of that run's log.
func Terminations(
	pod *model.Pod, namespace string, answers model.Answers, now time.Time, secrecy podspec.Secrecy,
) (lines []line.Line) {
	for _, c := range suspectFirst(pod) {
		logOf := func(source model.Source) model.Answer {
			return answers.Answer(model.NeedLog(source, namespace, pod, c).Query)
		}
		if len(lines) > 0 {
			lines = append(lines, line.Line{})
		}
		state := fmt.Sprintf("  %s, %s", text.Count(c.Restarts, "restart"), containerState(c, now))
		lines = append(lines, line.New(themes.Accent, c.String()).Add(themes.Muted, state))
		if exit := c.LatestExit(); exit != nil {
			if logOf(model.ExitLog).Status == model.Withheld { // the message may be the end of that log
				exit = exit.DeepCopy()
				exit.Message = ""
			}
			lines = append(lines, exitLines(exit, now)...)
			lines = append(lines, logTail("The end of that run's log:", logOf(model.ExitLog), secrecy)...)
			continue
		}
		lines = append(lines, line.New(themes.Muted, "It has not terminated."))
		if recent := logOf(model.RecentLog); len(recent.Lines) > 0 {
			lines = append(lines, logTail("The end of its log:", recent, secrecy)...)
		}
	}
	return lines
}

func suspectFirst(pod *model.Pod) []*model.Container {
	containers := []*model.Container{pod.Suspect()}
	for i := range pod.Containers {
		if c := &pod.Containers[i]; c != containers[0] {
			containers = append(containers, c)
		}
	}
	return containers
}

func exitLines(t *corev1.ContainerStateTerminated, now time.Time) []line.Line {
	tone, exit := themes.Bad, model.ExitOf(t)
	if exit.Code == 0 {
		tone = themes.Good
	}
	ended := fmt.Sprintf("%s, %s ago", Clock(t.FinishedAt.Time, now), text.Age(now.Sub(t.FinishedAt.Time)))
	lines := []line.Line{Labelled("Reason").Add(tone, t.Reason), Labelled("Exit").Add(tone, exit.String())}
	if t.StartedAt.Unix() > 0 {
		lines = append(lines, Labelled("Started").Add(themes.Plain, Clock(t.StartedAt.Time, now)))
		ended += ", after " + text.Span(t.FinishedAt.Sub(t.StartedAt.Time))
	}
	lines = append(lines, Labelled("Ended").Add(themes.Plain, ended))
	label := "Message"
	for message := range strings.Lines(strings.TrimSpace(t.Message)) {
		lines = append(lines, Labelled(label).Add(themes.Plain, message))
		label = ""
	}
	return lines
}

func logTail(title string, answer model.Answer, secrecy podspec.Secrecy) []line.Line {
	lines := []line.Line{line.New(themes.Muted, title)}
	answer.Lines = answer.Lines[max(0, len(answer.Lines)-tailLines):]
	for _, l := range Log(answer, secrecy) {
		lines = append(lines, line.New(themes.Border, "│ ").Hang().Then(l.Cut(400)))
	}
	return lines
}

// Log gives the lines of a log, or says why there are none.
func Log(answer model.Answer, secrecy podspec.Secrecy) (lines []line.Line) {
	if answer.Status != model.Present {
		return []line.Line{unavailable("Log", answer)}
	}
	for _, l := range answer.Lines {
		lines = append(lines, line.New(themes.Plain, logText(l, secrecy)))
	}
	if len(lines) == 0 {
		lines = append(lines, line.New(themes.Muted, "(the log is empty)"))
	}
	return lines
}

func logText(l mask.Line, secrecy podspec.Secrecy) string {
	words := l.String()
	if secrecy == podspec.Revealed {
		words = l.Unmasked()
	}
	return strings.ReplaceAll(words, "\t", "    ")
}

func containerState(c *model.Container, now time.Time) string {
	switch state := c.State; {
	case state.Running != nil && c.Ready:
		return "running for " + text.Age(now.Sub(state.Running.StartedAt.Time)) + ", ready"
	case state.Running != nil:
		return "running for " + text.Age(now.Sub(state.Running.StartedAt.Time)) + ", not ready"
	case state.Terminated != nil:
		return "terminated (" + model.ExitOf(state.Terminated).Brief() + ")"
	case state.Waiting != nil:
		return "waiting (" + state.Waiting.Reason + ")"
	}
	return "not started"
}

// Usage gives CPU and memory, each against its limit if it has one.
func Usage(used, limit model.Usage) (cpu, memory string) {
	cpu, memory = fmt.Sprintf("%dm", used.MilliCPU), text.Bytes(used.Memory)
	if limit.MilliCPU > 0 {
		cpu += fmt.Sprintf("/%dm", limit.MilliCPU)
	}
	if limit.Memory > 0 {
		memory += "/" + text.Bytes(limit.Memory)
	}
	return cpu, memory
}
