package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// A side is the box of the new revision, or of the old ones that still have pods.
type side struct {
	revisions         []*model.Revision
	pods              []screen.Selection
	cursor            widget.Cursor
	isOld, hasFigures bool
	// goneAt is when its last pod was seen, if that is known.
	goneAt time.Time
}

// show takes new revisions. With keepCursor, the cursor stays on its pod; otherwise it goes to the first.
func (s *side) show(v *model.Verdict, revisions []*model.Revision, keepCursor bool) {
	var under string
	if len(s.pods) > 0 {
		under = s.pods[s.cursor.At].Pod.Name
	}
	s.revisions, s.pods = revisions, nil
	for _, revision := range revisions {
		for _, pod := range v.SortedPods(revision) {
			s.pods = append(s.pods, screen.Selection{Pod: pod, Revision: revision})
		}
	}
	row := 0
	if keepCursor {
		row = slices.IndexFunc(s.pods, func(p screen.Selection) bool { return p.Pod.Name == under })
	}
	if row < 0 {
		row = s.cursor.At
	}
	s.cursor.GoTo(row, len(s.pods))
}

func (s *side) failing(v *model.Verdict) bool {
	return len(s.pods) > 0 && v.PodState(s.pods[0].Pod) == model.PodFailing
}

func (s *side) meanUsage(metrics model.Answer) (mean model.Usage, ok bool) {
	var total model.Usage
	var count int64
	for _, p := range s.pods {
		if used, measured := metrics.Usage[p.Pod.Name]; measured && p.Pod.Active() {
			total = total.Add(used)
			count++
		}
	}
	if count == 0 {
		return mean, false
	}
	return model.Usage{MilliCPU: total.MilliCPU / count, Memory: total.Memory / count}, true
}

// view has the images in its bottom edge, unless the counts differ and need that place.
func (s *side) view(f screen.Frame, label string, bar line.Line, width, height int, active bool) []line.Line {
	v, inner := f.Verdict, width-4
	rows, caption := []line.Line{s.readiness(v, bar)}, line.New(themes.Plain, s.images(inner))
	switch {
	case !s.countsAgree(v):
		rows, caption = append(rows, caption), line.New(themes.Muted, s.counts(v))
	case len(s.pods) == 0:
		rows = []line.Line{line.New(themes.Muted, s.whyEmpty(f))}
	}
	if s.hasFigures {
		rows = append(rows, figuresOf(v, s.isOld, inner))
	}
	if rows = widget.Indent(rows); len(s.pods) > 0 || !s.countsAgree(v) {
		rows = append(rows, s.table(f, width-2, s.podRows(v, height), active)...)
	}
	return widget.Box(s.title(label, inner), caption, widget.Fill(rows, width-2, height-2), width, themes.Border)
}

// countsAgree reports whether as many pods are seen as are wanted and reported.
func (s *side) countsAgree(v *model.Verdict) bool {
	return v.PodsSeen() && !slices.ContainsFunc(s.revisions, func(r *model.Revision) bool {
		seen := r.Count((*model.Pod).Active)
		if r.Scale != nil {
			return r.Scale.Wanted != seen || r.Scale.Reported.Pods != seen
		}
		return r == v.New && (v.Wanted != seen || v.Reported.Updated != seen)
	})
}

// overhead counts the rows of the box that are not pods: its edges, the bar, the titles, and perhaps the figures and the images.
func (s *side) overhead(v *model.Verdict) int {
	rows := 4
	if s.hasFigures {
		rows++
	}
	if !s.countsAgree(v) {
		rows++
	}
	return rows
}

// podRows counts the pods that a box of a height shows. Where some are left out, a row goes to saying so.
func (s *side) podRows(v *model.Verdict, boxHeight int) int {
	rows := boxHeight - s.overhead(v)
	if len(s.pods) > rows && rows > 1 {
		return rows - 1
	}
	return rows
}

func (s *side) title(label string, width int) line.Line {
	title := line.New(themes.Strong, label)
	if len(s.revisions) > 0 && s.revisions[0].Number > 0 {
		var numbers []string
		for _, revision := range s.revisions {
			numbers = append(numbers, fmt.Sprint(revision.Number))
		}
		title = title.Add(themes.Plain, "  rev "+strings.Join(numbers, ", "))
	}
	if len(s.revisions) == 1 {
		title = title.Add(themes.Muted, "  "+line.Name(s.revisions[0].Name, width-title.Width()-2))
	}
	return title
}

func (s *side) readiness(v *model.Verdict, bar line.Line) line.Line {
	if !v.PodsSeen() {
		return bar
	}
	var ready, expected int32
	for _, revision := range s.revisions {
		ready += revision.Count(model.Serving)
		expected += max(revision.Count((*model.Pod).Active), cmp.Or(revision.Scale, &model.Scale{}).Wanted)
	}
	return bar.Then(line.Space(min(bar.Width(), 1)), line.Plain("%d/%d ready", ready, expected))
}

func (s *side) counts(v *model.Verdict) string {
	switch len(s.revisions) {
	case 0:
		return ""
	case 1:
		return wording.Counts(v, s.revisions[0])
	}
	whole := &model.Revision{}
	for _, revision := range s.revisions {
		whole.Pods = append(whole.Pods, revision.Pods...)
		if scale := revision.Scale; scale != nil {
			whole.Scale = cmp.Or(whole.Scale, &model.Scale{})
			whole.Scale.Wanted += scale.Wanted
			whole.Scale.Reported.Pods += scale.Reported.Pods
		}
	}
	return wording.Counts(v, whole)
}

// images drops registries before it drops tags.
func (s *side) images(width int) string {
	var names []string
	for _, revision := range s.revisions {
		names = append(names, strings.Split(wording.Images(revision), ", ")...)
	}
	if whole := strings.Join(names, ", "); len(whole) <= width {
		return whole
	}
	for i, name := range names {
		names[i] = name[strings.LastIndex(name, "/")+1:]
	}
	return line.Name(strings.Join(names, ", "), width)
}

// figuresOf is empty if nothing was measured.
func figuresOf(v *model.Verdict, isOld bool, width int) line.Line {
	switch c := v.Comparison; {
	case c == nil:
		return line.Line{}
	case isOld:
		return wording.Figures(c.Old, nil, width)
	default:
		return wording.Figures(c.New, c.Failure, width)
	}
}
