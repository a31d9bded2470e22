package diagnose

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

func (d *diagnosis) failingPods(revision *model.Revision) int32 {
	return revision.Count(func(p *model.Pod) bool { return p.Active() && d.isFailing(p) })
}

// undoTarget picks the last revision known to work, and failing that the last one not known to fail.
func (d *diagnosis) undoTarget() model.Advice {
	candidates := slices.DeleteFunc(slices.Clone(d.Old), func(v *model.Revision) bool {
		return v.Template == nil || d.Pair == nil && podspec.SameTemplate(v.Template, d.Template)
	})
	if d.changesOnlyConfig() {
		return model.Advice{Reason: d.whyOnlyConfig()}
	}
	if len(candidates) == 0 {
		return model.Advice{Reason: d.whyNoTarget()}
	}
	if c := d.Canary; c.IsOnTrial() && slices.Contains(candidates, c.Stable) && d.Rejection(c.Stable) == nil {
		candidates = []*model.Revision{c.Stable} // any later one is a canary that was never promoted
	}
	for i, revision := range candidates {
		serving := d.servingPods(revision)
		if serving > 0 && d.failingPods(revision) == 0 && !d.servesButIsBad(revision, candidates[i+1:]) {
			return model.Advice{
				Target: revision, Verified: true,
				Reason: fmt.Sprintf("the last one known to work (%s serving now)", text.Count(serving, "pod")),
				Caveat: unfinished(candidates[i+1:]),
			}
		}
	}
	for i, revision := range candidates {
		serving, failing := revision.Count(model.Serving), d.failingPods(revision)
		if serving > failing && !d.servesButIsBad(revision, candidates[i+1:]) {
			reason := fmt.Sprintf("which has %s serving and %d failing", text.Count(serving, "pod"), failing)
			return model.Advice{Target: revision, Reason: reason}
		}
	}
	return d.unverifiedTarget(candidates)
}

func (f *facts) servingPods(revision *model.Revision) int32 {
	if !f.Visibility.Pods.Seen() && revision.Scale != nil {
		return revision.Scale.Reported.Available
	}
	return revision.Count(model.Serving)
}

// servesButIsBad is true of a revision whose ready pods prove nothing. One that was undone because its pods did not
// turn ready, and that has rolled out in full since, has been mended by other means.
func (d *diagnosis) servesButIsBad(revision *model.Revision, earlier []*model.Revision) bool {
	note := d.Rejection(revision)
	mended := note != nil && note.Unready && unfinished(earlier) == ""
	return note != nil && !mended || d.in.Comparison.ShownBroken(revision)
}

// unverifiedTarget chooses among revisions of which none is known to work.
func (d *diagnosis) unverifiedTarget(candidates []*model.Revision) model.Advice {
	previous := candidates[0]
	sound := slices.IndexFunc(candidates, func(v *model.Revision) bool { return d.flaw(v) == "" })
	// Where the previous one's pods fail now, the fault may well lie outside any release.
	failsNow := d.failingPods(previous) > 0 && (sound < 0 || d.Rejection(previous) == nil)
	switch c := d.in.Comparison; {
	case failsNow || sound < 0 && d.SeenFailing(previous):
		return model.Advice{Target: previous, Reason: "the previous one, whose pods failed too"}
	case sound > 0:
		return model.Advice{
			Target: candidates[sound], Reason: "the last one not seen to fail (unverified)",
			Caveat: fmt.Sprintf("That passes over %s, %s.", previous.Label(), d.flaw(previous)),
		}
	case sound == 0 && c != nil && c.OldRevision == previous && !c.Old.Until.IsZero():
		return model.Advice{Target: previous, Reason: "which served until " + d.ago(c.Old.Until) + " ago"}
	case previous.Count(model.Serving) > 0:
		return model.Advice{Target: previous, Reason: "the previous one"}
	}
	return model.Advice{Target: previous, Reason: "the previous one (unverified: none of its pods is serving)"}
}

// unfinished goes by the revisions before the target, which a finished rollout would have emptied.
func unfinished(earlier []*model.Revision) string {
	for _, revision := range earlier {
		if serving := revision.Count(model.Serving); serving > 0 {
			return fmt.Sprintf("That one never finished rolling out: %s still has %s serving.",
				revision.Label(), text.Count(serving, "pod"))
		}
	}
	return ""
}

// flaw says why a revision is likely no better, if it is.
func (d *diagnosis) flaw(revision *model.Revision) string {
	failing := d.state.Failing()
	// A release that was undone and then deployed again is old too, but no undo brought it back.
	wentBack := d.New != nil && d.New.Reused && d.Rejection(d.New) == nil
	switch note := d.Rejection(revision); {
	case d.SeenFailing(revision):
		return "which failed"
	case note != nil:
		return "which was undone " + note.Account(d.in.Now)
	case d.in.Comparison.ShownBroken(revision):
		return "whose pods logged errors"
	case d.Canary != nil && slices.Contains(d.Canary.Abandoned, revision):
		return "whose analysis failed"
	case failing && d.hasFailingImage(revision):
		return "which has the same image"
	case failing && wentBack && revision.Created().After(d.New.Created()):
		return "which was itself undone"
	}
	return ""
}

func (d *diagnosis) hasFailingImage(revision *model.Revision) bool {
	failing := d.main().container
	if failing == nil || !messages.IsPullReason(failing.Waiting()) {
		return false
	}
	return slices.ContainsFunc(podspec.Containers(&revision.Template.Spec), func(c corev1.Container) bool {
		return c.Image == failing.Image
	})
}

func (d *diagnosis) whyNoTarget() string {
	switch {
	case !d.Visibility.Revisions.Seen():
		return "Its revisions are unseen: you may not list them."
	case d.EditedInPlace:
		return "A " + string(d.Kind) + " keeps no earlier revision to go back to."
	case d.New != nil && d.New.Number > 1:
		return "No earlier revision is kept (pruned by revisionHistoryLimit, or deleted), so there is nothing to undo."
	}
	return "This is the first revision: there is nothing to go back to."
}
