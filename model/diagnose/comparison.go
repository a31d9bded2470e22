package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var causeNewErrors = declare(Cause{
	ID: "new-errors", Stage: Serving,
	Properties: Properties{PodsAreReady: true, DependencyMayExplain: true},
	Meaning: "New pods are ready, but log far more errors or 5xx answers than the old ones did. " +
		"[Old against new](old-against-new.md) says how strong the evidence must be.",
})

// newErrors finds a release that is ready, and broken by the evidence of its logs.
func newErrors(f *facts) *finding {
	if f.in.Comparison == nil || !f.in.Comparison.Failure.Strong() {
		return nil
	}
	failure := f.in.Comparison.Failure
	x := causeNewErrors.found(failure.Since, "new pods log "+failureRate(failure), fmt.Sprintf(
		"New pods are ready, but they log errors that the old ones did not: %s a minute each, against %s",
		text.Amount(failure.New), text.Amount(failure.Old)))
	if failure.Signal == compare.ServerErrors {
		x.summary = fmt.Sprintf(
			"New pods are ready, but they answer %s of requests with a 5xx, against %s in the old ones",
			text.Percent(failure.New), text.Percent(failure.Old))
	}
	x.log = quote(failure.Level.Label(failure.Example))
	x.pods = filter(f.New.Pods, func(p *model.Pod) bool { return slices.Contains(failure.Pods, p.Name) })
	if int(f.New.Count(model.Serving)) > failure.Sampled {
		x.add("Only %d were sampled.", failure.Sampled)
	}
	if goesOn := !f.Paused && f.oldPods() > f.podsHeldBack(); goesOn {
		x.add("Nothing stops it from replacing the old pods that are left.")
	}
	if f.onlyRestartedSince(f.in.Comparison.OldRevision) {
		x.caveat = "The release only restarted the pods, so what they read at start has likely changed. " +
			"An undo leaves that."
	}
	x.suggest(f.Kubectl("logs", failure.Pods[0], "--all-containers", "--tail=100"))
	return x
}

func (f *facts) onlyRestartedSince(old *model.Revision) bool {
	changes := f.changesSince(old.Template)
	return len(changes) == 1 && podspec.IsRestart(changes[0])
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
	compare.FewPods:    "So far, too few of the pods show it to call it broken.",
	compare.TooRare:    "That is too few to call it broken.",
	compare.OldUnclear: "Too little was seen of the old pods to tell whether that is new.",
}

// comparisonNotes tell of what is suspect in ready pods, and proves nothing.
func comparisonNotes(d *diagnosis) (notes []string) {
	c := d.in.Comparison
	if c == nil {
		return nil
	}
	if failure := c.Failure; failure != nil && !failure.Strong() && !d.state.Failing() {
		told := fmt.Sprintf("The logs show %s, in %d of %s sampled",
			failureRate(failure), len(failure.Pods), text.Count(failure.Sampled, "pod"))
		told = text.Join(": ", told, quote(failure.Level.Label(failure.Example)))
		notes = append(notes, told+". "+doubts[failure.Doubt])
	}
	isYoung := func(p *model.Pod) bool { return model.Serving(p) && d.age(p.Created) < time.Minute }
	if c.LogsMoreErrors() && !c.ReliedOn && !d.state.Failing() && d.New.Count(isYoung) > 0 {
		if c.Failure == nil {
			notes = append(notes, "The new pods log more errors than the old ones, but it is too early to judge that.")
		}
		notes = append(notes, "In a pipeline, status --settle 1m waits to see whether the errors last.")
	}
	switch {
	case c.ReliedOn && c.Logs == model.Forbidden:
		notes = append(notes, "Its logs were not compared: you may not read them.")
	case c.ReliedOn && c.Logs == model.Failed:
		notes = append(notes, "Its logs were not compared: they could not be read.")
	}
	if climb := c.Climb; climb != nil {
		notes = append(notes, fmt.Sprintf(
			"Memory of container %s climbs by %s a minute, and is at %s. "+
				"At that pace it reaches its limit of %s in about %s.",
			climb.Container, text.Bytes(climb.AMinute), text.Bytes(climb.Memory), text.Bytes(climb.Limit),
			text.Age(climb.Left.Round(10*time.Second))))
	}
	return notes
}
