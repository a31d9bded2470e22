package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var causeTemplateFight = declare(Cause{
	ID: "template-fight", Stage: Controlling, Effect: Blocks, External: true,
	Properties: Properties{Completion: NeverRolledOut},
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

func templateFight(f *facts) *finding {
	if f.Object.GetGeneration() < fightTurns {
		return nil
	}
	revisions := filter(f.Revisions(), func(r *model.Revision) bool { return r.Object != nil && r.Number > 0 })
	if len(revisions) < 2 {
		return nil
	}
	s, found := f.templateSpell(revisions)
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
	writers := f.writers(s, true)
	x := causeTemplateFight.found(s.since, keepChanging(writers)+" its template", fmt.Sprintf(
		"%s its pod template (%s), so one rollout follows another: %d revisions in %s",
		startOfSentence(writers), text.List(fields, 2), s.changes, f.ago(s.since)))
	if len(writers) == 0 {
		x.add("No writer is on record: look for an operator that builds it in a changing order.")
	}
	x.suggest(f.Kubectl("rollout", "history", f.Kind.Lower()+"/"+f.Name))
	return x
}

// keepChanging gives "helm and broker-operator keep changing".
func keepChanging(managers []string) string {
	var names []string
	for _, manager := range managers {
		if manager == controllerManager { // of all its controllers, only this one writes to a workload's spec
			manager = "the autoscaler"
		}
		names = append(names, model.Edit{Manager: manager}.Program())
	}
	if len(names) > 1 {
		return text.List(names, 3) + " keep changing"
	}
	return cmp.Or(first(names), "something") + " keeps changing"
}

// startOfSentence leaves a program's name as it is spelt.
func startOfSentence(managers []string) string {
	if first(managers) == "" || managers[0] == controllerManager {
		return text.Capital(keepChanging(managers))
	}
	return keepChanging(managers)
}

func (f *facts) templateSpell(revisions []*model.Revision) (s spell, found bool) {
	_, s = f.takingTurns(true)
	if s.changes >= fightTurns && f.goesOn(s, slowestFight) && !f.mayBeByHand(s, true) {
		return s, true
	}
	for n := 2; n <= len(revisions); n++ {
		s = f.spellOfLatest(revisions, n)
		goesBack := s.changes+1-n >= fightReturns && slices.ContainsFunc(revisions[:n], func(r *model.Revision) bool {
			return r.Reused
		})
		if goesBack && f.goesOn(s, slowestFight) && !f.mayBeByHand(s, true) {
			return s, true
		}
		if n >= endlessRun && f.goesOn(s, slowestRun) && !releasesImages(revisions[:n]) && !f.mayBeByHand(s, true) {
			return s, true
		}
	}
	seen := filter(f.rewrites, func(w model.Rewrite) bool { return w.OfTemplate })
	if len(seen) < endlessRun { // a short revisionHistoryLimit leaves only what was watched
		return spell{}, false
	}
	s = spell{changes: len(seen), since: seen[0].Time, last: seen[len(seen)-1].Time}
	return s, f.goesOn(s, slowestRun) && !releasesImages(revisions) && !f.mayBeByHand(s, true)
}

// mayBeByHand is true of a spell that a person could be behind. One always is behind rolltop.
func (f *facts) mayBeByHand(s spell, ofTemplate bool) bool {
	writers := f.writers(s, ofTemplate)
	isController := func(manager string) bool { return manager != "helm" && !strings.HasPrefix(manager, "kubectl") }
	onlyHandTools := len(writers) > 0 && !slices.ContainsFunc(writers, isController)
	return slices.Contains(writers, model.FieldManager) || onlyHandTools && s.changes < byHand
}

// spellOfLatest counts the changes among the latest n revisions. Each change takes the next number, also when it
// goes back to an earlier revision, and none but the first can have come before two of them existed.
func (f *facts) spellOfLatest(revisions []*model.Revision, n int) spell {
	latest := slices.SortedFunc(slices.Values(revisions[:n]), func(a, b *model.Revision) int {
		return a.Created().Compare(b.Created())
	})
	lowest := revisions[n-1].Number
	switch {
	case n < len(revisions):
		lowest = revisions[n].Number + 1
	case latest[0].Created().Sub(f.Object.GetCreationTimestamp().Time) < unremarkable:
		lowest = 1 // the first revision of all is still there
	default:
		for _, revision := range latest {
			lowest = min(lowest, firstNumber(revision))
		}
	}
	return spell{changes: int(revisions[0].Number - lowest), since: latest[1].Created(), last: f.lastRevised(revisions)}
}

// lastRevised is when the template last changed. If the write has left no record, as when it only puts a list in
// another order, the controller's work on the revisions tells.
func (f *facts) lastRevised(revisions []*model.Revision) time.Time {
	isLater := func(r *model.Revision) bool { return r.Created().Sub(f.Author().Time) > time.Second }
	switch {
	case !slices.ContainsFunc(revisions, isLater):
		return f.Began()
	case f.RevisionsOwnPods: // the newest is written at every scaling too
		return model.Latest(f.Began(), model.LastEdit(revisions[1].Object).Time)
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
