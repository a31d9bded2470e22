package store

import (
	"maps"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/store/watches"
)

// Answer implements model.Answers.
func (s *Store) Answer(query model.Query) model.Answer {
	answer := s.answers[query]
	if answer.Status == model.Pending && s.replay {
		answer.Status = model.NotRecorded
	}
	return answer
}

// keptLogs bounds the log tails that stay after nothing asks for them, as evidence.
const keptLogs = 40

// Keeps reports whether an answer stays when it is no longer wanted.
func Keeps(query model.Query) bool {
	return query.Source == model.ExitLog || query.Source == model.RecentLog
}

func (s *Store) setAnswer(query model.Query, answer *model.Answer) {
	old := s.answers[query]
	switch {
	case answer == nil:
		delete(s.answers, query)
	case query.Source.IsSample():
		s.answers[query] = s.samples.Add(query, *answer)
		s.index.Mark(query.Side.Rollout)
	default:
		s.answers[query] = merge(query, old, *answer)
	}
	if (query.Source.IsSample() || query.Source == model.ProxyConfig) && answer != nil && old.Status == model.Pending {
		s.samples.NoteFirstAnswer()
		s.markReading() // it may be a caller's
	}
	if Keeps(query) {
		s.logs = append(slices.DeleteFunc(s.logs, func(kept model.Query) bool { return kept == query }), query)
		if len(s.logs) > keptLogs {
			s.dropOldestLog()
		}
	}

	switch query.Source {
	case model.IndexWatch:
		switch {
		case old.Status == s.answers[query].Status || slices.Contains(kinds.Workloads(), query.Kind):
		case query.Kind == model.EventKind || slices.Contains(watches.NeighbourKinds, query.Kind):
			s.markUnlessReading(s.index.Objects())
		default:
			s.mark(s.index.Objects())
		}
		s.mark(maps.Keys(s.deferred))
		s.Tick()
	case model.ObjectWatch, model.Occupants, model.ExitLog, model.RecentLog:
		s.Tick()
	default: // only panes read the others
	}
}

func (s *Store) dropOldestLog() {
	wanted := s.Wants()
	i := slices.IndexFunc(s.logs, func(query model.Query) bool {
		_, inUse := wanted[query]
		return !inUse && !s.isEvidence(query.UID)
	})
	if i >= 0 {
		delete(s.answers, s.logs[i])
		s.logs = slices.Delete(s.logs, i, i+1)
	}
}

func merge(query model.Query, old, answer model.Answer) model.Answer {
	if answer.Continues {
		answer.Lines = joinLog(old.Lines, answer.Lines)
	}
	if query.Source == model.SideLog {
		answer.SideLines = mergeSideLines(old.SideLines, answer.SideLines)
		answer.Skipped = old.Skipped || answer.Skipped
		return answer
	}
	unreadable := answer.Status == model.Absent || answer.Status == model.Failed
	if unreadable && old.Status == model.Present && standsIn(query, old, answer) {
		old.Version, old.Error = answer.Version, answer.Error
		return old
	}
	return answer
}

func joinLog(old, more []mask.Line) []mask.Line {
	lines := slices.Concat(old, more)
	return lines[max(0, len(lines)-model.MaxLogLines):]
}

// standsIn reports whether an earlier answer is better than none. Of a pod that is gone, it is all that there will
// ever be. But the log of one run says nothing of how the next one ended.
func standsIn(query model.Query, old, answer model.Answer) bool {
	if query.Source == model.ExitLog {
		return old.Version == answer.Version
	}
	return query.Source.IsLog() || query.Source == model.Manifest
}
