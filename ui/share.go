package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// clipboardLimit stays under what terminals and tmux accept in one sequence.
const clipboardLimit = 50 << 10

func (m *Model) report() report.Report {
	return report.Report{Snapshot: m.snapshot, Verdicts: []*model.Verdict{m.rollout.verdict}, Context: m.snapshot.CommandContext()}
}

func (m *Model) copy() tea.Cmd {
	what, lines := "the verdict", m.report().Verdict(m.rollout.verdict)
	if pod := m.rollout.subject().pod; m.pane != nil {
		what, lines = "this pane", m.pane.body
	} else if m.rollout.steered && pod != nil {
		what, lines = pod.Name, []line.Line{line.Plain("%s", pod.Name)}
	}
	size := 0
	for i, l := range slices.Backward(lines) {
		if size += len(l.String()) + 1; size > clipboardLimit {
			what, lines = "the end of this pane", lines[i+1:]
			break
		}
	}
	m.notice = newNotice(model.Passed, "sent "+what+" to the terminal's clipboard")
	return tea.SetClipboard(line.Paint(lines, themes.Uncolored(false)))
}

func (m *Model) save() tea.Cmd {
	result, name := m.report(), m.rollout.verdict.Namespace+"-"+m.rollout.verdict.Name
	return func() tea.Msg {
		path, err := m.Save(name, result.Markdown())
		if err != nil {
			return newNotice(model.Fails, err.Error())
		}
		return newNotice(model.Passed, "saved the report as "+path)
	}
}

// Farewell is the few lines that stay in the scrollback.
func (m *Model) Farewell() []line.Line {
	if m.rollout != nil {
		return line.Wrap(m.report().Verdict(m.rollout.verdict), max(m.width, minWidth))
	}
	if len(m.snapshot.Verdicts) == 0 {
		return nil
	}
	const most = 5
	troubled := slices.DeleteFunc(slices.Clone(m.snapshot.Verdicts), func(v *model.Verdict) bool { return v.State == model.Complete })
	result := report.Report{Snapshot: m.snapshot, Verdicts: troubled[:min(len(troubled), most)]}
	head := line.New(themes.Strong, m.snapshot.Context+"  ").Then(tally(m.snapshot.Verdicts, minWidth)).Add(themes.Warning, result.Caveat())
	return fill(append([]line.Line{head}, result.Table()...), max(m.width, minWidth), 1+len(result.Verdicts))
}
