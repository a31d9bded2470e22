package diagnose

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// mostAlike bounds the findings of one cause that are told one by one, as when a whole zone's nodes are down.
const mostAlike = 3

// told returns the findings that are worth a word.
func (d *diagnosis) told() (told []*finding) {
	counts := map[*Cause]int{}
	for _, x := range d.findings {
		if isQuiet := x.quiet && x.effect == Waits; !isQuiet && counts[x.cause] < mostAlike {
			counts[x.cause]++
			told = append(told, x)
		}
	}
	return told
}

// podsWith returns every pod in which a cause was found, whatever the culprit.
func (d *diagnosis) podsWith(cause *Cause) (pods []*model.Pod) {
	for _, x := range d.findings {
		if x.cause == cause {
			pods = append(pods, x.pods...)
		}
	}
	return pods
}

// explainFindings completes each account with what only the whole diagnosis knows, and with what costs a request.
func (d *diagnosis) explainFindings(edited *configEdit) {
	for _, x := range d.told() {
		if d.in.Detailed && x.investigate != nil {
			x.investigate(&x.blame)
		}
		if d.in.Detailed && x.explain != nil {
			x.explain(&x.account)
		}
		for _, add := range d.table.Additions {
			add(d.facts, x.Properties(), &x.account)
		}
		if x.effect == Blocks && d.leftByOnDelete(x) {
			x.add("The template has been undone, but OnDelete keeps the pod as it is.")
		}
		if d.isInjected(x) {
			x.add("%s is not in the template: something injects it.", text.Capital(x.container.String()))
			x.caveat = "New pods of any revision may get " + x.container.String() + "."
		}
		if x == d.main() {
			d.describeEdits(&x.account, edited)
		}
		if untold := d.untoldAfter(x); untold > 0 {
			x.add("The like goes for %s more.", text.Count(untold, "pod"))
		}
		if x.effect == Waits && d.age(x.since) < x.grace {
			x.add("It counts as a failure once it has lasted %s.", text.Span(x.grace))
		}
	}
}

// untoldAfter counts the pods of the findings that are left out, if x is the last of its cause to be told.
func (d *diagnosis) untoldAfter(x *finding) (pods int) {
	alike := filter(d.findings, func(other *finding) bool { return other.cause == x.cause })
	if slices.Index(alike, x) == mostAlike-1 {
		for _, other := range alike[mostAlike:] {
			pods += len(other.pods)
		}
	}
	return pods
}

func (f *facts) isInjected(x *finding) bool {
	if x.effect != Blocks || x.container == nil || f.Template == nil || !f.isNew(x.pods[0]) {
		return false
	}
	return !slices.ContainsFunc(podspec.Containers(&f.Template.Spec), func(c corev1.Container) bool {
		return c.Name == x.container.Name
	})
}

func (d *diagnosis) causes() (causes []model.Cause) {
	const longestEvidence = 1000
	for _, x := range d.told() {
		cause := model.Cause{
			ID: x.cause.ID, Brief: x.brief, Log: x.log, Fix: x.fix, Commands: slices.Clip(x.commands),
			Culprit: x.culprit.Ref, BlamesWorkload: x.blamesWorkload(),
			Summary: text.Join(" ", append([]string{x.summary + d.extent(x) + "."}, x.more...)...),
		}
		for _, c := range x.evidence {
			cause.Evidence = append(cause.Evidence, c.source+": "+text.Excerpt(mask.Text(c.words), longestEvidence))
			if c.eventReason != "" {
				cause.EventReasons = append(cause.EventReasons, c.eventReason)
			}
		}
		for _, pod := range x.pods {
			cause.Pods = append(cause.Pods, pod.Name)
		}
		if len(x.pods) > 0 {
			cause.Commands = append(cause.Commands, d.Kubectl("describe", "pod", x.pods[0].Name))
		}
		causes = append(causes, cause)
	}
	return causes
}

// extent says which pods a finding is about, in the way that each kind's pods are known.
func (f *facts) extent(x *finding) string {
	var names, nodes []string
	for _, pod := range x.pods {
		names = append(names, pod.Name)
		if node := podspec.AssignedNode(pod); node != "" {
			nodes = append(nodes, node)
		}
	}
	switch {
	case len(x.pods) == 0 || x.culprit.Kind == model.PodKind || x.blamesWorkload():
		return ""
	case f.StableNames || !f.isNew(x.pods[0]) || !x.pods[0].Active():
		return " (" + text.List(names, 3) + ")"
	case f.OnePerNode && len(nodes) > 0:
		return " (on " + text.List(nodes, 3) + ")"
	case f.newPods() == 1:
		return ""
	case f.oldPods() > 0:
		return fmt.Sprintf(" (%d of %d new pods)", len(x.pods), f.newPods())
	}
	return fmt.Sprintf(" (%d of %d pods)", len(x.pods), f.newPods())
}
