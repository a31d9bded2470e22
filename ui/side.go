package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

// A side is the box of the new revision, or of the old ones that still have pods.
type side struct {
	revisions []*model.Revision
	pods      []subject
	at, top   int
}

func (s *side) show(v *model.Verdict, revisions []*model.Revision, keepCursor bool) {
	var under string
	if keepCursor && len(s.pods) > 0 {
		under = s.pods[s.at].pod.Name
	}
	s.revisions, s.pods = revisions, nil
	for _, revision := range revisions {
		for _, pod := range v.SortedPods(revision) {
			s.pods = append(s.pods, subject{pod: pod, revision: revision})
		}
	}
	if i := slices.IndexFunc(s.pods, func(p subject) bool { return p.pod.Name == under }); i >= 0 || !keepCursor {
		s.at = i
	}
	s.at = max(0, min(s.at, len(s.pods)-1))
}

func (s *side) meanUsage(metrics model.Answer) (mean model.Usage, ok bool) {
	var n int64
	for _, p := range s.pods {
		if used, measured := metrics.Usage[p.pod.Name]; measured && p.pod.Active() {
			mean, n = mean.Add(used), n+1
		}
	}
	return model.Usage{MilliCPU: mean.MilliCPU / max(n, 1), Memory: mean.Memory / max(n, 1)}, n > 0
}

func (s *side) view(f frame, label string, bar line.Line, width, height int, active bool) []line.Line {
	v, inner := f.verdict, width-4
	title, caption, rows := line.New(themes.Strong, label), line.Line{}, []line.Line{bar, {}}
	var numbers, images []string
	var ready, counted int32
	for _, revision := range s.revisions {
		numbers, images = append(numbers, fmt.Sprint(revision.Number)), append(images, wording.Images(revision))
		ready, counted = ready+revision.Count(model.Serving), counted+max(revision.Count((*model.Pod).Active), cmp.Or(revision.Scale, &model.Scale{}).Wanted)
	}
	if len(s.revisions) > 0 && s.revisions[0].Number > 0 {
		title = title.Add(themes.Plain, "  rev "+strings.Join(numbers, ", "))
	}
	if len(s.revisions) == 1 {
		title = title.Add(themes.Muted, "  "+line.Name(s.revisions[0].Name, inner-title.Width()-2))
		caption = line.New(themes.Muted, wording.Counts(v, s.revisions[0]))
	} else if len(s.revisions) > 1 {
		caption = line.New(themes.Muted, s.combinedCounts(v))
	}
	if v.PodsSeen() {
		rows[0] = bar.Add(themes.Plain, fmt.Sprintf("%s%d/%d ready", strings.Repeat(" ", min(bar.Width(), 1)), ready, counted))
	}
	rows[1] = line.New(themes.Plain, shortImages(strings.Join(images, ", "), inner))
	rows = append(indent(rows), s.table(f, width-2, height-4, active)...)
	return box(title, caption, fill(rows, width-2, height-2), width, themes.Border)
}

func (s *side) combinedCounts(v *model.Verdict) string {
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

// shortImages drops registries before it drops tags.
func shortImages(images string, width int) string {
	if len(images) <= width {
		return images
	}
	names := strings.Split(images, ", ")
	for i, name := range names {
		names[i] = name[strings.LastIndex(name, "/")+1:]
	}
	return line.Name(strings.Join(names, ", "), width)
}
