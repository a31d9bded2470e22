package widget

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// BarOrder is the order of pods' states in a bar, from the left.
var BarOrder = [model.PodStates]model.PodState{
	model.PodAvailable, model.PodReady, model.PodStarting, model.PodPending, model.PodFailing, model.PodTerminating,
}

type podCounts [model.PodStates]int

// IsReadyAndFailing reports whether a pod is ready, and is one of those that a failing verdict blames, or of an old
// revision that was seen to fail its requests.
func IsReadyAndFailing(v *model.Verdict, pod *model.Pod) bool {
	blames := func(c model.Cause) bool { return !c.Waits && slices.Contains(c.Pods, pod.Name) }
	isOfBroken := func(old *model.Revision) bool { return v.Comparison.ShownBroken(old) && slices.Contains(old.Pods, pod) }
	return model.Serving(pod) && v.PodState(pod) != model.PodFailing &&
		(v.State.Failing() && slices.ContainsFunc(v.Causes, blames) || v.Comparison != nil && slices.ContainsFunc(v.Old, isOfBroken))
}

func countPods(v *model.Verdict, revisions ...*model.Revision) (counts podCounts, total int) {
	for _, revision := range revisions {
		if revision == nil {
			continue
		}
		for _, pod := range revision.Pods {
			if pod.Active() || pod.Terminating() {
				state := v.PodState(pod)
				if IsReadyAndFailing(v, pod) {
					state = model.PodFailing
				}
				counts[state]++
				total++
			}
		}
	}
	return counts, total
}

// Bars draws the old and the new pods to one scale. A side that does not exist is blank.
func Bars(v *model.Verdict, width int, marks *themes.BarMarks) (old, current line.Line) {
	if !v.PodsSeen() {
		return old, current
	}
	oldCounts, oldTotal := countPods(v, v.Old...)
	newCounts, newTotal := countPods(v, v.New)
	scale := max(int(v.Wanted), oldTotal, newTotal, 1)
	if oldTotal > 0 {
		old = bar(oldCounts, scale, width, marks)
	}
	return old, bar(newCounts, scale, width, marks)
}

// bar gives every state that has a pod at least one cell, so that one failure among a thousand still shows.
func bar(counts podCounts, scale, width int, marks *themes.BarMarks) line.Line {
	cells, used := make([]int, len(BarOrder)), 0
	for i, state := range BarOrder {
		if counts[state] > 0 {
			cells[i] = max(1, (counts[state]*width+scale/2)/scale)
			used += cells[i]
		}
	}
	for ; used > width; used-- {
		cells[slices.Index(cells, slices.Max(cells))]--
	}
	var stretches [len(BarOrder) + 1]line.Line
	for i, state := range BarOrder {
		stretches[i] = line.Repeat(marks[state].Tone, marks[state].Glyph, cells[i])
	}
	stretches[len(BarOrder)] = line.Repeat(themes.Border, "·", width-used)
	return line.Line{}.Then(stretches[:]...)
}
