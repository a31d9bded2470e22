// Package comparison finds pods that are ready, and whose requests or logs show that they do not work.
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
	"github.com/rolltop/rolltop/model/timeline"
)

const howStrong = " [Old against new](checks.md#requests-and-errors) says how strong the evidence must be."

var (
	causeNewErrors = diagnose.Declare(diagnose.Cause{
		ID: "new-errors", Stage: diagnose.Serving,
		Properties: diagnose.Properties{PodsAreReady: true, DependencyMayExplain: true, ProgramMayCause: true},
		Meaning:    "Its pods are ready, but a route fails, or they keep logging errors." + howStrong,
	})
	causeMuchSlower = diagnose.Declare(diagnose.Cause{
		ID: "much-slower", Stage: diagnose.Serving,
		Properties: diagnose.Properties{PodsAreReady: true, DependencyMayExplain: true, ProgramMayCause: true},
		Meaning:    "Its pods are ready, but the requests of a route take far longer than before the deploy, or hang." + howStrong,
	})
)

// DoesNotWork finds a rollout that is ready, and broken by the evidence of its requests or its logs.
func DoesNotWork(pass *diagnose.Pass) *diagnose.Finding {
	if pass.Comparison == nil || !pass.Comparison.Failure.Strong() {
		return nil
	}
	failure, cause := pass.Comparison.Failure, causeNewErrors
	if failure.Signal == compare.Slowness || failure.Signal == compare.Hangs {
		cause = causeMuchSlower
	}
	x := cause.Found(failure.Since, failure.Brief(), sentence(failure)+onset(pass, failure))
	if failure.Signal == compare.Errors && failure.HasBaseline && !failure.Untouched && failure.Blame != compare.Shared {
		x.Summary = "New pods are ready, but they log errors that the old ones did not: " + failure.Figures() + onset(pass, failure)
	}
	x.Log = diagnose.Quote(failure.Level.Label(failure.Example))
	x.Pods = lists.Filter(pass.New.Pods, func(p *model.Pod) bool { return slices.Contains(failure.Pods, p.Name) })
	x.FromSample = true
	if failure.OtherRoutes > 0 {
		x.Add("The same goes for %s.", text.Count(failure.OtherRoutes, "other route"))
	}
	if failure.Route != "" && failure.Witness != (compare.Witness{}) {
		x.Add("That is seen in %s.", failure.Witness)
	}
	if goesOn := !pass.Paused && pass.OldPods() > pass.PodsHeldBack(); goesOn {
		x.Add("Nothing stops it from replacing the old pods that are left.")
	}
	if guess := memoryLimit(pass, failure); guess != "" {
		x.Add("%s", guess)
		x.Topics = []string{"memory"}
	}
	blame(pass, failure, x)
	x.Suggest(pass.Kubectl("logs", failure.Pods[0], "--all-containers", "--tail=100"))
	return x
}

// memoryLimit is a sentence on a limit that may be behind the kill of a worker, or else empty.
func memoryLimit(pass *diagnose.Pass, failure *compare.Failure) string {
	if !failure.MayBeOutOfMemory() || len(pass.New.Pods) == 0 || pass.New.Pods[0].Limit().Memory == 0 {
		return ""
	}
	return "That may be the " + text.Bytes(pass.New.Pods[0].Limit().Memory) + " memory limit: the kill of a worker does not end the container."
}

// sentence leaves the case of a path as it is.
func sentence(failure *compare.Failure) string {
	if failure.Route != "" && failure.Route != compare.AllRoutes {
		return failure.Clause()
	}
	return text.Capital(failure.Clause())
}

// onset says when a failure began, and what else did then.
func onset(pass *diagnose.Pass, failure *compare.Failure) string {
	since := " since " + failure.Since.In(pass.Now.Location()).Format(time.TimeOnly)
	switch {
	case failure.AtStart && failure.OutlastsDeploy:
		return since + ", when an earlier deploy changed other parts of its release"
	case failure.AtStart && failure.Untouched:
		return since + ", when a deploy changed other parts of its release"
	case failure.AtStart && failure.Since.Sub(pass.Began()) < timeline.OneDeploy: // or else its pods are later ones
		return since + ", when " + pass.New.Label() + " began to serve"
	case failure.Blame == compare.Unknown && !failure.HasBaseline:
		return since + " or earlier"
	}
	return since
}

func blame(pass *diagnose.Pass, failure *compare.Failure, x *diagnose.Finding) {
	switch old := pass.Comparison.OldRevision; {
	case failure.Untouched:
		x.DoubtUndo("An undo of this workload will likely not help: it worked until a deploy that left it as it was.")
		switch {
		case failure.OutlastsDeploy:
			x.Fix = "The release's latest deploy has not mended it so far. Look at what changed when the failure began."
		case pass.Comparison.UndoneBeside:
			x.Fix = "The deploy has been taken back. If this goes on, look for what it left behind, such as data or a setting."
		}
	case failure.Blame == compare.Shared:
		x.DoubtUndo("Undo will likely not help: the old pods began to fail in the same way.")
	case failure.Blame == compare.Unknown && !failure.HasBaseline:
		x.QuestionUndo("The time before the deploy was not seen, so nothing shows that it worked then.")
	case failure.Blame == compare.Unknown:
		x.QuestionUndo("It did not begin with the deploy, so the cause may lie elsewhere.")
	case old != nil && onlyRestartedSince(pass, old):
		x.Caveat = "The deploy only restarted the pods, so what they read at start has likely changed. An undo leaves that."
	}
}

func onlyRestartedSince(pass *diagnose.Pass, old *model.Revision) bool {
	changes := pass.ChangesSince(old.Template)
	return len(changes) == 1 && podspec.IsRestart(changes[0])
}

var doubts = map[compare.Doubt]string{
	compare.TooEarly:     "It is too early to call it broken.",
	compare.FewPods:      "Too few of the pods show it to call it broken.",
	compare.RequestsWork: "Its requests are answered all the same.",
	compare.OldUnclear:   "Too little was seen of the old pods to tell whether that is new.",
	compare.NoOldSide:    "The time before was not seen, so that may be usual.",
	compare.NotDeployed:  "The deploy left these pods as they were, and no request is seen to fail.",
	compare.Telemetry:    "That is about telemetry, which its users do not notice.",
	compare.MayBeMeant:   "That may be meant: see whether the redirect leads anywhere.",
	compare.TooRare:      "That is too few to call it broken.",
	compare.AsBefore:     "It was so before the deploy.",
}

// NoteDoubts notes what is suspect in ready pods, and proves nothing.
func NoteDoubts(d *diagnose.Diagnosis) (notes []string) {
	c := d.Comparison
	if c == nil {
		return nil
	}
	if failure := c.Failure; failure != nil && !failure.Strong() && !d.State.Failing() {
		told, doubt := sentence(failure), doubts[failure.Doubt]
		switch failure.Doubt {
		case compare.FewPods:
			told += fmt.Sprintf(", mostly in %s", failure.Pods[0])
		case compare.TooRare:
			if failure.Signal == compare.ClientErrors && failure.Route == compare.AllRoutes {
				doubt = "Clients may be asking for what never existed."
			}
		case compare.PassedOn:
			doubt = "It only passes those requests on, to Service " + failure.Upstream + "."
		}
		if example := diagnose.Quote(failure.Level.Label(failure.Example)); example != "" && failure.Doubt != compare.PassedOn {
			told += " (" + example + ")"
		}
		notes = append(notes, text.Join(" ", told+".", memoryLimit(d.Pass, failure), doubt))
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
