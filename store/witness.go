package store

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules"
	changes "github.com/rolltop/rolltop/model/history"
)

// retellAfter is how often a replay works out in full the verdict of a failing rollout that nobody is looking at.
const retellAfter = time.Second

// witness gives a new verdict what has been seen of its rollout, itself included.
func (s *Store) witness(v *model.Verdict, now time.Time) {
	previous := s.verdicts[v.UID()]
	v.Witnessed = s.witnessed[v.UID()]
	told := v
	if s.wantsRetelling(v, now) {
		told = rules.Verdict(diagnose.Input{
			Rollout: v.Rollout, Now: now, Answers: s, Previous: previous, Detailed: true, Named: s.isNamed(v.Rollout),
			Comparison: v.Comparison,
		})
		told.Witnessed, s.retold[v.UID()] = v.Witnessed, true
	}
	v.Witnessed = changes.Witness(previous, told, now)
	if v.Witnessed.Spell != nil || len(v.Witnessed.Writes) > 0 {
		s.witnessed[v.UID()] = v.Witnessed
	}
}

// wantsRetelling is true where a recording may hold a log that only a detailed verdict quotes. A report that is made
// at the recording's end could not go back for it.
func (s *Store) wantsRetelling(v *model.Verdict, now time.Time) bool {
	if !s.replay || v.Detailed || v.Provisional || !v.State.Failing() {
		return false
	}
	toldOfLate := slices.ContainsFunc(v.Witnessed.Faults, func(f model.Fault) bool {
		return now.Sub(f.Seen) < retellAfter && f.Causes[0].ID == v.Causes[0].ID
	})
	answeredSince := !s.retold[v.UID()]
	return !toldOfLate || answeredSince
}
