package diagnose

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

func (f *facts) failingPods(revision *model.Revision) int32 {
	return revision.Count(func(p *model.Pod) bool { return p.Active() && f.verdict.PodState(p) == model.PodFailing })
}

// undoTarget picks the last revision known to work, and failing that the last one not known to fail.
func (f *facts) undoTarget() model.Advice {
	candidates := slices.DeleteFunc(slices.Clone(f.Old), func(v *model.Revision) bool {
		return v.Template == nil || f.Pair == nil && podspec.SameTemplate(v.Template, f.Template)
	})
	if len(candidates) == 0 {
		return model.Advice{Reason: f.whyNoTarget()}
	}
	for i, revision := range candidates {
		serving := revision.Count(model.Serving)
		if !f.Visibility.Pods.Seen() && revision.Scale != nil {
			serving = revision.Scale.Reported.Available
		}
		if serving > 0 && f.failingPods(revision) == 0 {
			return model.Advice{
				Target: revision, Verified: true, Reason: fmt.Sprintf("the last one known to work (%s serving now)", text.Count(serving, "pod")),
				Caveat: unfinished(candidates[i+1:]),
			}
		}
	}
	for _, revision := range candidates {
		if serving := revision.Count(model.Serving); serving > f.failingPods(revision) {
			return model.Advice{Target: revision, Reason: fmt.Sprintf("which has %s serving and %d failing", text.Count(serving, "pod"), f.failingPods(revision))}
		}
	}
	switch i := slices.IndexFunc(candidates, func(v *model.Revision) bool { return f.flaw(v) == "" }); {
	case f.failingPods(candidates[0]) > 0 || i < 0 && f.SeenFailing(candidates[0]):
		return model.Advice{Target: candidates[0], Reason: "the previous one, whose pods failed too"}
	case i > 0:
		return model.Advice{
			Target: candidates[i], Reason: "the last one not seen to fail (unverified)",
			Caveat: fmt.Sprintf("That passes over %s, %s.", candidates[0].Label(), f.flaw(candidates[0])),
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
func (f *facts) flaw(revision *model.Revision) string {
	switch failing := f.verdict.State.Failing(); {
	case f.SeenFailing(revision):
		return "which failed"
	case failing && f.hasFailingImage(revision):
		return "which has the same image"
	case failing && f.New != nil && f.New.Reused && revision.Created().After(f.New.Created()):
		return "which was itself undone"
	}
	return ""
}

func (f *facts) hasFailingImage(revision *model.Revision) bool {
	cause, spec := f.findings[0], &revision.Template.Spec
	return cause.container != nil && slices.Contains(pullReasons, cause.container.Waiting()) &&
		slices.ContainsFunc(slices.Concat(spec.InitContainers, spec.Containers), func(c corev1.Container) bool { return c.Image == cause.container.Image })
}

func (f *facts) whyNoTarget() string {
	switch {
	case !f.Visibility.Revisions.Seen():
		return "Its revisions are unseen: you may not list them."
	case f.EditedInPlace:
		return "A " + string(f.Kind) + " keeps no earlier revision to go back to."
	case f.New != nil && f.New.Number > 1:
		return "No earlier revision is kept (pruned by revisionHistoryLimit, or deleted), so there is nothing to undo."
	}
	return "This is the first revision: there is nothing to go back to."
}
