package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
)

// A finding is what a rule returns: a cause, what is to blame, and an account of it.
type finding struct {
	cause   *Cause
	culprit culprit
	// effect is left out for a fault: it then waits until since+grace, and blocks after that.
	effect Effect
	since  time.Time
	grace  time.Duration
	// quiet keeps a fault unmentioned during its grace, because every healthy rollout passes through it.
	quiet bool
	// whileAtWork is the grace to give if the container's log shows progress. It is nil where no log can excuse it.
	whileAtWork *Grace

	container *model.Container
	pods      []*model.Pod

	blame
	account

	// These two may be nil. They are for what costs a request, so they run once for a group of pods, and only if
	// someone is looking. Neither can change the state: investigate reaches only the blame, and explain only the text.
	investigate func(*blame)
	explain     func(*account)
}

// A blame says whether the release is behind a fault, and which part of it. The advice rests on that.
type blame struct {
	// external says that the fault is the cluster's, whatever was released.
	external bool
	// topics are parts of the names of the template's fields that bear on the fault, in lower case.
	topics     []string
	objections []model.Objection
}

// DoubtUndo says that going back will likely not mend the fault. why is a whole sentence.
func (b *blame) DoubtUndo(why string) {
	b.objections = append(b.objections, model.Objection{Kind: model.NotTheCause, Gravity: model.Doubt, Evidence: why})
}

// Properties are those of the finding's cause.
func (x *finding) Properties() Properties { return x.cause.Properties }

// blamesWorkload says that the culprit is another workload, which this one depends on.
func (x *finding) blamesWorkload() bool { return kinds.Of(x.culprit.Kind).HasRollouts() }

// A culprit is the thing that is at fault. Findings of one cause are told as one if they have the same culprit.
type culprit struct {
	// Ref is an object, such as a node, a claim or a Secret. It is empty for a part of the pod itself.
	model.Ref
	// part is a key of the object, the name of a container or a gate, or a pattern of reasons.
	part string
	// missing says that the object, or that key of it, does not exist.
	missing bool
}

// in blames a container.
func (x *finding) in(c *model.Container) *finding {
	x.container, x.culprit = c, culprit{part: c.Name}
	return x
}

func (x *finding) isLike(other *finding) bool {
	return x.cause == other.cause && x.culprit == other.culprit
}

// An account is how a finding is told. No logic reads its sentences.
type account struct {
	// brief fits a row of the list.
	brief string
	// summary is the main sentence, without its full stop. more are whole sentences.
	summary string
	more    []string
	// log is a line of the program's own.
	log      string
	fix      string
	commands []model.Command
	// caveat is what to know before an undo.
	caveat   string
	evidence []citation
}

// A citation is the cluster's own words.
type citation struct {
	source, words string
	// eventReason is empty unless they are an event's.
	eventReason string
}

func (a *account) add(format string, arguments ...any) {
	a.more = append(a.more, fmt.Sprintf(format, arguments...))
}

func (a *account) suggest(commands ...model.Command) { a.commands = append(a.commands, commands...) }

func (a *account) cite(source, words string) {
	if words != "" {
		a.evidence = append(a.evidence, citation{source: source, words: words})
	}
}

// citeFirst puts some words of the cluster's before those that are cited already.
func (a *account) citeFirst(source, words string) {
	a.evidence = slices.Insert(a.evidence, 0, citation{source: source, words: words})
}

func (a *account) citeEvent(e *model.Event) {
	if e != nil && e.Message != "" {
		source := fmt.Sprintf("event %s (×%d) on %s/%s", e.Reason, e.Count, e.Kind.Lower(), e.Name)
		a.evidence = append(a.evidence, citation{source: source, words: e.Message, eventReason: e.Reason})
	}
}

// quote fits the cluster's words into a sentence. A long error has its subject first and its cause last, so it loses
// its middle.
func quote(words string) string {
	const head, tail = 130, 90
	runes := []rune(text.Excerpt(messages.WithoutBoilerplate(mask.Text(words)), 2*model.MaxLogLineBytes))
	if len(runes) > head+tail {
		runes = slices.Concat(runes[:head], []rune("…"), runes[len(runes)-tail:])
	}
	return strings.TrimSuffix(string(runes), ".")
}

// weighed gives a fault its effect at this moment.
func (f *facts) weighed(x *finding) *finding {
	switch {
	case x.effect != 0:
	case f.age(x.since) < x.grace:
		x.effect = Waits
	default:
		x.effect = Blocks
	}
	return x
}

func anyWith(findings []*finding, effect Effect) bool {
	return slices.ContainsFunc(findings, func(x *finding) bool { return x.effect == effect })
}

// retell goes on with the account of a finding in a neighbour's pods.
func (x *finding) retell(inner *finding) {
	x.add("%s.", inner.summary)
	x.more, x.evidence = append(x.more, inner.more...), append(x.evidence, inner.evidence...)
	x.suggest(inner.commands...)
	x.investigate, x.explain = inner.investigate, inner.explain
}
