package controllers

import (
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/text"
)

var causeStatusMismatch = diagnose.Declare(diagnose.Cause{
	ID: "status-mismatch", Stage: diagnose.Controlling, Grace: diagnose.ControllerGrace, External: true,
	Properties: diagnose.Properties{NoControllerActs: true},
	Meaning:    "A controller's status disagrees with the pods. It usually corrects itself within 5 minutes.",
	Fix:        "If it lasts longer, check kube-controller-manager's log.",
})

// A disagreement is between a revision's status and its pods.
type disagreement struct {
	revision *model.Revision
	seen     model.Counts
	since    time.Time
}

func disagreements(pass *diagnose.Pass) (found []disagreement) {
	if !pass.PodsSeen() {
		return nil
	}
	for _, revision := range pass.Revisions() {
		if revision.Scale == nil {
			continue
		}
		reported := model.Counts{Pods: revision.Scale.Reported.Pods, Ready: revision.Scale.Reported.Ready}
		seen := model.Counts{Pods: revision.Count((*model.Pod).Active), Ready: revision.Count(model.Serving)}
		if reported != seen {
			observation := model.Observation{
				Cause: causeStatusMismatch.ID, Object: revision.Ref, Figures: [2]model.Counts{reported, seen},
			}
			found = append(found, disagreement{revision, seen, pass.ObservedSince(observation, pass.LastActivity())})
		}
	}
	return found
}

// StatusMismatch finds a revision whose status disagrees with its pods. That follows from a controller which has
// stopped altogether, and is then left unsaid.
func StatusMismatch(pass *diagnose.Pass) *diagnose.Finding {
	if AwaitsRefusedRevision(pass) || pass.HasFound(func(c diagnose.Properties) bool { return c.NoControllerActs }) {
		return nil
	}
	found := disagreements(pass)
	if len(found) == 0 {
		return nil
	}
	x := causeStatusMismatch.Found(found[0].since, "its status disagrees with its pods",
		"The status of "+found[0].revision.Name+" is out of date")
	return checkManager(pass, x, correctsItself)
}

// Disagreements words each status that has disagreed with its pods for more than a moment.
func Disagreements(pass *diagnose.Pass) (sentences []string) {
	for _, d := range disagreements(pass) {
		name, scale := d.revision.Name, d.revision.Scale
		switch {
		case pass.Age(d.since) < diagnose.WorthAsking:
		case scale.Reported.Pods != d.seen.Pods:
			sentences = append(sentences, fmt.Sprintf("%s wants %s and its status reports %d, but rolltop sees %d.",
				name, text.Count(scale.Wanted, "pod"), scale.Reported.Pods, d.seen.Pods))
		default:
			sentences = append(sentences,
				fmt.Sprintf("%s reports %d ready, but rolltop sees %d.", name, scale.Reported.Ready, d.seen.Ready))
		}
	}
	return sentences
}
