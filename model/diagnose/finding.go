package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// An effect is what a finding does to a rollout. The strongest decides the state.
type effect int

const (
	remarks effect = iota + 1
	waits
	holds
	obscures
	blocks
)

// unremarkable is how long any step of a healthy pod's life can take without being worth a word.
const unremarkable = 10 * time.Second

// A finding is a cause while it is being worked out.
type finding struct {
	id model.CauseID
	// effect is left out by a rule that reports a fault: it then waits until since+grace, and blocks after that.
	effect effect
	since  time.Time
	grace  time.Duration
	// quiet keeps a fault unmentioned during its grace, because every healthy rollout passes through it.
	quiet bool

	brief string
	// summary is the main sentence, without its full stop. more are whole sentences.
	summary  string
	more     []string
	log, fix string
	evidence []string
	reasons  []string
	commands []model.Command
	// topics are parts of the names of template fields that bear on the cause.
	topics []string
	// external says that the fault is the cluster's, whatever was released.
	external bool
	// explain adds the facts that cost a request. It runs once for a group of pods, and only if someone is looking.
	explain func(*finding)

	// lacks is the object, and perhaps the key in it, that the pod cannot start without.
	lacks podspec.Requirement
	// edited is a ConfigMap that may be to blame.
	edited model.Ref
	// refusedPort is where a probe finds nothing listening.
	refusedPort int
	// caveat is what to know before an undo.
	caveat string

	container *model.Container
	pods      []*model.Pod
}

func (x *finding) add(format string, arguments ...any) {
	x.more = append(x.more, fmt.Sprintf(format, arguments...))
}

// cite keeps the cluster's own words as evidence.
func (x *finding) cite(source, words string) {
	if words != "" {
		x.evidence = append(x.evidence, source+": "+text.Excerpt(mask.Text(words), 1000))
	}
}

func (x *finding) citeEvent(e *model.Event) {
	if e != nil {
		x.reasons = append(x.reasons, e.Reason)
		x.cite(fmt.Sprintf("event %s (×%d) on %s/%s", e.Reason, e.Count, e.Kind.Lower(), e.Name), e.Message)
	}
}

var boilerplate = regexp.MustCompile(`/var/lib/kubelet/pods/[^\s":]*/|\(via /proc/self/fd/\d+\)|rpc error: code = \w+ desc = `)

// quote fits the cluster's words into a sentence. A long error has its subject first and its cause last, so it loses its middle.
func quote(words string) string {
	const head, tail = 130, 90
	runes := []rune(text.Excerpt(boilerplate.ReplaceAllString(mask.Text(words), ""), 2*model.MaxLogLineBytes))
	if len(runes) > head+tail {
		runes = slices.Concat(runes[:head], []rune("…"), runes[len(runes)-tail:])
	}
	return strings.TrimSuffix(string(runes), ".")
}

func (f *facts) weigh(x *finding) *finding {
	if x.effect == 0 {
		x.effect = blocks
		if f.age(x.since) < x.grace {
			x.effect = waits
		}
	}
	return x
}

func anyWith(findings []*finding, e effect) bool {
	return slices.ContainsFunc(findings, func(x *finding) bool { return x.effect == e })
}

func (f *facts) describeCauses() {
	for _, x := range f.findings {
		if x.quiet && x.effect == waits {
			continue
		}
		if f.in.Detailed && x.explain != nil {
			x.explain(x)
		}
		if x.effect == blocks && f.leftByOnDelete(x) {
			x.add("The template has been undone, but OnDelete keeps the pod as it is.")
		}
		if f.injected(x) {
			x.add("%s is not in the template: something injects it.", text.Capital(x.container.String()))
			x.caveat = "New pods of any revision may get " + x.container.String() + "."
		}
		if f.in.Detailed && x == f.findings[0] {
			f.nameEditedConfig(x)
		}
		if x.effect == waits && x.grace > 0 {
			x.add("It has a grace of %s.", text.Span(x.grace))
		}
		cause := model.Cause{
			ID: x.id, Brief: x.brief, Log: x.log, Fix: x.fix, Evidence: x.evidence, EventReasons: x.reasons, Commands: x.commands,
			Summary: text.Join(" ", append([]string{x.summary + f.extent(x) + "."}, x.more...)...),
		}
		for _, pod := range x.pods {
			cause.Pods = append(cause.Pods, pod.Name)
		}
		if len(x.pods) > 0 {
			cause.Commands = append(cause.Commands, f.Kubectl("describe", "pod", x.pods[0].Name))
		}
		f.verdict.Causes = append(f.verdict.Causes, cause)
	}
}

func (f *facts) injected(x *finding) bool {
	return x.effect == blocks && x.container != nil && f.Template != nil && f.isNew(x.pods[0]) &&
		!slices.ContainsFunc(slices.Concat(f.Template.Spec.InitContainers, f.Template.Spec.Containers), func(c corev1.Container) bool { return c.Name == x.container.Name })
}

// extent says which pods a finding is about, in the way that each kind's pods are known.
func (f *facts) extent(x *finding) string {
	var names, nodes []string
	for _, pod := range x.pods {
		names = append(names, pod.Name)
		if pod.Node != "" {
			nodes = append(nodes, pod.Node)
		}
	}
	total := f.New.Count((*model.Pod).Active)
	switch {
	case len(x.pods) == 0 || strings.Contains(x.summary, names[0]):
		return ""
	case f.StableNames || !f.isNew(x.pods[0]) || !x.pods[0].Active():
		return " (" + text.List(names, 3) + ")"
	case f.OnePerNode && len(nodes) > 0:
		return " (on " + text.List(nodes, 3) + ")"
	case total == 1:
		return ""
	case f.CountOld((*model.Pod).Active) > 0:
		return fmt.Sprintf(" (%d of %d new pods)", len(x.pods), total)
	}
	return fmt.Sprintf(" (%d of %d pods)", len(x.pods), total)
}
