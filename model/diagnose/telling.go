package diagnose

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
)

// mostAlike bounds the findings of one cause that are told one by one, as when a whole zone's nodes are down.
const mostAlike = 3

// told returns the findings that are worth a word.
func (d *Diagnosis) told() []*Finding { return worthAWord(d.findings) }

func worthAWord(findings []*Finding) (told []*Finding) {
	counts := map[*Cause]int{}
	for _, x := range findings {
		if isQuiet := x.Quiet && x.Effect == Waits; !isQuiet && counts[x.cause] < mostAlike {
			counts[x.cause]++
			told = append(told, x)
		}
	}
	return told
}

// podsWith returns every pod in which a cause was found, whatever the culprit.
func (d *Diagnosis) podsWith(cause *Cause) (pods []*model.Pod) {
	for _, x := range d.findings {
		if x.cause == cause {
			pods = append(pods, x.Pods...)
		}
	}
	return pods
}

// explainFindings completes each account with what only the whole diagnosis knows, and with what costs a request.
func (d *Diagnosis) explainFindings(edited *timeline.ConfigWrite) {
	for _, x := range slices.Concat(d.told(), worthAWord(d.ofTheDeploy)) {
		if x.recalled { // its account is whole
			continue
		}
		if d.Detailed && x.Investigate != nil {
			x.Investigate(&x.Blame)
		}
		if d.Detailed && x.Explain != nil {
			x.Explain(&x.Text)
		}
		for _, inquire := range d.table.Inquiries {
			if d.Detailed && !slices.ContainsFunc(d.findings, (*Finding).blamesWorkload) {
				inquire(d.Pass, x)
			}
		}
		for _, add := range d.table.Additions {
			add(d.Pass, x.Properties(), &x.Text)
		}
		if x.Effect == Blocks && d.leftByOnDelete(x) {
			x.Add("The template has been undone, but OnDelete keeps the pod as it is.")
		}
		if d.isInjected(x) {
			x.Add("%s is not in the template: something injects it.", text.Capital(x.Container.String()))
			x.Caveat = "New pods of any revision may get " + x.Container.String() + "."
			x.Fix = "Read the log of " + x.Container.String() + ", and check what injects it."
		}
		if x == d.Main() {
			d.describeEdits(&x.Text, edited)
			d.tellOfWitness(x)
		}
		if untold := d.untoldAfter(x); untold > 0 {
			x.Add("The like goes for %s more.", text.Count(untold, "pod"))
		}
		d.tellPatience(x)
	}
}

func (d *Diagnosis) tellOfWitness(x *Finding) {
	if d.State.Failing() && d.failsAlike != (model.Ref{}) && !x.blamesWorkload() {
		x.Add("%s fails with the same error, though it had not been deployed.", text.Capital(d.failsAlike.String()))
		x.DoubtUndo("Undo will likely not help: the cause is one that it shares with " + d.failsAlike.String() + ".")
	}
}

// tellPatience says when a fault that is being waited out will count.
func (d *Diagnosis) tellPatience(x *Finding) {
	const noProof = "That is overdue, but no proof of failure"
	switch {
	case x.overdue && x.unproven.Length > 0:
		x.Add(noProof+" until it has lasted %s.", text.Span(x.unproven.Length))
	case x.overdue && (!d.Deadline.IsZero() || d.ProgressBudget > 0):
		x.Add(noProof + " before the progress deadline.")
	case x.overdue:
		x.Add(noProof + ", and it has no deadline.")
	case x.Effect != Waits || d.Age(x.Since) >= x.grace:
	case x.unproven != nil || x.WhileSilent != nil:
		x.Add("It is overdue once it has lasted %s.", text.Span(x.grace))
	default:
		x.Add("It counts as a failure once it has lasted %s.", text.Span(x.grace))
	}
}

// untoldAfter counts the pods of the findings that are left out, if x is the last of its cause to be told.
func (d *Diagnosis) untoldAfter(x *Finding) (pods int) {
	alike := lists.Filter(d.findings, func(other *Finding) bool { return other.cause == x.cause })
	if slices.Index(alike, x) == mostAlike-1 {
		for _, other := range alike[mostAlike:] {
			pods += len(other.Pods)
		}
	}
	return pods
}

func (pass *Pass) isInjected(x *Finding) bool {
	if x.Effect != Blocks || x.Container == nil || pass.Template == nil || !pass.IsNew(x.Pods[0]) {
		return false
	}
	return !slices.ContainsFunc(podspec.Containers(&pass.Template.Spec), func(c corev1.Container) bool {
		return c.Name == x.Container.Name
	})
}

func (d *Diagnosis) causes(findings []*Finding) (causes []model.Cause) {
	const longestEvidence = 1000
	for _, x := range worthAWord(findings) {
		cause := model.Cause{
			ID: x.cause.ID, Brief: x.Brief, Log: x.Log, LogQuotes: x.logQuotes, Fix: x.Fix, Commands: slices.Clip(x.Commands),
			Culprit: x.Culprit.Ref, BlamesWorkload: x.blamesWorkload(),
			Since: x.Since, Recalled: x.recalled, Waits: x.Effect == Waits, Overdue: x.overdue, ControllerIsAway: x.Properties().NoControllerActs,
			Summary: text.Join(" ", append([]string{x.Summary + d.extent(x) + "."}, x.More...)...),
		}
		for _, c := range x.Evidence {
			cause.Evidence = append(cause.Evidence, c.source+": "+text.Excerpt(mask.Text(c.words), longestEvidence))
			if c.eventReason != "" {
				cause.EventReasons = append(cause.EventReasons, c.eventReason)
			}
		}
		for _, pod := range x.Pods {
			cause.Pods = append(cause.Pods, pod.Name)
		}
		if len(x.Pods) > 0 {
			cause.Commands = append(cause.Commands, d.Kubectl("describe", "pod", x.Pods[0].Name))
		}
		causes = append(causes, cause)
	}
	return causes
}

// extent says which pods a finding is about, in the way that each kind's pods are known.
func (pass *Pass) extent(x *Finding) string {
	var names, nodes []string
	for _, pod := range x.Pods {
		names = append(names, pod.Name)
		if node := podspec.AssignedNode(pod); node != "" {
			nodes = append(nodes, node)
		}
	}
	switch {
	case len(x.Pods) == 0 || x.FromSample || x.Culprit.Kind == model.PodKind || x.blamesWorkload():
		return ""
	case pass.StableNames || !pass.IsNew(x.Pods[0]) || !x.Pods[0].Active():
		return " (" + text.List(names, 3) + ")"
	case pass.OnePerNode && len(nodes) > 0:
		return " (on " + text.List(nodes, 3) + ")"
	case pass.NewPods() == 1:
		return ""
	case pass.OldPods() > 0:
		return fmt.Sprintf(" (%d of %d new pods)", len(x.Pods), pass.NewPods())
	}
	return fmt.Sprintf(" (%d of %d pods)", len(x.Pods), pass.NewPods())
}
