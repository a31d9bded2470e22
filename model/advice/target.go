package advice

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// chooseTarget picks the last revision known to work, and failing that the last one not known to fail.
func (w workload) chooseTarget() model.Advice {
	candidates := w.candidates()
	if len(candidates) == 0 {
		return model.Advice{Reason: w.whyNoTarget()}
	}
	if i := slices.IndexFunc(candidates, w.works); i >= 0 {
		reason := fmt.Sprintf("the last one known to work (%s serving now)", text.Count(w.serving(candidates[i]), "pod"))
		return model.Advice{Target: candidates[i], Verified: true, Reason: reason}
	}
	for _, revision := range candidates {
		serving, failing := revision.Count(model.Serving), w.FailingPods(revision)
		if serving > failing && !w.servesButIsBad(revision) {
			reason := fmt.Sprintf("which has %s serving and %d failing", text.Count(serving, "pod"), failing)
			return model.Advice{Target: revision, Reason: reason}
		}
	}
	target, reason := w.unverifiedTarget(candidates)
	return model.Advice{Target: target, Reason: reason}
}

// candidates are the revisions that an undo could go to, newest first.
func (w workload) candidates() []*model.Revision {
	if w.triesOnlyConfig() {
		return nil
	}
	candidates := slices.DeleteFunc(slices.Clone(w.Old), func(revision *model.Revision) bool {
		return revision.Template == nil || w.Pair == nil && podspec.SameTemplate(revision.Template, w.Template)
	})
	if c := w.Canary; c.IsUnpromoted() && slices.Contains(candidates, c.Stable) && w.Rejection(c.Stable) == nil {
		return []*model.Revision{c.Stable} // any later one is a canary that was never promoted
	}
	return candidates
}

// triesOnlyConfig is true of a canary whose template is the stable one, so that only its config can be new.
func (w workload) triesOnlyConfig() bool {
	c := w.Canary
	return w.PromotesByCopy && c.Unpromoted && c.Stable != nil && podspec.SameTemplate(c.Stable.Template, w.Template)
}

// unverifiedTarget chooses among revisions of which none is known to work.
func (w workload) unverifiedTarget(candidates []*model.Revision) (target *model.Revision, reason string) {
	previous := candidates[0]
	sound := slices.IndexFunc(candidates, func(revision *model.Revision) bool { return w.pastFlaw(revision) == nil })
	// Where the previous one's pods fail now, the fault may well lie outside any release.
	failsNow := w.FailingPods(previous) > 0 && (sound < 0 || w.Rejection(previous) == nil)
	switch c := w.Comparison; {
	case failsNow || sound < 0 && w.SeenFailing(previous):
		return previous, "the previous one, whose pods failed too"
	case sound > 0:
		return candidates[sound], "the last one that was not seen to fail; it has no pod to show that it works"
	case sound == 0 && c != nil && c.OldRevision == previous && !c.Old.Until.IsZero():
		return previous, "which served until " + w.ago(c.Old.Until) + " ago"
	case previous.Count(model.Serving) > 0:
		return previous, "the previous one"
	}
	return previous, "the previous one; it has no pod to show that it works"
}

// passedOver says why an unverified target is not simply the previous revision.
func (w workload) passedOver(undo model.Advice) model.Objections {
	previous := w.candidates()[0]
	flaw := w.pastFlaw(previous)
	if undo.Target == previous || undo.Target.Count(model.Serving) > 0 || undo.Verified || flaw == nil {
		return nil
	}
	return object(model.OtherObjection, model.Caveat, "It skips %s, which %s.", previous.Label(), flaw.predicate)
}

func (w workload) whyNoTarget() string {
	const sameTemplate = "Its template is the one that the primary runs, so an undo has nothing to take back."
	switch {
	case w.triesOnlyConfig() && len(w.Canary.TrackedConfig) > 0:
		return sameTemplate + " " + w.Canary.Tool + " also tries each change to " + text.List(w.Canary.TrackedConfig, 3) + "."
	case w.triesOnlyConfig():
		return sameTemplate
	case !w.Visibility.Revisions.Seen():
		return "Its revisions are unseen: you may not list them."
	case w.EditedInPlace:
		return "A " + string(w.Kind) + " keeps no earlier revision to go back to."
	case w.New != nil && w.New.Number > 1:
		return "No earlier revision is kept (pruned by revisionHistoryLimit, or deleted), so there is nothing to undo."
	}
	return "This is the first revision: there is nothing to go back to."
}
