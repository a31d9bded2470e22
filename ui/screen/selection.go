package screen

import (
	"cmp"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// A Selection is the pod or revision that a pane is about. Either may be nil.
type Selection struct {
	Pod      *model.Pod
	Revision *model.Revision
	// Deleted says that Pod is as it was last seen.
	Deleted bool
}

// Refresh brings the selection up to date. A pod that has gone, or that failed and is going, stays as it was.
func (s *Selection) Refresh(v *model.Verdict) {
	if s.Revision != nil {
		s.Revision = cmp.Or(RevisionNamed(v, s.Revision.Name), s.Revision)
	}
	if s.Pod == nil {
		return
	}
	pods := slices.Concat(v.Gone, v.Pods())
	i := IndexOfPod(pods, s.Pod)
	s.Deleted = i < len(v.Gone)
	if i >= 0 {
		s.Pod = pods[i]
	}
}

// PreferFailedPod turns from a pod that has never failed to one that has, as after an undo.
func (s *Selection) PreferFailedPod(v *model.Verdict) {
	neverFailed := s.Pod == nil || s.Pod.Full == nil
	if failed := v.FailedPods(); len(failed) > 0 && neverFailed {
		s.Pod, s.Revision = failed[0], nil
	}
}

// Title is a pane's name, followed by the pod's.
func (s *Selection) Title(pane string) line.Line {
	title := line.New(themes.Strong, pane)
	if s.Pod == nil {
		return title
	}
	if s.Deleted {
		title = title.Add(themes.Warning, "  deleted; as last seen")
	}
	return title.Add(themes.Plain, "  "+s.Pod.Name)
}
