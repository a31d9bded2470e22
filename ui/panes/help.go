package panes

import (
	"cmp"
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

var (
	glossary = []struct{ word, meaning string }{
		{"wanted", "pods that the spec asks for"},
		{"reported", "pods that the controller's status counts"},
		{"seen", "pods that exist"},
		{"HOLD", "why old pods stay and no more new ones come"},
		{"deadline", "when Kubernetes marks it as failed; it rolls nothing back"},
	}
	arrows    = map[string]string{"up": "↑", "down": "↓"}
	podLegend = [model.PodStates]string{
		model.PodFailing:     "failing",
		model.PodPending:     "pending, with no node",
		model.PodStarting:    "starting",
		model.PodReady:       "ready, not yet available",
		model.PodTerminating: "terminating",
		model.PodAvailable:   "available",
	}
	stateLegend = map[model.State]string{
		model.Stuck:       "will not finish by itself",
		model.Degraded:    "rolled out, failing now",
		model.Unknown:     "cannot be seen",
		model.Progressing: "moving, or waiting",
		model.Held:        "waiting on purpose",
		model.Complete:    "rolled out and available",
	}
)

// A helpPane is the only pane that can be open with no rollout.
type helpPane struct{ defaults }

func (*helpPane) content(f screen.Frame, _ podspec.Secrecy) content {
	const letterKeys, namedKeys = 5, 7 // the widths that they need
	left := append(keyHelp(f.Keys, keymap.Look, letterKeys), keyHelp(f.Keys, keymap.Act, letterKeys)...)
	right := keyHelp(f.Keys, keymap.Move, namedKeys)
	if f.Playback != nil {
		right = append(right, keyHelp(f.Keys, keymap.Replay, namedKeys)...)
	}
	words := []line.Line{{}, line.New(themes.Strong, "Words")}
	for _, entry := range glossary {
		words = append(words, line.Plain("%-9s", entry.word).Hang().Add(themes.Muted, entry.meaning))
	}
	return content{
		title: line.New(themes.Strong, "Help"),
		body:  slices.Concat(beside(left, right, f.Width-2), beside(podHelp(), stateHelp(), f.Width-2), words),
	}
}

func keyHelp(bindings keymap.Map, group keymap.Group, keyWidth int) []line.Line {
	lines := []line.Line{line.New(themes.Strong, string(group))}
	for _, b := range bindings {
		if b.Group != group || len(b.Keys) == 0 {
			continue
		}
		keys := line.New(themes.Accent, b.Keys[0])
		if len(b.Keys) > 1 && len(b.Keys[0]) == 1 {
			keys = keys.Add(themes.Accent, " "+cmp.Or(arrows[b.Keys[1]], b.Keys[1]))
		}
		lines = append(lines, keys.Fit(max(keyWidth, keys.Width()+1)).Add(themes.Plain, b.Help))
	}
	return append(lines, line.Line{})
}

func stateHelp() []line.Line {
	lines := []line.Line{line.New(themes.Strong, "Rollouts")}
	for _, state := range model.States {
		name := line.Mark(themes.States[state]).Add(themes.Plain, " "+string(state))
		lines = append(lines, name.Fit(14).Add(themes.Muted, stateLegend[state]))
	}
	return lines
}

func podHelp() []line.Line {
	lines := []line.Line{line.New(themes.Strong, "Pods, and their share of a bar")}
	for _, state := range widget.BarOrder {
		marks := line.Mark(themes.Pods[state]).Then(line.Space(1), line.Mark(themes.Bars[state]))
		if inList := themes.QuietBars[state]; inList != themes.Bars[state] {
			marks = marks.Then(line.Mark(inList))
		}
		lines = append(lines, marks.Fit(5).Add(themes.Plain, podLegend[state]))
	}
	return lines
}

// beside puts two columns side by side if they fit.
func beside(left, right []line.Line, width int) []line.Line {
	const column = 38
	if width < 2*column {
		return append(left, right...)
	}
	height := max(len(left), len(right))
	rows, right := widget.Fill(left, column, height), widget.Fill(right, width-column, height)
	for i := range rows {
		rows[i] = rows[i].Fit(column-1).Then(line.Space(1), right[i])
	}
	return rows
}
