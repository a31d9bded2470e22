package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// newErrors finds a release that is ready, and broken by the evidence of its logs.
func newErrors(f *facts) *finding {
	c := f.in.Comparison
	if c != nil && c.Logs == model.Pending {
		f.verdict.Provisional = true
	}
	if c == nil || !c.Failure.Strong() {
		return nil
	}
	failure := c.Failure
	x := &finding{
		id: "new-errors", effect: blocks, since: failure.Since, log: quote(failure.Level.Label(failure.Example)),
		brief: "new pods log " + failureRate(failure),
		summary: fmt.Sprintf("New pods are ready, but they log errors that the old ones did not: %s a minute each, against %s",
			text.Amount(failure.New), text.Amount(failure.Old)),
	}
	if failure.Signal == compare.ServerErrors {
		x.summary = fmt.Sprintf("New pods are ready, but they answer %s of requests with a 5xx, against %s in the old ones",
			text.Percent(failure.New), text.Percent(failure.Old))
	}
	for _, pod := range f.New.Pods {
		if slices.Contains(failure.Pods, pod.Name) {
			x.pods = append(x.pods, pod)
		}
	}
	if int(f.New.Count(model.Serving)) > failure.Sampled {
		x.add("Only %d were sampled.", failure.Sampled)
	}
	if f.onlyRestartedSince(c.OldRevision) {
		x.caveat = "The release only restarted the pods, so what they read at start has likely changed. An undo leaves that."
	}
	x.commands = []model.Command{f.Kubectl("logs", failure.Pods[0], "--all-containers", "--tail=100")}
	return x
}

// withholdResume takes the command from a pause that is all that keeps new errors from the other pods.
func withholdResume(found []*finding) {
	erring := slices.ContainsFunc(found, func(x *finding) bool { return x.id == "new-errors" })
	for _, x := range found {
		if erring && x.effect == holds {
			x.commands = nil
		}
	}
}

func (f *facts) onlyRestartedSince(old *model.Revision) bool {
	changes := podspec.Diff(old.Template, f.Template, podspec.Masked)
	return len(changes) == 1 && strings.HasPrefix(changes[0].Field, "restarted")
}

func failureRate(failure *compare.Failure) string {
	if failure.Signal == compare.ServerErrors {
		return "a 5xx for " + text.Percent(failure.New) + " of requests"
	}
	return text.Amount(failure.New) + " errors a minute"
}

var doubts = map[compare.Doubt]string{
	compare.NoOldSide:  "No old pod was seen, so that may be usual.",
	compare.TooEarly:   "It is too early to tell that from start-up.",
	compare.FewPods:    "That is not most of them.",
	compare.TooRare:    "That is too few to call it broken.",
	compare.OldUnclear: "Too little was seen of the old pods to tell whether that is new.",
}

// comparisonNotes tell of what is suspect in ready pods, and proves nothing.
func (f *facts) comparisonNotes() (notes []string) {
	c := f.in.Comparison
	if c == nil {
		return nil
	}
	if failure := c.Failure; failure != nil && !failure.Strong() && !f.verdict.State.Failing() {
		told := fmt.Sprintf("The logs show %s, in %d of %s sampled",
			failureRate(failure), len(failure.Pods), text.Count(failure.Sampled, "pod"))
		told = text.Join(": ", told, quote(failure.Level.Label(failure.Example)))
		notes = append(notes, told+". "+doubts[failure.Doubt])
	}
	switch {
	case c.ReliedOn && c.Logs == model.Forbidden:
		notes = append(notes, "Its logs were not compared: you may not read them.")
	case c.ReliedOn && c.Logs == model.Failed:
		notes = append(notes, "Its logs were not compared: they could not be read.")
	}
	if climb := c.Climb; climb != nil {
		notes = append(notes, fmt.Sprintf(
			"Memory of container %s climbs by %s a minute, and is at %s. At that pace it reaches its limit of %s in about %s.",
			climb.Container, text.Bytes(climb.AMinute), text.Bytes(climb.Memory), text.Bytes(climb.Limit),
			text.Age(climb.Left.Round(10*time.Second))))
	}
	return notes
}

// changedWords are the names and values that the release brought, by which a log may speak of it.
func (f *facts) changedWords() (words []string) {
	if len(f.Old) == 0 {
		return nil
	}
	const shortest = 5
	split := func(r rune) bool { return strings.ContainsRune(` :/=,"'[]@`, r) }
	for _, change := range podspec.Diff(f.Old[0].Template, f.Template, podspec.Masked) {
		if change.Field == "image" || change.Container == "" {
			continue
		}
		if name, isVariable := strings.CutPrefix(change.Field, "env "); isVariable && len(name) >= shortest {
			words = append(words, name)
		}
		for word := range strings.FieldsFuncSeq(change.To, split) {
			word = strings.TrimLeft(word, "-")
			// A plain word, such as "false" or "error", could be in any line.
			if len(word) >= shortest && strings.ContainsAny(word, "-_.0123456789") && !strings.Contains(change.From, word) {
				words = append(words, word)
			}
		}
	}
	return words
}
