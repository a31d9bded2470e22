package timeline

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
)

// A Streak is several changes of one field in a row.
type Streak struct {
	Changes     int
	Since, Last time.Time
}

// StreakOf returns the streak that some writes make, which are oldest first.
func StreakOf(writes []model.Write) Streak {
	if len(writes) == 0 {
		return Streak{}
	}
	return Streak{Changes: len(writes), Since: writes[0].Time, Last: writes[len(writes)-1].Time}
}

// Interval is the mean time between its changes.
func (s Streak) Interval() time.Duration {
	return s.Last.Sub(s.Since) / time.Duration(max(1, s.Changes-1))
}

// GoesOn reports whether its changes are on average no further apart than slowest, and the next is not overdue.
func (s Streak) GoesOn(slowest time.Duration, now time.Time) bool {
	const shortestLull = 20 * time.Second
	return s.Interval() <= slowest && now.Sub(s.Last) <= max(shortestLull, s.Interval()*5/2)
}

// RecentWrites returns the latest writes of a field that rolltop saw happen, oldest first.
func RecentWrites(r *model.Rollout, field model.Field, now time.Time) []model.Write {
	const most, oldest = 24, time.Hour
	writes := slices.DeleteFunc(writesOf(r.Writes, field), func(w model.Write) bool {
		return !w.Watched || now.Sub(w.Time) >= oldest
	})
	return writes[max(0, len(writes)-most):]
}

// Alternating returns the last of some writes, as far back as each came from another writer than the one before.
func Alternating(writes []model.Write) []model.Write {
	start := max(0, len(writes)-1)
	for start > 0 && writes[start].Manager != writes[start-1].Manager {
		start--
	}
	return writes[start:]
}

// Writers names those who were seen to write a field during a streak, and those whose time in managedFields falls in
// its last rounds. A writer that owns no field any more has left no trace there.
func Writers(r *model.Rollout, field model.Field, s Streak) (managers []string) {
	if field == model.ReplicasField {
		managers = append(managers, replicasWritten(r).Manager)
	} else if last := r.TemplateWritten(); last.Time.After(s.Since) {
		managers = append(managers, last.Manager)
	}
	for _, write := range writesOf(r.Writes, field) {
		if write.Watched && !write.Time.Before(s.Since) {
			managers = append(managers, write.Manager)
		}
	}
	lastRounds := model.Latest(s.Since.Add(s.Interval()), s.Last.Add(-3*s.Interval()-time.Second))
	for _, write := range r.TemplateWriters() {
		if write.Time.After(lastRounds) {
			managers = append(managers, write.Manager)
		}
	}
	slices.Sort(managers)
	return slices.DeleteFunc(slices.Compact(managers), func(manager string) bool { return manager == "" })
}

// StreakOfRevisions counts the changes of template among the first n of a rollout's numbered revisions, which are
// newest first. Each change takes the next number, also when it goes back to an earlier revision, and none but the
// first can have come before two of them existed. n is at least 2.
func StreakOfRevisions(r *model.Rollout, revisions []*model.Revision, n int) Streak {
	latest := slices.SortedFunc(slices.Values(revisions[:n]), func(a, b *model.Revision) int {
		return a.Created().Compare(b.Created())
	})
	lowest := revisions[n-1].Number
	switch {
	case n < len(revisions):
		lowest = revisions[n].Number + 1
	case latest[0].Created().Sub(r.Object.GetCreationTimestamp().Time) < OneCommand:
		lowest = 1 // the first revision of all is still there
	default:
		for _, revision := range latest {
			lowest = min(lowest, firstNumber(revision))
		}
	}
	return Streak{Changes: int(revisions[0].Number - lowest), Since: latest[1].Created(), Last: lastRevised(r, revisions)}
}

// lastRevised is when the template last changed. If the write has left no record, as when it only puts a list in
// another order, the controller's work on the revisions tells.
func lastRevised(r *model.Rollout, revisions []*model.Revision) time.Time {
	written := r.TemplateWritten().Time
	isLater := func(revision *model.Revision) bool { return revision.Created().Sub(written) > ControllerDelay }
	switch {
	case !slices.ContainsFunc(revisions, isLater):
		return r.Began()
	case r.RevisionsOwnPods: // the newest is written at every scaling too
		return model.Latest(r.Began(), model.LastEdit(revisions[1].Object).Time)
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
