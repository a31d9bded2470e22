package ui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// savePatience is how long a report waits for what would only add to it, such as a log on a slow node.
const savePatience = 4 * time.Second

// A saver holds a report back until its logs have been read. A key has it saved at once, with what there is.
type saver struct {
	name     string
	verdicts []*model.Verdict
	needs    []model.Need
}

type saveOverdueMsg struct{ saver *saver }

func saveReport(f frame, name string, verdicts ...*model.Verdict) reply {
	s := &saver{name: name, verdicts: slices.Clone(verdicts)}
	if s.follow(f); !s.awaitsAnswers(f) {
		return reply{command: s.save(f)}
	}
	return reply{open: s, command: tea.Tick(savePatience, func(time.Time) tea.Msg { return saveOverdueMsg{s} })}
}

func (s *saver) follow(f frame) {
	for i, v := range s.verdicts {
		if latest := f.Find(v.Ref); latest != nil {
			s.verdicts[i] = latest
		}
	}
	s.needs = reportOn(f.Snapshot, s.verdicts...).MarkdownNeeds()
}

func (s *saver) awaitsAnswers(f frame) bool {
	isPartial := func(v *model.Verdict) bool {
		return detailsAreComing(f, v) || f.Playback == nil && (v.Provisional || v.Visibility.Events == model.Pending)
	}
	isPending := func(need model.Need) bool { return f.Answer(need.Query).Status == model.Pending }
	return slices.ContainsFunc(s.verdicts, isPartial) || slices.ContainsFunc(s.needs, isPending)
}

func (s *saver) save(f frame) tea.Cmd {
	report := reportOn(f.Snapshot, s.verdicts...)
	return func() tea.Msg { return saveAs(f, "the report", s.name, report.Markdown()) }
}

// saveAs writes a file, so it belongs in a command.
func saveAs(f frame, what, name, markdown string) notice {
	path, err := f.options.Save(name, markdown)
	if err != nil {
		return newNotice(model.Fails, err.Error())
	}
	return newNotice(model.Passed, "saved "+what+" as "+path)
}

func (s *saver) Role() role {
	its := role{place: keymap.Dialog, box: true}
	for _, v := range s.verdicts {
		its.detailed = append(its.detailed, v.Ref)
	}
	return its
}

func (s *saver) Needs(frame) []model.Need { return s.needs }

func (*saver) Hints(frame) []hint { return nil }

func (s *saver) Update(f frame, msg tea.Msg) reply {
	switch msg := msg.(type) {
	case snapshotMsg:
		if s.follow(f); s.awaitsAnswers(f) {
			return reply{}
		}
	case saveOverdueMsg:
		if msg.saver != s {
			return reply{}
		}
	case keyMsg:
		if msg.name == keymap.Quit {
			return reply{close: true, command: tea.Sequence(s.save(f), tea.Quit)}
		}
	default:
		return reply{}
	}
	return reply{close: true, command: s.save(f)}
}

func (*saver) View(f frame) picture {
	rows := []line.Line{line.Plain(" Reading the logs and config for it…")}
	title, caption := line.New(themes.Strong, "Saving a report"), line.New(themes.Muted, "any key saves it now")
	return picture{rows: box(title, caption, rows, f.width, themes.Border)}
}
