package diagnose

import (
	"fmt"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
)

var causeAnalysisFailing = declare(Cause{
	ID: "analysis-failing", Stage: Releasing, Effect: Waits,
	Meaning: "Checks of a Flagger canary have failed, but fewer than the threshold at which it is given up.",
})

// checksFailing finds a run that goes on although some of its checks have failed.
func checksFailing(f *facts) *finding {
	c := f.Canary
	if !c.IsOnTrial() || c.Failures == 0 || c.Aborted {
		return nil
	}
	if isHeld := c.AwaitsPerson() && (c.Suspended || c.Wait.For != model.AwaitsResume); isHeld {
		return nil
	}
	tally := fmt.Sprintf("failed checks %d of %d", c.Failures, c.FailureLimit)
	x := causeAnalysisFailing.found(c.Moved, tally, fmt.Sprintf("It has failed %s, and %s gives it up at %d",
		text.Count(c.Failures, "check"), c.Tool, c.FailureLimit))
	if checks := c.FailedChecks; len(checks) > 0 {
		x.brief, x.summary = tally+": "+checks[0].Brief(), x.summary+": "+checks[0].String()
		f.tellChecks(x, checks)
	}
	return x
}

// suspended finds a run that spec.suspend holds.
func suspended(f *facts) *finding {
	c := f.Canary
	if c == nil || !c.Suspended || c.Wait.For != model.AwaitsResume {
		return nil
	}
	x := causePaused.found(c.Wait.Since, "suspended", "It is suspended"+atStep(c)+", so Flagger does nothing")
	x.fix = "Set spec.suspend to false to go on."
	x.suggest(f.Kubectl("patch", f.String(), "--type=merge", "-p", `{"spec":{"suspend":false}}`))
	return x
}

// givenUp finds a run that Flagger has given up, and of which no failed check is on record.
func givenUp(f *facts) *finding {
	c := f.Canary
	if !f.PromotesByCopy || !abortedWithoutChecks(c) {
		return nil
	}
	since := f.abortedAt()
	lead := c.Tool + " gave it up" + atStep(c)
	x := causeCanaryAborted.found(since, c.Tool+" gave it up", lead)
	switch c.Trigger {
	case model.ByDeadline:
		x.brief, x.summary = "given up at its deadline", lead+", as its pods were not ready by its deadline"
	case model.ByWebhook:
		x.brief, x.summary = "given up by its rollback webhook", lead+", as its rollback webhook asked for that"
	case model.ByChecks:
		x = causeAnalysisFailed.found(since, "its checks failed", lead+" after "+text.Count(c.Failures, "failed check"))
		x.add("Only its events would say which, and %s.", f.whyNoEvents())
	default:
		x.add("Only its events would say why, and %s.", f.whyNoEvents())
	}
	if len(c.FailedChecks) > 0 {
		x.add("Earlier in the run, %s.", c.FailedChecks[0])
	}
	x.suggest(f.Kubectl("describe", f.String()))
	f.describeAbort(x)
	return x
}

func (f *facts) whyNoEvents() string {
	if f.Visibility.Events == model.Forbidden {
		return "you may not list them"
	}
	return "those have expired or were dropped: Flagger's log has it too"
}

// flaggerIdle finds a run that has stood still for longer than Flagger can take from one look to the next.
func flaggerIdle(f *facts) *finding {
	c := f.Canary
	if !f.PromotesByCopy || c.Wait.For == "" || c.AwaitsPerson() || f.Paused || !f.PodsSeen() || f.hasObstacle() {
		return nil
	}
	due := model.Latest(c.Moved, f.lastActivity(), f.Began()).Add(f.MinReady + 2*c.Pace)
	if due.After(f.now) {
		return nil
	}
	if e := f.newest(f.UID(), func(e *model.Event) bool { return e.Warning && e.Last.After(c.Moved) }); e != nil {
		x := causeControllerFails.found(due, "Flagger cannot go on", "Flagger tries, and fails: "+quote(e.Message))
		x.citeEvent(e)
		return f.suspectController(x)
	}
	x := causeControllerIdle.found(due, "Flagger does nothing",
		"Nothing is in the way, yet it still waits for "+c.Wait.Phrase(f.now))
	return f.suspectController(x)
}

func flaggerNotes(d *diagnosis) (notes []string) {
	c := d.Canary
	switch {
	case c == nil && kinds.HasFlaggerMark(d.Object) && d.Visibility.Whole == model.Forbidden:
		return []string{"Flagger runs it, but you may not list canaries.flagger.app, so a failed canary would not show here."}
	case !d.PromotesByCopy || c.OnTrial:
		return nil
	case d.Holder == nil && c.Invalid.Message == "":
		notes = append(notes, "Its target is no Deployment or DaemonSet that rolltop can see.")
	case d.Holder != nil && d.Primary != nil && d.Primary.Author().Time.After(c.Moved) && d.New != nil &&
		d.Holder.New != nil && d.New.Ref != d.Holder.New.Ref:
		notes = append(notes, fmt.Sprintf("%s was changed directly, which the next promotion overwrites.", d.Primary.Ref))
	}
	if c.Phase == string(model.FlaggerFailed) {
		notes = append(notes, "Flagger says Failed until its next run, but the release that failed has been taken back.")
	}
	if c.Suspended {
		notes = append(notes, "It is suspended, so the next change will not roll out.")
	}
	return notes
}
