// Package fights finds a template or a replica count that keeps being changed.
package fights

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

var causeTemplateFight = diagnose.Declare(diagnose.Cause{
	ID: "template-fight", Stage: diagnose.Controlling, Effect: diagnose.Blocks, External: true,
	Properties: diagnose.Properties{Completion: diagnose.NeverRolledOut},
	Meaning: "The pod template keeps being changed: it has gone back to an earlier one 6 times, at most 5 minutes " +
		"apart, or has had 10 new ones with the same images, at most 2 minutes apart. If only kubectl or Helm " +
		"writes it, either takes 16 changes.",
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

func TemplateFight(pass *diagnose.Pass) *diagnose.Finding {
	if pass.Object.GetGeneration() < fightTurns {
		return nil
	}
	revisions := lists.Filter(pass.Revisions(), func(r *model.Revision) bool { return r.Object != nil && r.Number > 0 })
	if len(revisions) < 2 {
		return nil
	}
	s, found := templateSpell(pass, revisions)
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
	writers := pass.Writers(s, true)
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

func templateSpell(pass *diagnose.Pass, revisions []*model.Revision) (s diagnose.Spell, found bool) {
	_, s = pass.TakingTurns(true)
	if s.Changes >= fightTurns && pass.GoesOn(s, slowestFight) && !mayBeByHand(pass, s, true) {
		return s, true
	}
	for n := 2; n <= len(revisions); n++ {
		s = spellOfLatest(pass, revisions, n)
		goesBack := s.Changes+1-n >= fightReturns && slices.ContainsFunc(revisions[:n], func(r *model.Revision) bool {
			return r.Reused
		})
		if goesBack && pass.GoesOn(s, slowestFight) && !mayBeByHand(pass, s, true) {
			return s, true
		}
		if n >= endlessRun && pass.GoesOn(s, slowestRun) && !releasesImages(revisions[:n]) &&
			!mayBeByHand(pass, s, true) {
			return s, true
		}
	}
	seen := lists.Filter(pass.Rewrites, func(w model.Rewrite) bool { return w.OfTemplate })
	if len(seen) < endlessRun { // a short revisionHistoryLimit leaves only what was watched
		return diagnose.Spell{}, false
	}
	s = diagnose.Spell{Changes: len(seen), Since: seen[0].Time, Last: seen[len(seen)-1].Time}
	return s, pass.GoesOn(s, slowestRun) && !releasesImages(revisions) && !mayBeByHand(pass, s, true)
}

// mayBeByHand is true of a spell that a person could be behind. One always is behind rolltop.
func mayBeByHand(pass *diagnose.Pass, s diagnose.Spell, ofTemplate bool) bool {
	writers := pass.Writers(s, ofTemplate)
	isController := func(manager string) bool { return manager != "helm" && !strings.HasPrefix(manager, "kubectl") }
	onlyHandTools := len(writers) > 0 && !slices.ContainsFunc(writers, isController)
	return slices.Contains(writers, model.FieldManager) || onlyHandTools && s.Changes < byHand
}

// spellOfLatest counts the changes among the latest n revisions. Each change takes the next number, also when it
// goes back to an earlier revision, and none but the first can have come before two of them existed.
func spellOfLatest(pass *diagnose.Pass, revisions []*model.Revision, n int) diagnose.Spell {
	latest := slices.SortedFunc(slices.Values(revisions[:n]), func(a, b *model.Revision) int {
		return a.Created().Compare(b.Created())
	})
	lowest := revisions[n-1].Number
	switch {
	case n < len(revisions):
		lowest = revisions[n].Number + 1
	case latest[0].Created().Sub(pass.Object.GetCreationTimestamp().Time) < diagnose.Unremarkable:
		lowest = 1 // the first revision of all is still there
	default:
		for _, revision := range latest {
			lowest = min(lowest, firstNumber(revision))
		}
	}
	return diagnose.Spell{Changes: int(revisions[0].Number - lowest), Since: latest[1].Created(),
		Last: lastRevised(pass, revisions)}
}

// lastRevised is when the template last changed. If the write has left no record, as when it only puts a list in
// another order, the controller's work on the revisions tells.
func lastRevised(pass *diagnose.Pass, revisions []*model.Revision) time.Time {
	isLater := func(r *model.Revision) bool { return r.Created().Sub(pass.Author().Time) > time.Second }
	switch {
	case !slices.ContainsFunc(revisions, isLater):
		return pass.Began()
	case pass.RevisionsOwnPods: // the newest is written at every scaling too
		return model.Latest(pass.Began(), model.LastEdit(revisions[1].Object).Time)
	}
	return model.LastEdit(revisions[0].Object).Time
}

func firstNumber(revision *model.Revision) int64 {
	earliest, _, _ := strings.Cut(revision.Formerly, ",")
	number, err := strconv.ParseInt(earliest, 10, 64)
	if err != nil {
		return revision.Number
	}
	return number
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
