package panes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/dialog"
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
	left := append(keyHelp(f, keymap.Look, letterKeys), keyHelp(f, keymap.Act, letterKeys)...)
	right := keyHelp(f, keymap.Move, namedKeys)
	if f.Playback != nil {
		right = append(right, keyHelp(f, keymap.Replay, namedKeys)...)
	}
	words := []line.Line{{}, line.New(themes.Strong, "Words")}
	for _, entry := range glossary {
		words = append(words, line.Plain("%-9s", entry.word).Hang().Add(themes.Muted, entry.meaning))
	}
	return content{
		title: line.New(themes.Strong, "Help"),
		body:  slices.Concat(beside(left, right, f.Width-2), refusals(f), beside(podHelp(f), stateHelp(), f.Width-2), words),
	}
}

// worksHere is false of the keys of other screens, and of those for things that this rollout is not.
func worksHere(f screen.Frame, b keymap.Binding) bool {
	v, place := f.Verdict, keymap.List
	if v != nil {
		place = keymap.Rollout
	}
	switch _, acts := dialog.ActionOf(b.Name); {
	case len(b.Keys) == 0 || b.Places&place == 0, acts && !f.MayAct(), b.Name == keymap.Revisions:
		return false
	case b.Name == keymap.Promote, b.Name == keymap.PromoteFully, b.Name == keymap.Abort, b.Name == keymap.Retry:
		return v != nil && v.Canary != nil
	case b.Name == keymap.LiftHold:
		return v != nil && plan.Disabled(model.LiftHold, v) == nil
	case b.Name == keymap.Dependency && v != nil:
		_, hasOne := v.Dependency()
		return hasOne
	}
	return true
}

// refusals says why each action that is listed cannot be taken now.
func refusals(f screen.Frame) (lines []line.Line) {
	for _, b := range f.Keys {
		if action, acts := dialog.ActionOf(b.Name); acts && f.Verdict != nil && worksHere(f, b) {
			if why := dialog.Refusal(action, f.Verdict); why != nil {
				lines = append(lines, line.New(themes.Accent, b.Keys[0]).Fit(5).Hang().Add(themes.Muted, why.Error()))
			}
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return slices.Concat([]line.Line{line.New(themes.Strong, "Not possible now")}, lines, []line.Line{{}})
}

// chosenBinding returns one of the things to look at or to do that a search finds, counted from 0.
func chosenBinding(f screen.Frame, search string, match int) (keymap.Binding, bool) {
	found := slices.DeleteFunc(slices.Clone(f.Keys), func(b keymap.Binding) bool {
		isCommand := b.Group == keymap.Look || b.Group == keymap.Act
		return !isCommand || !worksHere(f, b) || !strings.Contains(strings.ToLower(b.Help), strings.ToLower(search))
	})
	if search == "" || len(found) == 0 {
		return keymap.Binding{}, false
	}
	return found[max(0, min(match, len(found)-1))], true
}

func keyHelp(f screen.Frame, group keymap.Group, keyWidth int) []line.Line {
	lines := []line.Line{line.New(themes.Strong, string(group))}
	for _, b := range f.Keys {
		if b.Group != group || !worksHere(f, b) {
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

func podHelp(f screen.Frame) []line.Line {
	lines := []line.Line{line.New(themes.Strong, "Pods, and their share of a bar")}
	for _, state := range widget.BarOrder {
		marks := line.Mark(themes.Pods[state]).Then(line.Space(1), line.Mark(f.Bars(false)[state]))
		if inList := f.Bars(true)[state]; inList != f.Bars(false)[state] {
			marks = marks.Then(line.Mark(inList))
		}
		lines = append(lines, marks.Fit(5).Add(themes.Plain, podLegend[state]))
	}
	return append(lines, line.Mark(themes.ReadyAndFailing).Fit(5).Add(themes.Plain, "ready, and failing"))
}

// beside puts two columns side by side if they fit.
func beside(left, right []line.Line, width int) []line.Line {
	const column = 38
	if width < 2*column {
		return append(left, right...)
	}
	return widget.Beside(widget.Fill(left, column-1, len(left)), widget.Fill(right, width-column, len(right)), column)
}
