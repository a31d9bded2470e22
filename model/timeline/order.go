package timeline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rolltop/rolltop/model"
)

// order returns a workload's changes of template, oldest first. A revision that is brought back gets the next number, so numbers
// give the order once the former ones are known.
func order(r *model.Rollout) []*Change {
	revisions := slices.DeleteFunc(slices.Clone(r.Revisions()), func(v *model.Revision) bool { return v.Object == nil })
	slices.Reverse(revisions)
	var changes []*Change
	for _, revision := range revisions {
		for _, number := range append(formerNumbers(r, revision), revision.Number) {
			changes = append(changes, changeTo(revision, number))
		}
	}
	slices.SortStableFunc(changes, func(a, b *Change) int { return cmp.Compare(a.Number, b.Number) })
	if recordsFormerNumbers := r.RevisionsOwnPods; !recordsFormerNumbers && !r.EditedInPlace {
		changes = withFirstRollouts(withDeducedNumbers(changes))
	}
	if awaitsController := len(changes) == 0 || changes[len(changes)-1].Revision != r.New; awaitsController {
		changes = append(changes, pendingChange(r))
	}
	link(changes)
	return changes
}

func changeTo(revision *model.Revision, number int64) *Change {
	return &Change{Number: number, Revision: revision, Template: revision.Template}
}

// pendingChange is for a template that has no number yet, as when the workload is paused, or whose revision is unseen.
func pendingChange(r *model.Rollout) *Change {
	change := &Change{Template: r.Template}
	if r.New != nil && r.New.Object != nil {
		change.Revision = r.New
	}
	return change
}

func link(changes []*Change) {
	first := map[*model.Revision]*Change{}
	for i, change := range changes {
		if i > 0 {
			change.Previous, change.differences = changes[i-1], sync.OnceValue(change.compareWithPrevious)
		}
		change.Repeats = first[change.Revision]
		if change.Repeats == nil {
			first[change.Revision] = change
		}
	}
}

// formerNumbers has those on the revision's own record, and those that rolltop saw it have or gave it.
func formerNumbers(r *model.Rollout, revision *model.Revision) (numbers []int64) {
	for word := range strings.SplitSeq(revision.Formerly, ",") {
		number, _ := strconv.ParseInt(word, 10, 64) // what is no number is left out below
		numbers = append(numbers, number)
	}
	if !r.RevisionsOwnPods {
		for _, write := range r.Writes {
			if write.Revision == revision.Name {
				numbers = append(numbers, write.Number)
			}
		}
		for _, note := range notes(r) {
			if note.To == revision.Name {
				numbers = append(numbers, note.Becomes)
			}
		}
	}
	slices.Sort(numbers)
	return slices.DeleteFunc(slices.Compact(numbers), func(n int64) bool { return n <= 0 || n >= revision.Number })
}

// mostDeduced bounds the work for a gap. A longer one is left as it is.
const mostDeduced = 20

// withDeducedNumbers fills gaps in the numbers of ControllerRevisions, where only one of them can have had the number.
// Pruning takes the lowest numbers first, so one that is missing above those was given up by a revision that came back.
func withDeducedNumbers(changes []*Change) []*Change {
	lowestKept := slices.IndexFunc(changes, func(c *Change) bool { return c.Number == c.Revision.Number })
	for i, deduced := len(changes)-1, 0; i > lowestKept && deduced < mostDeduced; {
		before, after := changes[i-1], changes[i]
		number := after.Number - 1
		var candidates []*model.Revision
		for _, later := range changes[i:] {
			revision := later.Revision
			isNeighbour := revision == after.Revision || number-1 == before.Number && revision == before.Revision
			if !isNeighbour && revision.WasRenumbered() && !slices.Contains(candidates, revision) {
				candidates = append(candidates, revision)
			}
		}
		if number > before.Number && len(candidates) == 1 {
			changes = slices.Insert(changes, i, changeTo(candidates[0], number))
			deduced++
		} else {
			i--
		}
	}
	return changes
}

// withFirstRollouts adds the change that first made a revision, where its known changes all come after a younger one's.
func withFirstRollouts(changes []*Change) []*Change {
	for i := 0; i < len(changes); i++ {
		revision := changes[i].Revision
		isItsFirst := !slices.ContainsFunc(changes[:i], func(c *Change) bool { return c.Revision == revision })
		younger := slices.IndexFunc(changes[:i], func(c *Change) bool {
			// Times are in whole seconds, so the numbers must settle a tie.
			order := c.Revision.Created().Compare(revision.Created())
			return order > 0 || order == 0 && mustPrecede(changes[:i+1], c)
		})
		if !isItsFirst || younger < 0 {
			continue
		}
		for younger > 0 && changes[younger-1].Number > 0 && changes[younger].Number == changes[younger-1].Number+1 {
			younger-- // no number is free here
		}
		changes = slices.Insert(changes, younger, changeTo(revision, onlyNumberBefore(changes, younger)))
		i++
	}
	return changes
}

// mustPrecede reports whether the last change brought a revision back, and numbers are free for its first rollout only before c.
func mustPrecede(changes []*Change, c *Change) bool {
	last, at := changes[len(changes)-1], slices.Index(changes, c)
	isBack := last.Number == last.Revision.Number && last.Revision.WasRenumbered()
	return isBack && c.Number > int64(at)+1 && last.Number-c.Number == int64(len(changes)-1-at)
}

// onlyNumberBefore returns the number that is free just before a change, or zero unless no other is free before it.
func onlyNumberBefore(changes []*Change, i int) int64 {
	for before := range i {
		if changes[before].Number != int64(before)+1 {
			return 0
		}
	}
	if changes[i].Number == int64(i)+2 {
		return int64(i) + 1
	}
	return 0
}
