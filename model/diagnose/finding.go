package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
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
	commands []model.Command
	// topics are parts of the names of template fields that bear on the cause.
	topics []string
	// external says that the fault is the cluster's, whatever was released.
	external bool
	// explain adds the facts that cost a request. It runs once for a group of pods, and only if someone is looking.
	explain func(*finding)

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

// findInPods gives one finding for each thing that is wrong with the pods that the rollout depends on.
func (f *facts) findInPods() []*finding {
	var groups []*finding
	for _, revision := range f.Revisions() {
		for _, pod := range revision.Pods {
			x := f.findInPod(pod)
			f.notePodState(pod, x)
			if x != nil && (revision == f.New || f.oldPodMatters(pod, x)) {
				groups = group(groups, x, pod)
			}
		}
	}
	if x := statefulSetBlocked(f, groups); x != nil {
		return []*finding{x}
	}
	slices.SortStableFunc(groups, func(a, b *finding) int { return cmp.Or(int(b.effect-a.effect), len(b.pods)-len(a.pods)) })
	return groups
}

func (f *facts) findInPod(pod *model.Pod) *finding {
	if !pod.Active() {
		return nil
	}
	rules := podRules
	if pod.Full == nil {
		rules = []func(*facts, *model.Pod) *finding{minReadyRunning}
	}
	for _, rule := range rules {
		if x := rule(f, pod); x != nil {
			if f.byPod == nil {
				f.byPod = map[types.UID]*finding{}
			}
			f.byPod[pod.UID] = f.weigh(x)
			return x
		}
	}
	return nil
}

// oldPodMatters is false for a broken old pod that the rollout will simply replace.
func (f *facts) oldPodMatters(pod *model.Pod, x *finding) bool {
	return x.effect == blocks && (f.Paused || f.HeldBack(pod) || f.Kind == model.DaemonSet && x.id == "node-down")
}

func group(groups []*finding, x *finding, pod *model.Pod) []*finding {
	i := slices.IndexFunc(groups, func(g *finding) bool {
		return g.id == x.id && (g.container == nil || x.container == nil || g.container.Name == x.container.Name)
	})
	first := *x
	first.pods = []*model.Pod{pod}
	switch {
	case i < 0:
		return append(groups, &first)
	case x.effect > groups[i].effect:
		first.pods = append(first.pods, groups[i].pods...)
		groups[i] = &first
	default:
		groups[i].pods = append(groups[i].pods, pod)
		groups[i].since = model.Earliest(groups[i].since, x.since)
	}
	return groups
}

func (f *facts) notePodState(pod *model.Pod, x *finding) {
	state := model.PodStarting
	switch {
	case pod.Terminating():
		state = model.PodTerminating
	case pod.Finished() || x != nil && x.effect == blocks || !pod.Ready && pod.Suspect().Failure() != nil && pod.Suspect().State.Running == nil:
		state = model.PodFailing
	case f.available(pod):
		return
	case pod.Ready:
		state = model.PodReady
	case pod.Node == "":
		state = model.PodPending
	}
	if f.verdict.PodStates == nil {
		f.verdict.PodStates = map[types.UID]model.PodState{}
	}
	f.verdict.PodStates[pod.UID] = state
}

func (f *facts) describeCauses() {
	for _, x := range f.findings {
		if x.quiet && x.effect == waits {
			continue
		}
		if f.in.Detailed && x.explain != nil {
			x.explain(x)
		}
		if x.effect == waits && x.grace > 0 {
			x.add("It has a grace of %s.", text.Span(x.grace))
		}
		cause := model.Cause{
			ID: x.id, Brief: x.brief, Log: x.log, Fix: x.fix, Evidence: x.evidence, Commands: x.commands,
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
	case f.Kind == model.StatefulSet || !f.isNew(x.pods[0]) || !x.pods[0].Active():
		return " (" + text.List(names, 3) + ")"
	case f.Kind == model.DaemonSet && len(nodes) > 0:
		return " (on " + text.List(nodes, 3) + ")"
	case total == 1:
		return ""
	case f.CountOld((*model.Pod).Active) > 0:
		return fmt.Sprintf(" (%d of %d new pods)", len(x.pods), total)
	}
	return fmt.Sprintf(" (%d of %d pods)", len(x.pods), total)
}
