// Package fights finds a template or a replica count that keeps being changed.
package fights

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
	"github.com/rolltop/rolltop/model/upstream"
)

var causeTemplateFight = diagnose.Declare(diagnose.Cause{
	ID: "template-fight", Stage: diagnose.Controlling, Effect: diagnose.Blocks, External: true,
	Properties: diagnose.Properties{Completion: diagnose.NeverRolledOut},
	Meaning: "The pod template keeps being changed: it has gone back to an earlier one 6 times, at most 5 minutes " +
		"apart, or has had 10 new ones with the same images, at most 2 minutes apart. If only kubectl or Helm " +
		"writes it, either takes 16 changes, at most 30 seconds apart.",
	Fix: "Leave the field to one writer, and have it write the same each time.",
})

// These are more than a person makes who deploys and undoes a few times in a row.
const (
	fightReturns = 6
	fightTurns   = 8
	endlessRun   = 10
	// byHand is how many changes it takes where the writers are tools that a person runs.
	byHand = 16
)

// The longest mean time between the changes of a fight, and between those of a writer that never stops.
const (
	slowestFight = 5 * time.Minute
	slowestRun   = 2 * time.Minute
)

// fastestPipeline is the shortest mean time between deploys that people, or their pipelines, make on purpose.
const fastestPipeline = 30 * time.Second

// TemplateFight finds a pod template that is rewritten again and again, as by two writers that disagree.
func TemplateFight(pass *diagnose.Pass) *diagnose.Finding {
	if pass.Object.GetGeneration() < fightTurns {
		return nil
	}
	revisions := lists.Filter(pass.Revisions(), func(r *model.Revision) bool { return r.Object != nil && r.Number > 0 })
	if len(revisions) < 2 {
		return nil
	}
	s, found := templateStreak(pass, revisions)
	if !found {
		return nil
	}
	changes := podspec.Diff(revisions[1].Template, revisions[0].Template, podspec.Masked)
	if len(changes) == 0 { // the controller is making copies, which is another cause
		return nil
	}
	var fields []string
	for _, change := range changes {
		fields = append(fields, text.Join(": ", change.Container, change.Field))
	}
	writers := timeline.Writers(pass.Rollout, model.TemplateField, s)
	x := causeTemplateFight.Found(s.Since, keepChanging(writers)+" its template", fmt.Sprintf(
		"%s its pod template (%s), so one rollout follows another: %d revisions in %s",
		startOfSentence(writers), text.List(fields, 2), s.Changes, pass.Ago(s.Since)))
	if len(writers) == 0 {
		x.Add("No writer is on record: look for an operator that builds it in a changing order.")
	}
	x.Suggest(pass.Kubectl("rollout", "history", pass.Kind.Lower()+"/"+pass.Name))
	return x
}

// keepChanging gives "helm and broker-operator keep changing".
func keepChanging(managers []string) string {
	var names []string
	for _, manager := range managers {
		if manager == upstream.ControllerManager { // of all its controllers, only this one writes to a workload's spec
			manager = "the autoscaler"
		}
		names = append(names, model.Edit{Manager: manager}.Program())
	}
	if len(names) > 1 {
		return text.List(names, 3) + " keep changing"
	}
	return cmp.Or(lists.First(names), "something") + " keeps changing"
}

// startOfSentence leaves a program's name as it is spelt.
func startOfSentence(managers []string) string {
	if lists.First(managers) == "" || managers[0] == upstream.ControllerManager {
		return text.Capital(keepChanging(managers))
	}
	return keepChanging(managers)
}

func templateStreak(pass *diagnose.Pass, revisions []*model.Revision) (s timeline.Streak, found bool) {
	isFight := func(s timeline.Streak, slowest time.Duration) bool {
		return s.GoesOn(slowest, pass.Now) && !mayBeByHand(pass, s, model.TemplateField)
	}
	seen := timeline.RecentWrites(pass.Rollout, model.TemplateField, pass.Now)
	if s = timeline.StreakOf(timeline.Alternating(seen)); s.Changes >= fightTurns && isFight(s, slowestFight) {
		return s, true
	}
	for n := 2; n <= len(revisions); n++ {
		s = timeline.StreakOfRevisions(pass.Rollout, revisions, n)
		goesBack := s.Changes+1-n >= fightReturns && slices.ContainsFunc(revisions[:n], func(r *model.Revision) bool {
			return r.Reused
		})
		if goesBack && isFight(s, slowestFight) {
			return s, true
		}
		if n >= endlessRun && isFight(s, slowestRun) && !releasesImages(revisions[:n]) {
			return s, true
		}
	}
	s = timeline.StreakOf(seen) // a short revisionHistoryLimit leaves only what was watched
	return s, s.Changes >= endlessRun && isFight(s, slowestRun) && !releasesImages(revisions)
}

// mayBeByHand is true of a streak that a person could be behind. One always is behind rolltop.
func mayBeByHand(pass *diagnose.Pass, s timeline.Streak, field model.Field) bool {
	writers := timeline.Writers(pass.Rollout, field, s)
	isController := func(manager string) bool { return manager != "helm" && !strings.HasPrefix(manager, "kubectl") }
	onlyHandTools := len(writers) > 0 && !slices.ContainsFunc(writers, isController)
	isBusyPipeline := field == model.TemplateField && s.Interval() > fastestPipeline
	return slices.Contains(writers, model.FieldManager) || onlyHandTools && (s.Changes < byHand || isBusyPipeline)
}

// releasesImages tells a busy pipeline from a writer that is stuck in a loop.
func releasesImages(revisions []*model.Revision) bool {
	images := func(revision *model.Revision) (images []string) {
		if revision.Template != nil {
			for _, c := range podspec.Containers(&revision.Template.Spec) {
				images = append(images, c.Image)
			}
		}
		slices.Sort(images)
		return images
	}
	return slices.ContainsFunc(revisions[1:], func(r *model.Revision) bool {
		return !slices.Equal(images(r), images(revisions[0]))
	})
}
