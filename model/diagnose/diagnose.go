// Package diagnose turns a rollout into a verdict. It is a pure function of the objects, the answers and the time.
package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
)

// Input is everything that a verdict depends on.
type Input struct {
	Rollout *model.Rollout
	Now     time.Time
	Answers model.Answers
	// Previous is the rollout's last verdict, or nil.
	Previous *model.Verdict
	// Detailed asks for logs and related objects too.
	Detailed bool
	// Named says that the rollout was asked for by name, so that it is worth requests though all seems well.
	Named bool
	// Comparison is nil unless the rollout's pods are being sampled.
	Comparison *model.Comparison
}

// A diagnosis is what the rules found. Rules never see one: it is for the phases that come after them.
type diagnosis struct {
	*facts
	podFindings
	// findings has the strongest first.
	findings []*finding
	state    model.State
}

// Verdict judges a rollout. Each phase uses only what the phases before it have returned.
func Verdict(in Input) *model.Verdict {
	f := newFacts(in)
	f.table = table
	if in.Rollout.Visibility.Reading() {
		return f.preliminary()
	}
	f.awaitNeighbours()
	d := f.diagnose()
	edited := d.editedConfig()
	d.explainFindings(edited)

	v := &model.Verdict{
		Rollout: in.Rollout, State: d.state, Since: d.since(), PodStates: d.podStates, Causes: d.causes(),
		Available: f.countAvailable(), Hold: d.budgetHold(), Pace: d.pace(), Disagreements: f.table.Disagreements(f),
		Comparison: in.Comparison,
	}
	v.Impact, v.Brief = f.availability(v.Available)+f.servingRevisions(), brief(v, f.now)
	if in.Detailed {
		v.Detailed, v.ChangedConfig = true, d.changedConfig()
		v.Notes = d.configNotes(v.ChangedConfig)
		for _, notes := range f.table.Notes {
			v.Notes = append(v.Notes, notes(d)...)
		}
		v.Blame, v.Unreached = d.blame(edited), f.table.Unreached(f)
		v.Undo = advice.For(v, f.now, f.ask)
		v.Next = d.wayForward(v.Undo)
		v.Changes, v.ChangedBy = d.changes(v.Undo)
		f.keepLogsOfFailedPods(v)
	}
	v.Needs, v.Provisional, v.FirstSeen, v.Rewrites = f.needs, f.incomplete, f.firstSeen, f.rewrites
	return v
}

func (f *facts) diagnose() *diagnosis {
	for _, read := range f.table.Reads {
		read(f)
	}
	f.apply(f.table.Workload)
	pods := f.findInPods()
	f.faults = pods.byPod
	if anyWith(pods.groups, Blocks) || len(f.apply(f.table.OldPods)) == 0 {
		f.found = append(f.found, pods.groups...)
	}
	if !anyWith(f.found, Blocks) {
		f.apply(f.table.Fallback)
	}
	f.apply(f.table.Last)
	d := &diagnosis{facts: f, podFindings: pods, findings: f.withRootCause(strongestFirst(f.found))}
	d.state = d.decideState()
	return d
}

// withRootCause puts what is behind the strongest finding before it. While that is only a wait, so is its symptom.
func (f *facts) withRootCause(findings []*finding) []*finding {
	symptom := first(findings)
	if symptom == nil || symptom.effect != Blocks {
		return findings
	}
	for _, rule := range f.table.RootCauses {
		root := rule(f, symptom)
		switch {
		case root == nil:
		case f.weighed(root).effect == Waits:
			waiting := *symptom
			waiting.effect, waiting.grace, waiting.fix = Waits, 0, ""
			// Any other fault still stands, and then comes first.
			others := filter(findings[1:], func(other *finding) bool { return other.cause != symptom.cause })
			return strongestFirst(append([]*finding{root, &waiting}, others...))
		default:
			return append([]*finding{root}, findings...)
		}
	}
	return findings
}

// strongestFirst also drops what only waits or remarks, if anything does more than that.
func strongestFirst(found []*finding) []*finding {
	slices.SortStableFunc(found, func(a, b *finding) int { return cmp.Compare(b.effect, a.effect) })
	if len(found) > 0 && found[0].effect > Waits {
		found = slices.DeleteFunc(found, func(x *finding) bool { return x.effect < Holds })
	}
	return found
}

// apply adds what some rules find to what has been found, and returns their part.
func (f *facts) apply(rules []Rule) []*finding {
	earlier := len(f.found)
	for _, rule := range rules {
		if x := rule(f); x != nil {
			f.found = append(f.found, f.weighed(x))
		}
	}
	return f.found[earlier:]
}

// main is the finding that the state and the advice rest on. There is one whenever the rollout is failing.
func (d *diagnosis) main() *finding { return first(d.findings) }

// preliminary is the verdict from the controller's figures alone, while the pods are still being read.
func (f *facts) preliminary() *model.Verdict {
	v := &model.Verdict{
		Rollout: f.Rollout, State: model.Unknown, Provisional: true, Brief: "reading its pods…",
		Since: model.LastEdit(f.Object).Time, Available: f.Reported.Available, Impact: f.availability(f.Reported.Available),
	}
	if f.ReportedDone() && !f.in.Detailed { // good enough to sort a list by, but not to give as an answer
		v.State = model.Complete
	}
	return v
}
