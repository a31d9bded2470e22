package flagger

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/canary"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/controllers"
	"github.com/rolltop/rolltop/model/diagnose/rules/strategy"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
)

var causeAnalysisFailing = diagnose.Declare(diagnose.Cause{
	ID: "analysis-failing", Stage: diagnose.Releasing, Effect: diagnose.Waits,
	Meaning: "Checks of a Flagger canary have failed, but fewer than the threshold at which it is given up.",
})

var causeConfigUnnoticed = diagnose.Declare(diagnose.Cause{
	ID: "config-unnoticed", Stage: diagnose.Releasing, Effect: diagnose.Waits,
	Meaning: "Config that Flagger tracks has just been written, and Flagger will start a run if that has changed it.",
})

// waiting finds why a run that has not failed does not go on.
func waiting(pass *diagnose.Pass) *diagnose.Finding {
	return cmp.Or(suspended(pass), checksFailing(pass), configUnnoticed(pass))
}

// configUnnoticed finds a release of config alone, which shows nowhere else until Flagger next looks.
func configUnnoticed(pass *diagnose.Pass) *diagnose.Finding {
	c := pass.Canary
	if isLookedInto := pass.Named || pass.Comparison != nil; !isLookedInto || c.Unpromoted || c.Suspended {
		return nil
	}
	tracked := lists.Filter(podspec.ConfigUses(pass.Namespace, &pass.Template.Spec), func(use podspec.ConfigUse) bool {
		return slices.Contains(c.TrackedConfig, use.String())
	})
	write := lists.First(timeline.LastConfigWrites(tracked, pass.Ask))
	if write == nil || write.Time.Before(c.Moved) || pass.Age(write.Time) > c.Pace+diagnose.Unremarkable {
		return nil
	}
	return causeConfigUnnoticed.Found(write.Time, "Flagger has yet to look at its config",
		fmt.Sprintf("%s %s was written %s, and Flagger has yet to look at it", write.Kind, write.Name, write.When(pass.Now)))
}

// canaryUnseen finds a workload of a Canary that cannot be read. A release that has failed looks like one at rest there.
func canaryUnseen(pass *diagnose.Pass) *diagnose.Finding {
	if pass.Canary != nil || !hasMark(pass.Object) || pass.Visibility.Parent != model.Forbidden {
		return nil
	}
	return canary.CauseUnseen.Found(pass.Began(), "its Canary is unseen",
		"Flagger runs it, but you may not list canaries.flagger.app, so a failed canary would not show here")
}

// checksFailing finds a run that goes on although some of its checks have failed.
func checksFailing(pass *diagnose.Pass) *diagnose.Finding {
	c := pass.Canary
	if !c.IsUnpromoted() || c.Failures == 0 || c.Aborted {
		return nil
	}
	if isHeld := c.AwaitsPerson() && (c.Suspended || c.Wait.For != model.AwaitsResume); isHeld {
		return nil
	}
	tally := fmt.Sprintf("failed checks %d of %d", c.Failures, c.FailureLimit)
	x := causeAnalysisFailing.Found(c.Moved, tally, fmt.Sprintf("It has failed %s, and %s gives it up at %d",
		text.Count(c.Failures, "check"), c.Tool, c.FailureLimit))
	if checks := c.FailedChecks; len(checks) > 0 {
		x.Brief, x.Summary = tally+": "+checks[0].Brief(), x.Summary+": "+checks[0].String()
		canary.TellChecks(pass, x, checks)
	}
	return x
}

// suspended finds a run that spec.suspend holds.
func suspended(pass *diagnose.Pass) *diagnose.Finding {
	c := pass.Canary
	if !c.Suspended || c.Wait.For != model.AwaitsResume {
		return nil
	}
	x := strategy.CausePaused.Found(c.Wait.Since, "suspended",
		"It is suspended"+canary.AtStep(c)+", so Flagger does nothing")
	x.Fix = "Set spec.suspend to false to go on."
	x.Suggest(pass.Kubectl("patch", pass.String(), "--type=merge", "-p", `{"spec":{"suspend":false}}`))
	return x
}

// givenUp finds a run that Flagger has given up, and of which no failed check is on record.
func givenUp(pass *diagnose.Pass) *diagnose.Finding {
	c := pass.Canary
	if !canary.AbortedWithoutChecks(c) {
		return nil
	}
	since := canary.AbortedAt(pass)
	if object, ok := pass.Object.(*Canary); ok && failedInPromotion(object) {
		x := canary.CauseAborted.Found(since, "its promotion failed",
			"It passed its analysis, but the primary's new pods were not ready in time, so the canary has all the traffic")
		x.Suggest(pass.Kubectl("describe", pass.String()))
		x.Fix = "See why the primary's new pods do not start, and then deploy again."
		return x
	}
	lead := c.Tool + " gave it up" + canary.AtStep(c)
	x := canary.CauseAborted.Found(since, c.Tool+" gave it up", lead)
	switch c.Trigger {
	case model.ByDeadline:
		x.Brief, x.Summary = "given up at its deadline", lead+", as its pods were not ready by its deadline"
	case model.ByWebhook:
		x.Brief, x.Summary = "given up by its rollback webhook", lead+", as its rollback webhook asked for that"
	case model.ByChecks:
		x = canary.CauseAnalysisFailed.Found(since, "its checks failed",
			lead+" after "+text.Count(c.Failures, "failed check"))
		x.Add("Only its events would say which, and %s.", whyNoEvents(pass))
	default:
		x.Add("Only its events would say why, and %s.", whyNoEvents(pass))
	}
	if len(c.FailedChecks) > 0 {
		x.Add("Earlier in the run, %s.", c.FailedChecks[0])
	}
	x.Suggest(pass.Kubectl("describe", pass.String()))
	canary.DescribeAbort(pass, x)
	return x
}

func whyNoEvents(pass *diagnose.Pass) string {
	if pass.Visibility.Events == model.Forbidden {
		return "you may not list them"
	}
	return "those have expired or were dropped: Flagger's log has it too"
}

// idle finds a run that has stood still for longer than Flagger can take from one look to the next.
func idle(pass *diagnose.Pass) *diagnose.Finding {
	c := pass.Canary
	if c.Wait.For == "" || c.AwaitsPerson() || pass.Paused || !pass.PodsSeen() ||
		pass.HasObstacle() {
		return nil
	}
	due := model.Latest(c.Moved, pass.LastActivity(), pass.Began()).Add(pass.MinReady + 2*c.Pace)
	if due.After(pass.Now) {
		return nil
	}
	if e := pass.NewestEvent(pass.UID(), func(e *model.Event) bool { return e.Warning && e.Last.After(c.Moved) }); e != nil {
		x := controllers.CauseFails.Found(due, "Flagger cannot go on",
			"Flagger tries, and fails: "+diagnose.Quote(e.Message))
		x.CiteEvent(e)
		return canary.SuspectController(pass, x)
	}
	x := controllers.CauseIdle.Found(due, "Flagger does nothing",
		"Nothing is in the way, yet it still waits for "+c.Wait.Phrase(pass.Now))
	return canary.SuspectController(pass, x)
}

// notes tells what Flagger's own status hides, or would mislead about.
func notes(d *diagnose.Diagnosis) (sentences []string) {
	c := d.Canary
	switch {
	case d.Kind != CanaryKind || c.Unpromoted:
		return nil
	case d.Holder == nil && c.Invalid.Message == "":
		sentences = append(sentences, "Its target is no Deployment or DaemonSet that rolltop can see.")
	case d.Holder != nil && d.Primary != nil && d.Primary.TemplateWritten().Time.After(c.Moved) && d.New != nil &&
		d.Holder.New != nil && d.New.Ref != d.Holder.New.Ref:
		sentences = append(sentences, fmt.Sprintf(
			"%s was changed directly, which the next promotion overwrites.", d.Primary.Ref))
	}
	if c.Phase == string(phaseFailed) {
		sentences = append(sentences, "Flagger says Failed until its next run, but the revision that failed has been taken back.")
	}
	if c.Suspended {
		sentences = append(sentences, "It is suspended, so the next change will not roll out.")
	}
	return sentences
}
