// Package diagnose is the engine that turns a rollout into a verdict, as a pure function of the objects, the answers
// and the time. It applies a Table of rules, groups their findings, and decides the state. The rules themselves are
// in the packages beneath it, and see only a Pass.
package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/health"
	"github.com/rolltop/rolltop/model/lists"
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
	// WithRelease says that its release is judged too, and so can take the faults that are the deploy's own.
	WithRelease bool
	// Comparison is nil unless the rollout's pods are being sampled.
	Comparison *model.Comparison
	// FailsAlike is another workload that fails with the same error and had not been deployed, if there is one.
	FailsAlike model.Ref
}

// A Diagnosis is what the rules have found, and the state that follows. It is for what comes after them, such as
// notes.
type Diagnosis struct {
	*Pass
	podFindings
	// findings has the strongest first.
	findings []*Finding
	// ofTheDeploy are left to the release, and do not count for the state.
	ofTheDeploy []*Finding
	State       model.State
	// Delivery is set only for a detailed verdict.
	Delivery model.Delivery
}

// Verdict judges a rollout. Each phase uses only what the phases before it have returned.
func (t *Table) Verdict(in Input) *model.Verdict {
	pass := newPass(t, in)
	if in.Rollout.Visibility.Reading() {
		return pass.preliminary()
	}
	pass.awaitNeighbours()
	d := pass.diagnose()
	edited := d.editedConfig()
	d.explainFindings(edited)

	v := &model.Verdict{
		Rollout: in.Rollout, State: d.State, Since: d.Since(), PodStates: d.podStates, Causes: d.causes(d.findings),
		DeployCauses: d.causes(d.ofTheDeploy),
		Available:    pass.countAvailable(), Hold: d.budgetHold(), Pace: d.pace(),
		Disagreements: pass.table.Disagreements(pass),
		Comparison:    in.Comparison,
	}
	if v.State.Failing() {
		v.Around, v.VictimOf = d.Main().Around, d.root()
	}
	v.Impact, v.Brief = pass.availability(v.Available)+pass.servingRevisions(), brief(v, pass.Now)
	if in.Detailed {
		v.Detailed, v.ChangedConfig = true, d.changedConfig()
		delivery, reversion := advice.OwnersWord(v, in.Named, pass.Now, pass.Ask)
		v.Delivery, d.Delivery = delivery, delivery
		v.Notes = d.configNotes(v.ChangedConfig)
		for _, notes := range pass.table.Notes {
			v.Notes = append(v.Notes, notes(d)...)
		}
		v.Blame, v.Unreached = d.blame(edited), pass.table.Unreached(pass)
		v.Undo = advice.For(v, pass.Now, pass.Ask)
		v.Undo.Reversion = reversion
		v.Next = d.wayForward(v.Undo)
		d.tellLastChange(v)
		pass.keepLogsOfFailedPods(v)
	}
	var doubts []model.Ground
	if in.Detailed || in.Comparison != nil {
		for _, find := range t.Doubts {
			doubts = append(doubts, find(d)...)
		}
	}
	v.Health, v.Grounds = health.Of(v, doubts, pass.Now)
	v.Needs, v.Provisional, v.Observations = pass.needs, pass.incomplete, pass.firstSeen
	return v
}

func (pass *Pass) diagnose() *Diagnosis {
	for _, read := range pass.table.Reads {
		read(pass)
	}
	pass.apply(pass.table.Workload)
	pods := pass.findInPods()
	pass.faults = pods.byPod
	if anyWith(pods.groups, Blocks) || len(pass.apply(pass.table.OldPods)) == 0 {
		pass.earlier = append(pass.earlier, pods.groups...)
	}
	if !anyWith(pass.earlier, Blocks) {
		pass.apply(pass.table.Fallback)
	}
	pass.apply(pass.table.Last)
	d := &Diagnosis{Pass: pass, podFindings: pods}
	if pass.withRelease {
		isOfTheDeploy := func(x *Finding) bool { return x.OfTheDeploy }
		d.ofTheDeploy = lists.Filter(pass.earlier, isOfTheDeploy)
		pass.earlier = slices.DeleteFunc(pass.earlier, isOfTheDeploy)
	}
	d.findings = pass.withRootCause(strongestFirst(pass.earlier))
	d.State = d.decideState()
	return d
}

// withRootCause puts what is behind the strongest finding before it. While that is only a wait, so is its symptom.
func (pass *Pass) withRootCause(findings []*Finding) []*Finding {
	symptom := lists.First(findings)
	if symptom == nil || symptom.Effect != Blocks && !symptom.overdue || symptom.recalled {
		return findings
	}
	for _, rule := range pass.table.RootCauses {
		root := rule(pass, symptom)
		switch {
		case root == nil:
		case pass.weighed(root).Effect == Waits:
			waiting := *symptom
			waiting.Effect, waiting.grace, waiting.overdue, waiting.Fix = Waits, 0, false, ""
			// Any other fault still stands, and then comes first.
			others := lists.Filter(findings[1:], func(other *Finding) bool { return other.cause != symptom.cause })
			return strongestFirst(append([]*Finding{root, &waiting}, others...))
		default:
			symptom.Effect, symptom.overdue = Blocks, false // its root is the proof
			return append([]*Finding{root}, findings...)
		}
	}
	return findings
}

// strongestFirst also drops what only waits or remarks, if anything does more than that.
func strongestFirst(found []*Finding) []*Finding {
	slices.SortStableFunc(found, func(a, b *Finding) int { return cmp.Compare(b.Effect, a.Effect) })
	if len(found) > 0 && found[0].Effect > Waits {
		found = slices.DeleteFunc(found, func(x *Finding) bool { return x.Effect < Holds })
	}
	return found
}

// apply adds what some rules find to what has been found, and returns their part.
func (pass *Pass) apply(rules []Rule) []*Finding {
	earlier := len(pass.earlier)
	for _, rule := range rules {
		if x := rule(pass); x != nil {
			pass.earlier = append(pass.earlier, pass.weighed(x))
		}
	}
	return pass.earlier[earlier:]
}

// Main is the finding that the state and the advice rest on. There is one whenever the rollout is failing.
func (d *Diagnosis) Main() *Finding { return lists.First(d.findings) }

// root is the node or the workload whose failure this one follows from, or shares its cause with. It may be zero.
func (d *Diagnosis) root() model.Ref {
	if x := d.Main(); x.blamesWorkload() || x.Properties().BlamesNode {
		return x.Culprit.Ref
	}
	return d.failsAlike
}

// preliminary is the verdict from the controller's figures alone, while the pods are still being read.
func (pass *Pass) preliminary() *model.Verdict {
	v := &model.Verdict{
		Rollout: pass.Rollout, State: model.Unknown, Health: model.Unchecked, Provisional: true, Brief: "reading its pods…",
		Since: model.LastEdit(pass.Object).Time, Available: pass.Reported.Available,
		Impact: pass.availability(pass.Reported.Available),
	}
	if pass.ReportedDone() && !pass.Detailed { // good enough to sort a list by, but not to give as an answer
		v.State = model.Complete
	}
	return v
}
