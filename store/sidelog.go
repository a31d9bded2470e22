package store

import (
	"slices"

	"github.com/rolltop/rolltop/model"
)

// keptFailures is how many of the lines of a side's log may be failures from before the other lines.
const keptFailures = model.MaxLogLines / 4

// SideLogs returns a query for each container of a side that has a log, those of troubled pods first.
func (s *Store) SideLogs(side model.Side) (queries []model.Query) {
	v := s.verdicts[side.Rollout]
	if v == nil {
		return nil
	}
	for _, revision := range v.Revisions() {
		if revision.Name != side.Revision {
			continue
		}
		for _, pod := range v.SortedPods(revision) {
			for _, c := range pod.Containers {
				hasRun := c.State.Running != nil || c.LatestExit() != nil
				if hasRun && !c.Done() {
					queries = append(queries, model.NeedLog(model.SideLog, v.Namespace, pod, &c).Query)
				}
			}
		}
	}
	return queries
}

// mergeSideLines keeps failures for longer than the rest, or a busy log would leave none to show.
func mergeSideLines(old, added []model.SideLine) []model.SideLine {
	lines := slices.Concat(old, added)
	slices.SortStableFunc(lines, func(a, b model.SideLine) int { return a.Time.Compare(b.Time) })
	if len(lines) <= model.MaxLogLines {
		return lines
	}
	cut := len(lines) - model.MaxLogLines + keptFailures
	failures := slices.DeleteFunc(lines[:cut], func(line model.SideLine) bool { return !line.Failure })
	return slices.Concat(failures[max(0, len(failures)-keptFailures):], lines[cut:])
}
