package diagnose

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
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
	seen := lists.Filter(previous.Rewrites, func(w model.Rewrite) bool { return in.Now.Sub(w.Time) < rewriteMemory })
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

// A Spell is a run of changes to one field.
type Spell struct {
	Changes     int
	Since, Last time.Time
}

func (s Spell) Interval() time.Duration {
	return s.Last.Sub(s.Since) / time.Duration(max(1, s.Changes-1))
}

// GoesOn reports whether a spell is at least as fast as it must be, and its next change is not overdue.
func (pass *Pass) GoesOn(s Spell, slowest time.Duration) bool {
	const shortestLull = 20 * time.Second
	return s.Interval() <= slowest && pass.Age(s.Last) <= max(shortestLull, s.Interval()*5/2)
}

// TakingTurns finds the latest rewrites of one field in which each came from another writer than the one before.
func (pass *Pass) TakingTurns(ofTemplate bool) (turns []model.Rewrite, s Spell) {
	turns = lists.Filter(pass.Rewrites, func(w model.Rewrite) bool { return w.OfTemplate == ofTemplate })
	if len(turns) == 0 {
		return nil, Spell{}
	}
	start := len(turns) - 1
	for start > 0 && turns[start].Manager != turns[start-1].Manager {
		start--
	}
	turns = turns[start:]
	return turns, Spell{Changes: len(turns), Since: turns[0].Time, Last: turns[len(turns)-1].Time}
}

// Writers names those who were seen to write a field during a spell, and those whose time in managedFields
// falls in its last rounds. A writer that owns no field any more has left no trace there.
func (pass *Pass) Writers(s Spell, ofTemplate bool) (managers []string) {
	if !ofTemplate {
		managers = append(managers, pass.Scaler().Manager)
	} else if author := pass.Author(); author.Time.After(s.Since) {
		managers = append(managers, author.Manager)
	}
	for _, w := range pass.Rewrites {
		if w.OfTemplate == ofTemplate && !w.Time.Before(s.Since) {
			managers = append(managers, w.Manager)
		}
	}
	recently := model.Latest(s.Since.Add(s.Interval()), s.Last.Add(-3*s.Interval()-time.Second))
	isRival := func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Time != nil && entry.Time.After(recently) && model.OwnsTemplate(entry)
	}
	for _, entry := range lists.Filter(pass.Object.GetManagedFields(), isRival) {
		managers = append(managers, entry.Manager)
	}
	slices.Sort(managers)
	return lists.Filter(slices.Compact(managers), func(manager string) bool { return manager != "" })
}
