package wording

import (
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// StateMark is green only for what was verified, and yellow for what is suspect.
func StateMark(state model.State, health model.Health) themes.Mark {
	mark := themes.States[state]
	switch {
	case health == model.Suspect:
		mark.Tone = themes.Warning
	case health == model.Unchecked && state == model.Complete:
		mark.Tone = themes.Plain
	}
	return mark
}

// healthWord follows a headline. It is empty where the state says as much.
func healthWord(state model.State, health model.Health) line.Line {
	if health != model.Suspect && state != model.Complete || health == "" {
		return line.Line{}
	}
	return line.New(themes.Muted, " · ").Add(StateMark(state, health).Tone, string(health))
}

var aspectNames = map[model.Aspect]string{model.ServicesAspect: "Services", model.JobsAspect: "Jobs", model.HelmAspect: "Helm's state"}

func groundsWith(grounds []model.Ground, degrees ...model.Health) string {
	var told []string
	for _, ground := range grounds {
		if !slices.Contains(degrees, ground.Health) {
			continue
		}
		name, isRenamed := aspectNames[ground.Aspect]
		if !isRenamed {
			name = string(ground.Aspect)
		}
		if ground.Detail != "" {
			name += " (" + ground.Detail + ")"
		}
		told = append(told, name)
	}
	return strings.Join(told, ", ")
}

// Suspicion says in a few words why a verdict or a release is suspect, or is empty.
func Suspicion(grounds []model.Ground) string { return groundsWith(grounds, model.Suspect) }

// GroundRows say what is in doubt, and what was and was not checked.
func GroundRows(grounds []model.Ground) (rows []Row) {
	if doubts := Suspicion(grounds); doubts != "" {
		rows = append(rows, Row{Line: Labelled("SUSPECT").Add(themes.Warning, doubts)})
	}
	checked := groundsWith(grounds, model.Verified, model.Failing)
	if unchecked := groundsWith(grounds, model.Unchecked); unchecked != "" {
		checked = text.Join(". ", checked, "Not checked: "+unchecked)
	}
	if checked != "" {
		rows = append(rows, Row{Line: Labelled("CHECKED").Add(themes.Muted, checked+"."), Minor: true})
	}
	return rows
}
