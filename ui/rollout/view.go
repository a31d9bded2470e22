package rollout

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// A rolloutLayout is how the height of a rollout's screen is shared out.
type rolloutLayout struct {
	answer    []line.Line
	boxHeight int
	timeline  []line.Line
	// evidence and logs count the rows beneath the boxes. Both are zero in a small window.
	evidence, logs int
}

// spareRows are those that nothing has taken yet.
type spareRows int

// take gives as many of the wanted rows as are left.
func (s *spareRows) take(wanted int) int {
	taken := max(0, min(wanted, int(*s)))
	*s -= spareRows(taken)
	return taken
}

// layOut fits the summary first. What is left goes to the budget, the first pods, air, the evidence, the timeline,
// the other pods and the logs.
func (s *rolloutScreen) layOut(f screen.Frame) rolloutLayout {
	const firstPods, lastMoments = 5, 4
	v, width := s.verdict, f.Width-2
	leastBox := max(s.old.overhead(v), s.new.overhead(v)) + 1
	var strip []line.Line
	if steps := wording.Steps(v.Canary, width); steps.Width() > 0 {
		strip = []line.Line{steps}
	}
	room := f.Height - 1 - len(strip) - leastBox
	summary := widget.FitRows(wording.Summary(v, f.Time, f.KeyNames()), min(width, widget.WidestText), room)
	spare := spareRows(room - len(summary))

	budget, pointers, usage := line.New(themes.Muted, wording.Budget(v)), screen.HintLine(f.Keys, s.pointers()...), s.usage(f)
	pointersFit := budget.Width()+pointers.Width() < width
	showBudget := spare.take(1) > 0
	morePods := max(len(s.old.pods), len(s.new.pods), 1) - 1
	pods := spare.take(min(morePods, firstPods-1))
	if len(summary) > 0 && spare.take(1) > 0 {
		summary = slices.Insert(summary, 0, line.Line{})
	}
	// The pointers share the budget's row, unless that has something else to say and there is a row to spare.
	aside := pointers
	if (usage.Width() > 0 || !pointersFit) && spare.take(1) > 0 {
		summary, aside = append(summary, pointers.Right(width)), usage
	}
	evidenceRows := 0
	if hasEvidence(v) && spare > leastEvidence {
		share := int(spare) - lastMoments/2
		if f.Height >= tallWindow { // the logs have the rest
			share = int(spare) / 2
		}
		evidenceRows = spare.take(evidenceHeight(v.Comparison, width, max(leastEvidence, min(mostEvidence, share))))
	}
	timeline := wording.Timeline(v, f.Time)
	if f.Height >= tallWindow {
		timeline = timeline[max(0, len(timeline)-lastMoments):]
	}
	otherPods := morePods - pods
	moments := spare.take(min(len(timeline), max(min(3, f.Height/7), int(spare)-otherPods, int(spare)/4)))
	pods += spare.take(otherPods)

	logRows := 0
	if spare >= leastLogs && f.Height >= tallWindow && f.Width >= 2*narrowestHalf && !s.isPreview {
		logRows = int(spare)
	}

	answer := slices.Concat([]line.Line{s.headline(f)}, summary, strip)
	if showBudget {
		answer = append(answer, widget.WithAside(budget, aside, width))
	}
	return rolloutLayout{answer, leastBox + pods, timeline[len(timeline)-moments:], evidenceRows, logRows}
}

func (s *rolloutScreen) View(f screen.Frame) screen.Drawing {
	layout := s.layOut(f)
	rows := append(widget.Indent(layout.answer), s.sides(f, layout.boxHeight)...)
	if c := s.verdict.Comparison; layout.evidence > 0 {
		rows = append(rows, widget.Indent(evidence(f, c, graphOf(c, "in "+c.Witness.String(), marksOf(s.verdict)), layout.evidence))...)
	}
	rows = append(rows, widget.Indent(layout.timeline)...)
	if layout.logs > 0 {
		rows = append(rows, s.logs.view(f, loggingSides(s.verdict), layout.logs)...)
	}
	return screen.Drawing{Rows: rows, AnswerHeight: len(layout.answer)}
}

// Preview draws a rollout in a part of another screen. Without its answer, it has only the two sides and the evidence.
func Preview(f screen.Frame, v *model.Verdict, withAnswer bool) []line.Line {
	s := &rolloutScreen{isPreview: true}
	s.show(v)
	if f.Verdict = v; withAnswer {
		return s.View(f).Rows
	}
	f.Height += len(s.layOut(f).answer) - 1
	drawing := s.View(f)
	return slices.Insert(drawing.Rows[drawing.AnswerHeight:], 0, line.New(themes.Strong, " "+v.String()))
}

func (s *rolloutScreen) headline(f screen.Frame) line.Line {
	headline := wording.Headline(s.verdict, f.Time)
	if f.Link.State == store.Stale {
		headline = line.New(themes.Muted, "was "+headline.String())
	}
	return widget.WithAside(headline, wording.Deadline(s.verdict, f.Time), f.Width-2)
}

// pointers are the keys that lead to the evidence for this verdict.
func (s *rolloutScreen) pointers() (offered []screen.Hint) {
	v := s.verdict
	if v.State != model.Complete {
		offered = append(offered, screen.Offer(keymap.Why, "why"))
	}
	if c := v.Comparison; c != nil && (c.Failure != nil || c.Climb != nil) {
		return append(offered, screen.Offer(keymap.OldAgainstNew, "old against new"))
	}
	return append(offered, screen.Offer(keymap.History, "history"))
}

func (s *rolloutScreen) sides(f screen.Frame, height int) []line.Line {
	const widestBar, besideBar = 40, 12
	digits := len(fmt.Sprint(max(len(s.old.pods), len(s.new.pods), 10)))
	isTroubled := s.verdict.State.Failing() || f.Link.State == store.Stale
	marks := f.Bars(isTroubled && !f.HasColors) // without colours, a full bar would outshine the trouble
	oldBar, newBar := widget.Bars(s.verdict, min(f.Width/2-besideBar-2*digits, widestBar), marks)
	oldLabel, newLabel := wording.Sides(s.verdict)
	if len(s.old.revisions) == 0 {
		return s.new.view(f, newLabel, newBar, f.Width, height, !s.isPreview)
	}
	left := s.old.view(f, oldLabel, oldBar, f.Width/2, height, s.onOld && !s.isPreview)
	right := s.new.view(f, newLabel, newBar, f.Width-f.Width/2, height, !s.onOld && !s.isPreview)
	return widget.Beside(left, right, f.Width/2)
}

// usage sets what a new pod uses against what an old one does.
func (s *rolloutScreen) usage(f screen.Frame) line.Line {
	metrics := f.Answer(screen.MetricsOf(s.verdict))
	old, hasOld := s.old.meanUsage(metrics)
	current, hasNew := s.new.meanUsage(metrics)
	var words string
	switch {
	case metrics.Status == model.Forbidden:
		words = "metrics unseen"
	case hasOld && hasNew:
		words = fmt.Sprintf("cpu %dm→%dm mem %s→%s",
			old.MilliCPU, current.MilliCPU, text.Bytes(old.Memory), text.Bytes(current.Memory))
	case hasNew:
		words = fmt.Sprintf("a pod: cpu %dm mem %s", current.MilliCPU, text.Bytes(current.Memory))
	}
	return line.New(themes.Muted, words)
}
