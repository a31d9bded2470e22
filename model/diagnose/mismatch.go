package diagnose

import (
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

var causeStatusMismatch = declare(Cause{
	ID: "status-mismatch", Stage: Controlling, Grace: controllerGrace, External: true,
	Properties: Properties{NoControllerActs: true},
	Meaning:    "A controller's status disagrees with the pods. It usually corrects itself within 5 minutes.",
	Fix:        "If it lasts longer, check kube-controller-manager's log.",
})

// A disagreement is between a revision's status and its pods.
type disagreement struct {
	revision *model.Revision
	seen     model.Counts
	since    time.Time
}

func (f *facts) disagreements() (found []disagreement) {
	if !f.PodsSeen() {
		return nil
	}
	for _, revision := range f.Revisions() {
		if revision.Scale == nil {
			continue
		}
		reported := model.Counts{Pods: revision.Scale.Reported.Pods, Ready: revision.Scale.Reported.Ready}
		seen := model.Counts{Pods: revision.Count((*model.Pod).Active), Ready: revision.Count(model.Serving)}
		if reported != seen {
			observation := model.Observation{
				Cause: causeStatusMismatch.ID, Object: revision.Ref, Figures: [2]model.Counts{reported, seen},
			}
			found = append(found, disagreement{revision, seen, f.observedSince(observation, f.lastActivity())})
		}
	}
	return found
}

// statusMismatch finds a revision whose status disagrees with its pods. That follows from a controller which has
// stopped altogether, and is then left unsaid.
func statusMismatch(f *facts) *finding {
	if awaitsRefusedRevision(f) || f.hasFound(func(c Properties) bool { return c.NoControllerActs }) {
		return nil
	}
	found := f.disagreements()
	if len(found) == 0 {
		return nil
	}
	x := causeStatusMismatch.found(found[0].since, "its status disagrees with its pods",
		"The status of "+found[0].revision.Name+" is out of date")
	return f.checkManager(x, correctsItself)
}

// lastingDisagreements words each status that has disagreed with its pods for more than a moment.
func lastingDisagreements(f *facts) (sentences []string) {
	for _, d := range f.disagreements() {
		name, scale := d.revision.Name, d.revision.Scale
		switch {
		case f.age(d.since) < worthAsking:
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
