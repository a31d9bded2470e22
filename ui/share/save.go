package share

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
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

// SaveReport writes the Markdown report on some rollouts. It opens a box if their logs have yet to be read.
func SaveReport(f screen.Frame, name string, verdicts ...*model.Verdict) screen.Reply {
	s := &saver{name: name, verdicts: slices.Clone(verdicts)}
	if s.follow(f); !s.awaitsAnswers(f) {
		return screen.Reply{Command: s.save(f)}
	}
	return screen.Reply{Open: s, Command: tea.Tick(savePatience, func(time.Time) tea.Msg { return saveOverdueMsg{s} })}
}

func (s *saver) follow(f screen.Frame) {
	for i, v := range s.verdicts {
		if latest := f.Find(v.Ref); latest != nil {
			s.verdicts[i] = latest
		}
	}
	s.needs = screen.ReportOn(f.Snapshot, s.verdicts...).MarkdownNeeds()
}

func (s *saver) awaitsAnswers(f screen.Frame) bool {
	isPartial := func(v *model.Verdict) bool {
		return screen.DetailsAreComing(f, v) || f.Playback == nil && (v.Provisional || v.Visibility.Events == model.Pending)
	}
	isPending := func(need model.Need) bool { return f.Answer(need.Query).Status == model.Pending }
	return slices.ContainsFunc(s.verdicts, isPartial) || slices.ContainsFunc(s.needs, isPending)
}

func (s *saver) save(f screen.Frame) tea.Cmd {
	report := screen.ReportOn(f.Snapshot, s.verdicts...)
	return func() tea.Msg { return SaveAs(f, "the report", s.name, report.Markdown()) }
}

// SaveAs writes a file, so it belongs in a command.
func SaveAs(f screen.Frame, what, name, markdown string) screen.Notice {
	path, err := f.Options.Save(name, markdown)
	if err != nil {
		return screen.NewNotice(model.Fails, err.Error())
	}
	return screen.NewNotice(model.Passed, "saved "+what+" as "+path)
}

func (s *saver) Role() screen.Role {
	its := screen.Role{Place: keymap.Dialog, Box: true}
	for _, v := range s.verdicts {
		its.Detailed = append(its.Detailed, v.Ref)
	}
	return its
}

func (s *saver) Needs(screen.Frame) []model.Need { return s.needs }

func (*saver) Hints(screen.Frame) []screen.Hint { return nil }

func (s *saver) Update(f screen.Frame, msg tea.Msg) screen.Reply {
	switch msg := msg.(type) {
	case screen.SnapshotMsg:
		if s.follow(f); s.awaitsAnswers(f) {
			return screen.Reply{}
		}
	case saveOverdueMsg:
		if msg.saver != s {
			return screen.Reply{}
		}
	case screen.KeyMsg:
		if msg.Name == keymap.Quit {
			return screen.Reply{Close: true, Command: tea.Sequence(s.save(f), tea.Quit)}
		}
	default:
		return screen.Reply{}
	}
	return screen.Reply{Close: true, Command: s.save(f)}
}

func (*saver) View(f screen.Frame) screen.Drawing {
	rows := []line.Line{line.Plain(" Reading the logs and config for it…")}
	title, caption := line.New(themes.Strong, "Saving a report"), line.New(themes.Muted, "any key saves it now")
	return screen.Drawing{Rows: widget.Box(title, caption, rows, f.Width, themes.Border)}
}
