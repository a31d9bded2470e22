package ui

import (
	"cmp"
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

type helpPane struct{}

func (helpPane) needs(frame) []model.Need { return nil }

func (helpPane) hints(frame) []hint { return nil }

func (helpPane) do(keymap.Name, frame) bool { return false }

var (
	glossary = [][2]string{
		{"wanted", "pods that the spec asks for"}, {"reported", "pods that the controller's status counts"}, {"seen", "pods that exist"},
		{"HOLD", "why old pods stay and no more new ones come"}, {"deadline", "when Kubernetes marks it as failed; it rolls nothing back"},
	}
	arrows      = map[string]string{"up": "↑", "down": "↓"}
	podLegend   = [model.PodStates]string{"failing", "pending, with no node", "starting", "ready, not yet available", "terminating", "available"}
	stateLegend = map[model.State]string{
		model.Stuck: "will not finish by itself", model.Degraded: "rolled out, failing now", model.Unknown: "cannot be seen",
		model.Progressing: "moving, or waiting", model.Held: "waiting on purpose", model.Complete: "rolled out and available",
	}
)

func (helpPane) show(f frame, _ podspec.Secrecy) (line.Line, []line.Line) {
	group := func(group keymap.Group) []line.Line {
		lines := []line.Line{line.New(themes.Strong, string(group))}
		for _, b := range f.keys {
			if b.Group == group {
				keys := line.New(themes.Accent, b.Keys()[0])
				if len(b.Keys()) > 1 && len(b.Keys()[0]) == 1 {
					keys = keys.Add(themes.Accent, " "+cmp.Or(arrows[b.Keys()[1]], b.Keys()[1]))
				}
				lines = append(lines, keys.Fit(max(7, keys.Width()+1)).Add(themes.Plain, b.Help().Desc))
			}
		}
		return append(lines, line.Line{})
	}
	states, pods := []line.Line{line.New(themes.Strong, "Rollouts")}, []line.Line{line.New(themes.Strong, "Pods, and their share of a bar")}
	for _, state := range model.States {
		states = append(states, line.Mark(themes.States[state]).Add(themes.Plain, " "+string(state)).Fit(14).Add(themes.Muted, stateLegend[state]))
	}
	for _, state := range barOrder {
		pods = append(pods, line.Mark(themes.Pods[state]).Then(line.Space(1), line.Mark(themes.Bars[state])).Add(themes.Plain, "  "+podLegend[state]))
	}
	left, right := append(group(keymap.Look), group(keymap.Act)...), group(keymap.Move)
	if f.Playback != nil {
		right = append(right, group(keymap.Replay)...)
	}
	words := []line.Line{{}, line.New(themes.Strong, "Words")}
	for _, entry := range glossary {
		words = append(words, line.Plain("%-9s", entry[0]).Hang().Add(themes.Muted, entry[1]))
	}
	return line.New(themes.Strong, "Help"), slices.Concat(beside(left, right, f.width-2), beside(pods, states, f.width-2), words)
}

// beside puts two columns side by side if they fit.
func beside(left, right []line.Line, width int) []line.Line {
	const column = 38
	if width < 2*column {
		return append(left, right...)
	}
	height := max(len(left), len(right))
	rows, right := fill(left, column, height), fill(right, width-column, height)
	for i := range rows {
		rows[i] = rows[i].Fit(column).Then(right[i])
	}
	return rows
}
