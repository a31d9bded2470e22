package timeline

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
)

// CommitAt returns the commit that Argo CD or Flux was deploying at a moment, or nothing. Neither marks a workload with
// its commit, so only time tells.
func CommitAt(d model.Delivery, moment time.Time) (commit model.Commit) {
	for i, past := range slices.Backward(d.Past) {
		began, ended := past.Began, past.Ended
		if began.IsZero() {
			began = ended.Add(-OneDeploy)
		}
		switch {
		case moment.Before(began.Add(-time.Second)):
		case past.Repeated && i > 0 && !ended.IsZero() && ended.Sub(moment) < ControllerDelay: // the next came on its heels
		case ended.IsZero() && moment.Sub(began) < OneDeploy: // unless a later one had begun by then
			commit = past.Commit
		case !ended.IsZero() && !moment.After(ended.Add(ControllerDelay)):
			return past.Commit
		}
	}
	return commit
}

// CommitBefore returns the commit that was deployed before another, or nothing.
func CommitBefore(d model.Delivery, commit model.Commit) model.Commit {
	passed := false
	for _, past := range d.Past {
		if passed && past.Commit != commit {
			return past.Commit
		}
		passed = passed || past.Commit == commit
	}
	return ""
}

// ShippedCommit returns the commit that a workload's last release came with, even if that has been undone since.
func ShippedCommit(v *model.Verdict) model.Commit {
	if commit := CommitAt(v.Delivery, v.Shipped()); commit != "" || len(v.Delivery.Past) == 0 {
		return commit
	}
	// Putting a change back counts as no deploy, and so is in no history.
	manager := Latest(v.Rollout).Manager
	if undo := v.StandingUndo(); undo != nil {
		manager = undo.ShippedBy
	}
	if IsGitOpsManager(manager) && v.Shipped().After(v.Delivery.Past[0].Ended) {
		return v.Delivery.Past[0].Commit
	}
	return ""
}

// FirstCommit is ShippedCommit, unless that only put back what had been undone shortly before. It is then the commit
// that brought it in the first place.
func FirstCommit(v *model.Verdict) model.Commit {
	shipped := ""
	if undo := v.StandingUndo(); undo != nil {
		shipped = undo.From
	} else if v.New != nil {
		shipped = v.New.Name
	}
	for _, note := range v.Undos {
		if commit := CommitAt(v.Delivery, note.Shipped); commit != "" && note.From == shipped && v.Shipped().Sub(note.Time) < Shortly {
			return commit
		}
	}
	return ShippedCommit(v)
}

// IsGitOpsManager reports whether a field manager is Argo CD's or Flux's.
func IsGitOpsManager(manager string) bool { return GitOpsToolOf(manager) != "" }

// GitOpsToolOf names the tool that writes as a field manager. It is empty for any manager but Argo CD's and Flux's.
func GitOpsToolOf(manager string) string {
	switch manager {
	case "argocd-controller":
		return "Argo CD"
	case "kustomize-controller", "helm-controller":
		return "Flux"
	}
	return ""
}
