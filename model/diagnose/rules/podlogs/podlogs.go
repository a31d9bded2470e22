// Package podlogs quotes a container's log for the rules, and waits for a slow start whose log shows progress.
package podlogs

import (
	"cmp"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/messages"
)

// How many statements from the end of a log can bear on a container that has ended, and on one that runs.
const (
	LinesOfExited  = 50
	LinesOfRunning = 10
)

var loopback = regexp.MustCompile(`127\.0\.0\.1|localhost|\[::1\]`)

// NamesLoopback reports whether a line has an address by which a pod's containers reach each other.
func NamesLoopback(line string) bool { return loopback.MatchString(line) }

// ExitLine is the line that most likely tells why a container ended. Its termination message goes before its log.
func ExitLine(pass *diagnose.Pass, pod *model.Pod, c *model.Container) string {
	log := pass.Ask(model.NeedLog(model.ExitLog, pass.Namespace, pod, c)).Log()
	message := logs.Telling(strings.Split(c.Failure().Message, "\n"), LinesOfExited)
	return cmp.Or(diagnose.Quote(message), diagnose.Quote(logs.Telling(log, LinesOfExited, ChangedWords(pass)...)))
}

// QuoteExit adds what the log of a container's last run tells. refusedPort is where a probe found nothing
// listening, or zero.
func QuoteExit(pass *diagnose.Pass, out *diagnose.Text, pod *model.Pod, c *model.Container, refusedPort int) {
	need := model.NeedLog(model.ExitLog, pass.Namespace, pod, c)
	answer := pass.Ask(need)
	out.Log = ExitLine(pass, pod, c)
	quoteWhereItListens(out, answer.Log(), refusedPort)
	systemError := messages.ReadSystemError(out.Log)
	switch {
	case systemError == messages.WrongExecutableFormat:
		out.Add("It is likely built for another CPU architecture, or is a script with no #! line.")
	case out.Log != "":
	case answer.Status == model.Present:
		out.Add("It logs nothing.")
	case answer.Status == model.Forbidden:
		out.Add("Its log is unseen: you may not read it.")
	}
	command := []string{"logs", pod.Name, "-c", c.Name}
	if need.Previous {
		command = append(command, "--previous")
	}
	out.Suggest(pass.Kubectl(command...))
}

// QuoteRunning adds what the log of a running container tells. refusedPort is as for QuoteExit.
func QuoteRunning(pass *diagnose.Pass, out *diagnose.Text, pod *model.Pod, c *model.Container, refusedPort int) {
	answer, _ := Recent(pass, pod, c)
	out.Log = diagnose.Quote(logs.Telling(answer.Log(), LinesOfRunning, ChangedWords(pass)...))
	quoteWhereItListens(out, answer.Log(), refusedPort)
	out.Suggest(pass.Kubectl("logs", pod.Name, "-c", c.Name))
}

// Recent reads a running container's log. isAwaited says that a request is under way which may show progress.
func Recent(pass *diagnose.Pass, pod *model.Pod, c *model.Container) (answer model.Answer, isAwaited bool) {
	need, age := model.NeedLog(model.RecentLog, pass.Namespace, pod, c), pass.Age(c.State.Running.StartedAt.Time)
	// A young container's log changes quickly, so it is read again at ever longer intervals.
	need.Version += strconv.Itoa(bits.Len64(uint64(age / (5 * time.Second))))
	// One that tells of work is kept up with, to see whether that goes on.
	last := pass.Known(need.Query)
	toldOfWork := pass.Age(last.LastLogged) < LongestWork && logs.ReadProgress(last.Log()) != logs.NoProgress
	if toldOfWork {
		need.Version += "/" + strconv.Itoa(int(age/(longestPause/4)))
	}
	answer = pass.Ask(need)
	return answer, answer.Status == model.Pending || toldOfWork && answer.Version != need.Version
}

// How long a start may take whose log moves, and one whose log counts towards an end; and how long either may be
// silent.
const (
	LongestWork        = 10 * time.Minute
	longestCountedWork = time.Hour
	longestPause       = time.Minute
)

// ShowsWork reports whether a running container's log shows that its start is getting on.
func ShowsWork(pass *diagnose.Pass, log model.Answer, c *model.Container) bool {
	age := pass.Age(c.State.Running.StartedAt.Time)
	progress, isYoung := logs.ReadProgress(log.Log()), age < LongestWork
	if pass.Age(log.LastLogged) > longestPause || age > longestCountedWork {
		return false
	}
	return progress == logs.Counting || progress == logs.Moving && isYoung
}

// quoteWhereItListens explains a refused probe by a server that is up, but somewhere else.
func quoteWhereItListens(out *diagnose.Text, lines []string, refusedPort int) {
	if refusedPort == 0 {
		return
	}
	addresses, onPort := logs.Listening(lines), listeningOn(lines, refusedPort)
	switch {
	case onlyLoopback(onPort):
		out.Log, out.Fix = diagnose.Quote(onPort[len(onPort)-1]), "Make it listen on 0.0.0.0."
		out.Add("Its log says that it listens on localhost, but probes ask the pod's own address.")
	case len(onPort) == 0 && len(addresses) > 0 && logs.Trouble(out.Log) == 0:
		out.Log = diagnose.Quote(addresses[len(addresses)-1])
	}
}

func listeningOn(lines []string, port int) []string {
	return lists.Filter(logs.Listening(lines), regexp.MustCompile(`\b`+strconv.Itoa(port)+`\b`).MatchString)
}

func onlyLoopback(addresses []string) bool {
	return len(addresses) > 0 && len(lists.Filter(addresses, loopback.MatchString)) == len(addresses)
}

// ChangedWords are the names and values that the release brought, by which a log may speak of it.
func ChangedWords(pass *diagnose.Pass) (words []string) {
	if len(pass.Old) == 0 {
		return nil
	}
	const shortest = 5
	split := func(r rune) bool { return strings.ContainsRune(` :/=,"'[]@`, r) }
	for _, change := range pass.ChangesSince(pass.Old[0].Template) {
		_, field := change.Path.InContainer()
		if field == nil || change.Path.IsImage() {
			continue
		}
		if isVariable := len(field) == 2 && field[0] == "env"; isVariable && len(field[1]) >= shortest {
			words = append(words, field[1])
		}
		for word := range strings.FieldsFuncSeq(change.To, split) {
			word = strings.TrimLeft(word, "-")
			// A plain word, such as "false" or "error", could be in any line.
			distinctive := len(word) >= shortest && strings.ContainsAny(word, "-_.0123456789")
			if distinctive && !strings.Contains(change.From, word) {
				words = append(words, word)
			}
		}
	}
	return words
}
