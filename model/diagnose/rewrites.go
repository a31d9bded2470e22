package diagnose

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// Bounds on the rewrites that a verdict carries.
const (
	mostRewrites  = 24
	rewriteMemory = time.Hour
)

// rewritesSeen adds what has changed since the previous verdict to what that one had seen.
func rewritesSeen(in Input) []model.Rewrite {
	r, previous := in.Rollout, in.Previous
	if previous == nil {
		return nil
	}
	if previous.Object.GetGeneration() == r.Object.GetGeneration() {
		return previous.Rewrites
	}
	seen := filter(previous.Rewrites, func(w model.Rewrite) bool { return in.Now.Sub(w.Time) < rewriteMemory })
	if !podspec.SameTemplate(previous.Template, r.Template) {
		rewrite := model.Rewrite{Edit: model.Edit{Time: in.Now}, OfTemplate: true}
		if author := r.Author(); author != previous.Author() { // putting a list in another order leaves no record
			rewrite.Manager = author.Manager
		}
		seen = append(seen, rewrite)
	}
	if previous.Wanted != r.Wanted && !r.OnePerNode {
		edit := model.Edit{Manager: r.Scaler().Manager, Time: in.Now}
		seen = append(seen, model.Rewrite{Edit: edit, From: previous.Wanted, To: r.Wanted})
	}
	return seen[max(0, len(seen)-mostRewrites):]
}

// A spell is a run of changes to one field.
type spell struct {
	changes     int
	since, last time.Time
}

func (s spell) interval() time.Duration {
	return s.last.Sub(s.since) / time.Duration(max(1, s.changes-1))
}

// goesOn reports whether a spell is at least as fast as it must be, and its next change is not overdue.
func (f *facts) goesOn(s spell, slowest time.Duration) bool {
	const shortestLull = 20 * time.Second
	return s.interval() <= slowest && f.age(s.last) <= max(shortestLull, s.interval()*5/2)
}

// takingTurns finds the latest rewrites of one field in which each came from another writer than the one before.
func (f *facts) takingTurns(ofTemplate bool) (turns []model.Rewrite, s spell) {
	turns = filter(f.rewrites, func(w model.Rewrite) bool { return w.OfTemplate == ofTemplate })
	if len(turns) == 0 {
		return nil, spell{}
	}
	start := len(turns) - 1
	for start > 0 && turns[start].Manager != turns[start-1].Manager {
		start--
	}
	turns = turns[start:]
	return turns, spell{changes: len(turns), since: turns[0].Time, last: turns[len(turns)-1].Time}
}

// writers names those who were seen to write a field during a spell, and those whose time in managedFields
// falls in its last rounds. A writer that owns no field any more has left no trace there.
func (f *facts) writers(s spell, ofTemplate bool) (managers []string) {
	if !ofTemplate {
		managers = append(managers, f.Scaler().Manager)
	} else if author := f.Author(); author.Time.After(s.since) {
		managers = append(managers, author.Manager)
	}
	for _, w := range f.rewrites {
		if w.OfTemplate == ofTemplate && !w.Time.Before(s.since) {
			managers = append(managers, w.Manager)
		}
	}
	recently := model.Latest(s.since.Add(s.interval()), s.last.Add(-3*s.interval()-time.Second))
	isRival := func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Time != nil && entry.Time.After(recently) && model.OwnsTemplate(entry)
	}
	for _, entry := range filter(f.Object.GetManagedFields(), isRival) {
		managers = append(managers, entry.Manager)
	}
	slices.Sort(managers)
	return filter(slices.Compact(managers), func(manager string) bool { return manager != "" })
}
