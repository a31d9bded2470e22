package diagnose

import (
	"cmp"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
)

// How many statements from the end of a log can bear on a container that has ended, and on one that runs.
const lastWords, latestNews = 50, 10

var loopback = regexp.MustCompile(`127\.0\.0\.1|localhost|\[::1\]`)

// exitLine is the line that most likely tells why a container ended. Its termination message goes before its log.
func (f *facts) exitLine(pod *model.Pod, c *model.Container) string {
	log := f.ask(model.NeedLog(model.ExitLog, f.Namespace, pod, c)).Lines
	message := logs.Telling(strings.Split(c.Failure().Message, "\n"), lastWords)
	return cmp.Or(quote(message), quote(logs.Telling(log, lastWords, f.changedWords()...)))
}

// quoteExitLog takes the port at which a probe found nothing listening, or zero. So does quoteRunningLog.
func (f *facts) quoteExitLog(a *account, pod *model.Pod, c *model.Container, refusedPort int) {
	need := model.NeedLog(model.ExitLog, f.Namespace, pod, c)
	answer := f.ask(need)
	a.log = f.exitLine(pod, c)
	quoteWhereItListens(a, answer.Lines, refusedPort)
	systemError := messages.ReadSystemError(a.log)
	switch {
	case systemError == messages.WrongExecutableFormat:
		a.add("It is likely built for another CPU architecture, or is a script with no #! line.")
	case systemError == messages.Locked:
		f.blameSharedClaim(a, pod)
	case a.log != "":
	case answer.Status == model.Present:
		a.add("It logs nothing.")
	case answer.Status == model.Forbidden:
		a.add("Its log is unseen: you may not read it.")
	}
	command := []string{"logs", pod.Name, "-c", c.Name}
	if need.Previous {
		command = append(command, "--previous")
	}
	a.suggest(f.Kubectl(command...))
}

func (f *facts) quoteRunningLog(a *account, pod *model.Pod, c *model.Container, refusedPort int) {
	answer, _ := f.recentLog(pod, c)
	a.log = quote(logs.Telling(answer.Lines, latestNews, f.changedWords()...))
	quoteWhereItListens(a, answer.Lines, refusedPort)
	a.suggest(f.Kubectl("logs", pod.Name, "-c", c.Name))
}

// recentLog reads a running container's log. isAwaited says that a request is under way which may show progress.
func (f *facts) recentLog(pod *model.Pod, c *model.Container) (answer model.Answer, isAwaited bool) {
	need, age := model.NeedLog(model.RecentLog, f.Namespace, pod, c), f.age(c.State.Running.StartedAt.Time)
	// A young container's log changes quickly, so it is read again at ever longer intervals.
	need.Version += strconv.Itoa(bits.Len64(uint64(age / (5 * time.Second))))
	// One that tells of work is kept up with, to see whether that goes on.
	last := f.Known(need.Query)
	toldOfWork := f.age(last.LastLogged) < longestWork && logs.ReadProgress(last.Lines) != logs.NoProgress
	if toldOfWork {
		need.Version += "/" + strconv.Itoa(int(age/(longestPause/4)))
	}
	answer = f.ask(need)
	return answer, answer.Status == model.Pending || toldOfWork && answer.Version != need.Version
}

// How long a start may take whose log moves, and one whose log counts towards an end; and how long either may be silent.
const (
	longestWork        = 10 * time.Minute
	longestCountedWork = time.Hour
	longestPause       = time.Minute
)

func (f *facts) showsWork(log model.Answer, c *model.Container) bool {
	progress, isYoung := logs.ReadProgress(log.Lines), f.age(c.State.Running.StartedAt.Time) < longestWork
	if f.age(log.LastLogged) > longestPause {
		return false
	}
	return progress == logs.Counting || progress == logs.Moving && isYoung
}

// quoteWhereItListens explains a refused probe by a server that is up, but somewhere else.
func quoteWhereItListens(a *account, lines []string, refusedPort int) {
	if refusedPort == 0 {
		return
	}
	addresses := logs.Listening(lines)
	port := regexp.MustCompile(`\b` + strconv.Itoa(refusedPort) + `\b`)
	onPort := slices.DeleteFunc(slices.Clone(addresses), func(line string) bool { return !port.MatchString(line) })
	switch {
	case len(onPort) > 0 && !slices.ContainsFunc(onPort, func(line string) bool { return !loopback.MatchString(line) }):
		a.log, a.fix = quote(onPort[len(onPort)-1]), "Make it listen on 0.0.0.0."
		a.add("Its log says that it listens on localhost, but probes ask the pod's own address.")
	case len(onPort) == 0 && len(addresses) > 0 && logs.Trouble(a.log) == 0:
		a.log = quote(addresses[len(addresses)-1])
	}
}

// blameSharedClaim is for a program that cannot take a lock, which an old pod on the same volume may have.
func (f *facts) blameSharedClaim(a *account, pod *model.Pod) {
	old := f.oldTemplate()
	if old == nil || !f.isNew(pod) || f.CountOld(model.Serving) == 0 {
		return
	}
	if claim := podspec.SharedClaim(f.Namespace, &pod.Full.Spec, &old.Spec); claim != "" {
		a.add("An old pod mounts claim %s too, and likely holds the lock.", claim)
		a.fix = "Use the Recreate strategy, so that the old pod goes first."
	}
}

// changedWords are the names and values that the release brought, by which a log may speak of it.
func (f *facts) changedWords() (words []string) {
	if len(f.Old) == 0 {
		return nil
	}
	const shortest = 5
	split := func(r rune) bool { return strings.ContainsRune(` :/=,"'[]@`, r) }
	for _, change := range f.changesSince(f.Old[0].Template) {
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
