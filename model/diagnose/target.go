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
	if len(candidates) == 0 {
		return model.Advice{Reason: d.whyNoTarget()}
	}
	for i, revision := range candidates {
		serving := revision.Count(model.Serving)
		if !d.Visibility.Pods.Seen() && revision.Scale != nil {
			serving = revision.Scale.Reported.Available
		}
		if serving > 0 && d.failingPods(revision) == 0 {
			return model.Advice{
				Target: revision, Verified: true, Reason: fmt.Sprintf("the last one known to work (%s serving now)", text.Count(serving, "pod")),
				Caveat: unfinished(candidates[i+1:]),
			}
		}
	}
	for _, revision := range candidates {
		if serving := revision.Count(model.Serving); serving > d.failingPods(revision) {
			return model.Advice{Target: revision, Reason: fmt.Sprintf("which has %s serving and %d failing", text.Count(serving, "pod"), d.failingPods(revision))}
		}
	}
	switch i := slices.IndexFunc(candidates, func(v *model.Revision) bool { return d.flaw(v) == "" }); {
	case d.failingPods(candidates[0]) > 0 || i < 0 && d.SeenFailing(candidates[0]):
		return model.Advice{Target: candidates[0], Reason: "the previous one, whose pods failed too"}
	case i > 0:
		return model.Advice{
			Target: candidates[i], Reason: "the last one not seen to fail (unverified)",
			Caveat: fmt.Sprintf("That passes over %s, %s.", candidates[0].Label(), d.flaw(candidates[0])),
		}
	}
	return model.Advice{Target: candidates[0], Reason: "the previous one (unverified: none of its pods is serving)"}
}

// unfinished goes by the revisions before the target, which a finished rollout would have emptied.
func unfinished(earlier []*model.Revision) string {
	for _, revision := range earlier {
		if serving := revision.Count(model.Serving); serving > 0 {
			return fmt.Sprintf("That one never finished rolling out: %s still has %s serving.", revision.Label(), text.Count(serving, "pod"))
		}
	}
	return ""
}

// flaw says why a revision with no pods is likely no better, if it is.
func (d *diagnosis) flaw(revision *model.Revision) string {
	failing := d.state.Failing()
	switch {
	case d.SeenFailing(revision):
		return "which failed"
	case failing && d.hasFailingImage(revision):
		return "which has the same image"
	case failing && d.New != nil && d.New.Reused && revision.Created().After(d.New.Created()):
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
