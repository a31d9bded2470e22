package diagnose

import (
	"encoding/json"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// The signs of a line that explains a failure, the strongest last.
var logSigns = []*regexp.Regexp{
	regexp.MustCompile(`(?i)\bwarn|waiting|retry`),
	regexp.MustCompile(`(?i)\b(fail(ed|ure|s)?|cannot|can't|could ?n[o']t|unable|denied|refused|invalid|missing|not found|no such|unknown|unrecognized|timed? ?out|required)\b`),
	regexp.MustCompile(`(?i)\berr(or)?\b|\w(error|exception)\b|^E\d{4} `),
	regexp.MustCompile(`(?i)\b(fatal|panic|emerg|crit(ical)?|segmentation fault|caused by)\b|^F\d{4} `),
}

var stackFrame = regexp.MustCompile(`^\s+(at |File "|raise |throw |from |\.\.\. \d+|/)|^goroutine \d|^[\w./()*\[\]-]+\(.*\)$|^Traceback|^exit status \d|npm (ERR!|error)|(?i)\b(0|no) errors?\b`)

// telling picks the line that most likely explains a failure. It need not be the last: stdout and stderr interleave.
func telling(lines []string) string {
	best, bestScore := "", -1
	const recent = 50
	for _, line := range lines[max(0, len(lines)-recent):] {
		if strings.TrimSpace(line) == "" {
			continue
		}
		score := 1
		for i, sign := range logSigns {
			if sign.MatchString(text.Clean(line)) {
				score = i + 2
			}
		}
		if stackFrame.MatchString(line) {
			score = 0
		}
		if score >= bestScore {
			best, bestScore = line, score
		}
	}
	return quote(unwrapJSON(best))
}

func unwrapJSON(line string) string {
	var entry struct{ Msg, Message, Error, Err string }
	if json.Unmarshal([]byte(line), &entry) != nil || entry.Msg+entry.Message == "" {
		return line
	}
	return text.Join(": ", entry.Msg, entry.Message, entry.Error, entry.Err)
}

func (f *facts) quoteExitLog(x *finding, pod *model.Pod, c *model.Container) {
	need := model.NeedLog(model.ExitLog, f.Namespace, pod, c)
	answer := f.ask(need)
	x.log = telling(answer.Lines)
	if message := telling(strings.Split(c.Failure().Message, "\n")); message != "" {
		x.log = message // the program's own last word
	}
	switch {
	case containsAny(x.log, "exec format error"):
		x.add("It is likely built for another CPU architecture, or is a script with no #! line.")
	case containsAny(x.log, "permission denied", "read-only file system", "not permitted"):
		x.topics = append(x.topics, "security")
	case x.log != "":
	case answer.Status == model.Present:
		x.add("It logs nothing.")
	case answer.Status == model.Forbidden:
		x.add("Its log is unseen: you may not read it.")
	}
	command := []string{"logs", pod.Name, "-c", c.Name}
	if need.Previous {
		command = append(command, "--previous")
	}
	x.commands = append(x.commands, f.Kubectl(command...))
}

func (f *facts) quoteRunningLog(x *finding, pod *model.Pod, c *model.Container) {
	need := model.NeedLog(model.RecentLog, f.Namespace, pod, c)
	// A young container's log changes quickly, so it is read again at ever longer intervals.
	need.Version += strconv.Itoa(bits.Len64(uint64(f.age(c.State.Running.StartedAt.Time) / (5 * time.Second))))
	lines := f.ask(need).Lines
	const recent = 10
	x.log = telling(lines[max(0, len(lines)-recent):])
	x.commands = append(x.commands, f.Kubectl("logs", pod.Name, "-c", c.Name))
}
