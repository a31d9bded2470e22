// Package comparison finds new pods that are ready, and whose logs are worse than those of the old ones.
package comparison

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var causeNewErrors = diagnose.Declare(diagnose.Cause{
	ID: "new-errors", Stage: diagnose.Serving,
	Properties: diagnose.Properties{PodsAreReady: true, DependencyMayExplain: true},
	Meaning: "New pods are ready, but log far more errors or 5xx answers than the old ones did. " +
		"[Old against new](old-against-new.md) says how strong the evidence must be.",
})

// NewErrors finds a release that is ready, and broken by the evidence of its logs.
func NewErrors(pass *diagnose.Pass) *diagnose.Finding {
	if pass.Comparison == nil || !pass.Comparison.Failure.Strong() {
		return nil
	}
	failure := pass.Comparison.Failure
	x := causeNewErrors.Found(failure.Since, "new pods log "+failure.Rate(), fmt.Sprintf(
		"New pods are ready, but they log errors that the old ones did not: %s a minute each, against %s",
		text.Amount(failure.New), text.Amount(failure.Old)))
	if failure.Signal == compare.ServerErrors {
		x.Summary = fmt.Sprintf(
			"New pods are ready, but they answer %s of requests with a 5xx, against %s in the old ones",
			text.Percent(failure.New), text.Percent(failure.Old))
	}
	x.Log = diagnose.Quote(failure.Level.Label(failure.Example))
	x.Pods = lists.Filter(pass.New.Pods, func(p *model.Pod) bool { return slices.Contains(failure.Pods, p.Name) })
	if int(pass.New.Count(model.Serving)) > failure.Sampled {
		x.Add("Only %d were sampled.", failure.Sampled)
	}
	if goesOn := !pass.Paused && pass.OldPods() > pass.PodsHeldBack(); goesOn {
		x.Add("Nothing stops it from replacing the old pods that are left.")
	}
	if onlyRestartedSince(pass, pass.Comparison.OldRevision) {
		x.Caveat = "The release only restarted the pods, so what they read at start has likely changed. " +
			"An undo leaves that."
	}
	x.Suggest(pass.Kubectl("logs", failure.Pods[0], "--all-containers", "--tail=100"))
	return x
}

func onlyRestartedSince(pass *diagnose.Pass, old *model.Revision) bool {
	changes := pass.ChangesSince(old.Template)
	return len(changes) == 1 && podspec.IsRestart(changes[0])
}

var doubts = map[compare.Doubt]string{
	compare.NoOldSide:  "No old pod was seen, so that may be usual.",
	compare.TooEarly:   "It is too early to tell that from start-up.",
	compare.FewPods:    "So far, too few of the pods show it to call it broken.",
	compare.TooRare:    "That is too few to call it broken.",
	compare.OldUnclear: "Too little was seen of the old pods to tell whether that is new.",
}

// NoteDoubts notes what is suspect in ready pods, and proves nothing.
func NoteDoubts(d *diagnose.Diagnosis) (notes []string) {
	c := d.Comparison
	if c == nil {
		return nil
	}
	if failure := c.Failure; failure != nil && !failure.Strong() && !d.State.Failing() {
		told := fmt.Sprintf("The logs show %s, in %d of %s sampled",
			failure.Rate(), len(failure.Pods), text.Count(failure.Sampled, "pod"))
		told = text.Join(": ", told, diagnose.Quote(failure.Level.Label(failure.Example)))
		notes = append(notes, told+". "+doubts[failure.Doubt])
	}
	isYoung := func(p *model.Pod) bool { return model.Serving(p) && d.Age(p.Created) < time.Minute }
	if c.LogsMoreErrors() && c.Failure == nil && !c.ReliedOn && !d.State.Failing() && d.New.Count(isYoung) > 0 {
		notes = append(notes, "The new pods log more errors than the old ones, but it is too early to judge that.")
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
