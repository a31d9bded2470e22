package history

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rolltop/rolltop/model"
)

// order returns a workload's turns, oldest first. A revision that is brought back gets the next number, so numbers
// give the order once the former ones are known.
func order(v *model.Verdict) []*Turn {
	revisions := slices.DeleteFunc(slices.Clone(v.Revisions()), func(r *model.Revision) bool { return r.Object == nil })
	slices.Reverse(revisions)
	var turns []*Turn
	for _, revision := range revisions {
		for _, number := range append(formerNumbers(v, revision), revision.Number) {
			turns = append(turns, turnOf(revision, number))
		}
	}
	slices.SortStableFunc(turns, func(a, b *Turn) int { return cmp.Compare(a.Number, b.Number) })
	if recordsFormerNumbers := v.RevisionsOwnPods; !recordsFormerNumbers && !v.EditedInPlace {
		turns = withFirstTurns(withDeducedTurns(turns))
	}
	if awaitsController := len(turns) == 0 || turns[len(turns)-1].Revision != v.New; awaitsController {
		turns = append(turns, pendingTurn(v))
	}
	link(turns)
	return turns
}

func turnOf(revision *model.Revision, number int64) *Turn {
	return &Turn{Number: number, Revision: revision, Template: revision.Template}
}

// pendingTurn is for a template that has no number yet, as when the workload is paused, or whose revision is unseen.
func pendingTurn(v *model.Verdict) *Turn {
	turn := &Turn{Template: v.Template}
	if v.New != nil && v.New.Object != nil {
		turn.Revision = v.New
	}
	return turn
}

func link(turns []*Turn) {
	first := map[*model.Revision]*Turn{}
	for i, turn := range turns {
		if i > 0 {
			turn.Previous = turns[i-1]
		}
		turn.First = first[turn.Revision]
		if turn.First == nil {
			first[turn.Revision] = turn
		}
	}
}

// formerNumbers has those on the revision's own record, and those that rolltop saw it have or gave it.
func formerNumbers(v *model.Verdict, revision *model.Revision) (numbers []int64) {
	for word := range strings.SplitSeq(revision.Formerly, ",") {
		number, _ := strconv.ParseInt(word, 10, 64) // what is no number is left out below
		numbers = append(numbers, number)
	}
	if !v.RevisionsOwnPods {
		for _, write := range v.Witnessed.Writes {
			if write.Revision == revision.Name {
				numbers = append(numbers, write.Number)
			}
		}
		for _, note := range notes(v) {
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

// withDeducedTurns fills gaps in the numbers of ControllerRevisions, where only one of them can have had the number.
// Pruning takes the lowest numbers first, so one that is missing above those was given up by a revision that came back.
func withDeducedTurns(turns []*Turn) []*Turn {
	lowestKept := slices.IndexFunc(turns, func(t *Turn) bool { return t.Number == t.Revision.Number })
	for i, deduced := len(turns)-1, 0; i > lowestKept && deduced < mostDeduced; {
		before, after := turns[i-1], turns[i]
		number := after.Number - 1
		var candidates []*model.Revision
		for _, later := range turns[i:] {
			revision := later.Revision
			isNeighbour := revision == after.Revision || number-1 == before.Number && revision == before.Revision
			if !isNeighbour && wasRenumbered(revision) && !slices.Contains(candidates, revision) {
				candidates = append(candidates, revision)
			}
		}
		if number > before.Number && len(candidates) == 1 {
			turns = slices.Insert(turns, i, turnOf(candidates[0], number))
			deduced++
		} else {
			i--
		}
	}
	return turns
}

func wasRenumbered(revision *model.Revision) bool {
	return model.LastEdit(revision.Object).Time.After(revision.Created())
}

// withFirstTurns adds the turn in which a revision was made, where its known turns all come after a younger one's.
func withFirstTurns(turns []*Turn) []*Turn {
	for i := 0; i < len(turns); i++ {
		revision := turns[i].Revision
		isItsFirst := !slices.ContainsFunc(turns[:i], func(t *Turn) bool { return t.Revision == revision })
		younger := slices.IndexFunc(turns[:i], func(t *Turn) bool {
			return t.Revision.Created().After(revision.Created())
		})
		if !isItsFirst || younger < 0 {
			continue
		}
		for younger > 0 && turns[younger-1].Number > 0 && turns[younger].Number == turns[younger-1].Number+1 {
			younger-- // no number is free here
		}
		turns = slices.Insert(turns, younger, turnOf(revision, onlyNumberBefore(turns, younger)))
		i++
	}
	return turns
}

// onlyNumberBefore returns the number that is free just before a turn, or zero unless no other is free before it.
func onlyNumberBefore(turns []*Turn, i int) int64 {
	for before := range i {
		if turns[before].Number != int64(before)+1 {
			return 0
		}
	}
	if turns[i].Number == int64(i)+2 {
		return int64(i) + 1
	}
	return 0
}
