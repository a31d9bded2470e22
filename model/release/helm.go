package release

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/text"
)

const (
	// failureMatters is how long a failed revision is news in a list. Helm keeps that status until the next upgrade,
	// even if all that it waited for has come up since.
	failureMatters = time.Hour
)

// judgeHelm sets ToolState from Helm's newest revision, and returns since when it has been so.
func judgeHelm(r *model.Release, in Input) (since time.Time) {
	revision := r.Revision()
	switch {
	case revision.Status == model.HelmFailed:
		judgeFailed(r, in)
		return lastWritten(revision)
	case revision.Status.Pending():
		r.Activity = fmt.Sprintf("Helm's revision %d is %s", revision.Number, revision.Status)
		judgePending(r, in)
		return revision.Created
	}
	return lastWritten(revision)
}

func lastWritten(revision model.HelmRevision) time.Time {
	return model.Latest(revision.Created, revision.Modified)
}

func judgeFailed(r *model.Release, in Input) {
	revision := r.Revision()
	age := in.Now.Sub(lastWritten(revision))
	membersFail := len(r.Causes) > 0
	if len(in.Asked) == 0 && age > failureMatters && !membersFail {
		r.Notes = append(r.Notes, fmt.Sprintf("Helm's revision %d failed %s ago.", revision.Number, text.Age(age)))
		return
	}
	brief := fmt.Sprintf("Helm's revision %d failed", revision.Number)
	summary := brief
	switch {
	case membersFail:
		summary += "."
	case r.CountChanged() == 0 && slices.ContainsFunc(r.Members, func(v *model.Verdict) bool { return len(v.DeployCauses) > 0 }):
		summary += ", and changed no workload."
	case r.CountChanged() == 0:
		summary += " and changed no workload, so a hook probably failed, or an object was refused."
	default:
		summary += ", though no workload is failing: a hook failed, an object was refused, or Helm stopped waiting."
	}
	stuckFor(r, model.Cause{ID: diagnose.HelmFailed.ID, Brief: brief, Summary: summary})
	switch {
	case membersFail:
	case r.Tool == model.FluxHelmRelease:
		r.Next = "Flux deploys it, and its HelmRelease says why. Mend it in Git."
	default:
		r.Next, r.NextStep = diagnose.HelmFailed.Fix, model.ReadHelmHistory
	}
}

func judgePending(r *model.Release, in Input) {
	revision := r.Revision()
	fluxWillClearIt := r.Tool == model.FluxHelmRelease
	if r.Count(model.Progressing) > 0 || fluxWillClearIt {
		r.ToolState = model.Progressing
		return
	}
	var wayOut string
	wayOut, r.NextStep = wayOutOfPending(revision)
	if !revision.Ended && in.Now.Sub(lastSignOfLife(r, in)) <= diagnose.HelmPending.Grace {
		r.ToolState = model.Progressing
		r.Next = "Wait for Helm to finish. Only if it was killed, " + wayOut
		return
	}
	age := text.Age(in.Now.Sub(revision.Created))
	inference := "so Helm was probably killed"
	if i := slices.IndexFunc(r.Members, func(v *model.Verdict) bool { return v.State != model.Complete }); i >= 0 {
		inference = fmt.Sprintf("so Helm was killed, or is still waiting for %s", r.Members[i].Ref)
	}
	if revision.Ended {
		inference = "and the Helm that began it has given up"
	}
	stuckFor(r, model.Cause{
		ID: diagnose.HelmPending.ID, Brief: fmt.Sprintf("Helm left revision %d %s", revision.Number, revision.Status),
		Summary: fmt.Sprintf("Helm's revision %d has been %s for %s, %s. "+
			`Until that is cleared, each upgrade fails with "another operation is in progress".`,
			revision.Number, revision.Status, age, inference),
	})
	r.Next = diagnose.HelmPending.Fix + " Then " + wayOut
	if revision.Ended {
		r.Next = "Mend what made Helm fail. Then an undo clears it."
	}
}

// lastSignOfLife is when Helm last had something to wait for.
func lastSignOfLife(r *model.Release, in Input) time.Time {
	began := r.Revision().Created
	last := began
	for _, v := range r.Changed {
		if v.State == model.Complete {
			last = model.Latest(last, v.Since)
		}
	}
	// Helm does not mark a hook with its release, so any that has started since could be this one's.
	for _, job := range in.Jobs(r.Helm.Namespace) {
		if !job.Hook || job.Created().Before(began) {
			continue
		}
		if job.Running() {
			return in.Now
		}
		if finished := job.Object.Status.CompletionTime; finished != nil {
			last = model.Latest(last, finished.Time)
		}
	}
	return last
}

// wayOutOfPending never uninstalls. A first install may well be serving, and an install takes its objects over again.
func wayOutOfPending(revision model.HelmRevision) (advice string, step model.ReleaseStep) {
	if revision.Number == 1 {
		return "delete its record of that install, and install again. That deletes nothing that it has made.",
			model.ForgetHelmRevision
	}
	return "an undo clears it, once you have confirmed that Helm is no longer at work.", model.UndoRelease
}

func stuckFor(r *model.Release, cause model.Cause) {
	r.ToolState = model.Stuck
	r.Causes = append(r.Causes, model.ReleaseCause{Cause: cause})
}
