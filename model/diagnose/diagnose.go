// Package diagnose turns a rollout into a verdict. It is a pure function of the objects, the answers and the time.
package diagnose

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
)

// Input is everything that a verdict depends on.
type Input struct {
	Rollout *model.Rollout
	Now     time.Time
	Answers model.Answers
	// Previous is the rollout's last verdict, or nil.
	Previous *model.Verdict
	// Detailed asks for logs and related objects too. They add facts to a cause and never change a state.
	Detailed bool
	// Comparison is nil unless the rollout's pods are being sampled.
	Comparison *model.Comparison
}

// rolloutRules look at the workload as a whole. Causes are told in this order, and then those found in pods.
var rolloutRules = []func(*facts) *finding{
	beingDeleted,
	podsDiscarded,
	templateChurn,
	creationRefused,
	controllerSilent,
	oldPodLingers,
}

// podRules follow a pod's life. The first that finds something speaks for the pod, so a root hides its symptoms.
var podRules = []func(*facts, *model.Pod) *finding{
	nodeDown,
	schedulingGated,
	unschedulable,
	schedulerSilent,
	imageFails,
	configMissing,
	containerCannotStart,
	hookFails,
	containerCrashes,
	mountFails,
	sandboxFails,
	imagePulling,
	startupProbeRunning,
	initRunning,
	readinessFails,
	readinessGateClosed,
	podStalled,
	minReadyRunning,
}

// containerRules are those of the pod rules that can find one fault in each container.
var containerRules = []func(*facts, *model.Pod) *finding{imageFails, configMissing, containerCannotStart, containerCrashes}

// lastRules explain a rollout in which the others found no fault.
var lastRules = []func(*facts) *finding{
	newErrors,
	foreignController,
	rollingUpdateAbandoned,
	podsReplaced,
	deadlineExceeded,
	podsUnseen,
	partitioned,
	onDelete,
	templateEdited,
	nothingWanted,
}

// Verdict judges a rollout.
func Verdict(in Input) *model.Verdict {
	f := newFacts(in)
	v := f.verdict
	if in.Rollout.Visibility.Reading() {
		return f.preliminary()
	}
	if in.Comparison != nil {
		v.Comparison, v.Needs = in.Comparison, append(v.Needs, in.Comparison.Needs...)
	}
	f.findings = f.find()
	v.State = f.state()
	v.Since = f.since()
	f.describeCauses()
	f.describeProgress()
	v.Notes = append(v.Notes, f.comparisonNotes()...)
	if in.Detailed {
		v.Detailed = true
		f.advise()
		f.describeChanges()
	}
	return v
}

func (f *facts) find() []*finding {
	var found []*finding
	apply := func(rules ...func(*facts) *finding) {
		for _, rule := range rules {
			if x := rule(f); x != nil {
				found = append(found, f.weigh(x))
			}
		}
	}
	apply(rolloutRules...)
	found = append(found, f.findInPods()...)
	if !anyWith(found, blocks) {
		apply(lastRules...)
	}
	apply(paused)
	withholdResume(found)

	slices.SortStableFunc(found, func(a, b *finding) int { return int(b.effect - a.effect) })
	if len(found) > 0 && found[0].effect > waits {
		found = slices.DeleteFunc(found, func(x *finding) bool { return x.effect < holds })
	}
	return found
}

// preliminary is the verdict from the controller's figures alone, while the pods are still being read.
func (f *facts) preliminary() *model.Verdict {
	v := f.verdict
	v.State, v.Provisional, v.Brief, v.Since = model.Unknown, true, "reading its pods…", model.LastEdit(f.Object).Time
	v.Available, v.Suspicions = f.Reported.Available, nil
	v.Impact = f.availability()
	if f.ReportedDone() && !f.in.Detailed { // good enough to sort a list by, but not to give as an answer
		v.State = model.Complete
	}
	return v
}
