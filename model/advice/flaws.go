package advice

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// A flaw is evidence against a revision itself, whatever is wrong with the present one.
type flaw struct {
	kind model.ObjectionKind
	// predicate follows the revision's name in a sentence: "revision 2" "has the same image".
	predicate string
}

func (w workload) serving(revision *model.Revision) int32 {
	if !w.Visibility.Pods.Seen() && revision.Scale != nil {
		return revision.Scale.Reported.Available
	}
	return revision.Count(model.Serving)
}

// works reports whether a revision's pods serve now, and nothing speaks against them.
func (w workload) works(revision *model.Revision) bool {
	return w.serving(revision) > 0 && w.FailingPods(revision) == 0 && !w.servesButIsBad(revision)
}

// servesButIsBad is true of a revision whose ready pods prove nothing. One that was undone because its pods did not
// turn ready, and that has rolled out in full since, has been mended by other means.
func (w workload) servesButIsBad(revision *model.Revision) bool {
	note := w.Rejection(revision)
	mended := note != nil && note.Unready && w.servingBefore(revision) == nil
	return note != nil && !mended || w.Comparison.ShownBroken(revision)
}

// servingBefore returns an older revision that still serves, and so shows that this one never rolled out in full.
func (w workload) servingBefore(revision *model.Revision) *model.Revision {
	candidates := w.candidates()
	i := slices.Index(candidates, revision)
	if i < 0 {
		return nil
	}
	for _, earlier := range candidates[i+1:] {
		if earlier.Count(model.Serving) > 0 {
			return earlier
		}
	}
	return nil
}

// flawOf returns the strongest evidence that a revision does not work, or nil.
func (w workload) flawOf(revision *model.Revision) *flaw {
	failsAlike := func(p *model.Pod) bool { return w.Blame != nil && slices.Contains(w.Blame.Pods, p) }
	switch failing := w.FailingPods(revision); {
	case w.works(revision) && !w.failedItsAnalysis(revision):
		return nil
	case revision.Count(failsAlike) > 0:
		return &flaw{model.TargetFails, "has old pods that fail in the same way"}
	case failing > 0 && revision.Count(model.Serving) == 0:
		return &flaw{model.TargetFails, "has " + text.Count(failing, "pod") + " failing too"}
	}
	return w.pastFlaw(revision)
}

// pastFlaw leaves out what the revision's pods do now.
func (w workload) pastFlaw(revision *model.Revision) *flaw {
	// A release that was undone and then deployed again is old too, but no undo brought it back.
	wentBack := w.New != nil && w.New.Reused && w.Rejection(w.New) == nil
	switch note := w.Rejection(revision); {
	case w.SeenFailing(revision):
		return &flaw{model.TargetFails, "failed too"}
	case w.Comparison.ShownBroken(revision):
		return &flaw{model.TargetFails, "was seen not to work"}
	case w.failedItsAnalysis(revision):
		return &flaw{model.TargetFails, "failed its analysis"}
	case w.hasFailingImage(revision):
		return &flaw{model.TargetFails, "has the same image"}
	case note != nil:
		return &flaw{model.TargetUndone, "was undone " + note.Account(w.now)}
	case w.State.Failing() && wentBack && revision.Created().After(w.New.Created()):
		return &flaw{model.TargetUndone, "was itself undone"}
	}
	return nil
}

func (w workload) failedItsAnalysis(revision *model.Revision) bool {
	return w.Canary != nil && slices.Contains(w.Canary.Abandoned, revision)
}

// hasFailingImage is true of a revision that uses the very image which cannot be pulled now.
func (w workload) hasFailingImage(revision *model.Revision) bool {
	if w.Blame == nil || w.Blame.Container == nil || !messages.IsPullReason(w.Blame.Container.Waiting()) {
		return false
	}
	return slices.ContainsFunc(podspec.Containers(&revision.Template.Spec), func(c corev1.Container) bool {
		return c.Image == w.Blame.Container.Image
	})
}
