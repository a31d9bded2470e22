package ui

import (
	"cmp"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// A selection is the pod or revision that a pane is about. Either may be nil.
type selection struct {
	pod      *model.Pod
	revision *model.Revision
	// deleted says that pod is as it was last seen.
	deleted bool
}

// refresh brings the selection up to date. A pod that has gone, or that failed and is going, stays as it was.
func (s *selection) refresh(v *model.Verdict) {
	if s.revision != nil {
		s.revision = cmp.Or(revisionNamed(v, s.revision.Name), s.revision)
	}
	if s.pod == nil {
		return
	}
	pods := slices.Concat(v.Gone, v.Pods())
	i := indexOfPod(pods, s.pod)
	s.deleted = i < len(v.Gone)
	if i >= 0 {
		s.pod = pods[i]
	}
}

// preferFailedPod turns from a pod that has never failed to one that has, as after an undo.
func (s *selection) preferFailedPod(v *model.Verdict) {
	neverFailed := s.pod == nil || s.pod.Full == nil
	if failed := v.FailedPods(); len(failed) > 0 && neverFailed {
		s.pod, s.revision = failed[0], nil
	}
}

func (s *selection) title(pane string) line.Line {
	title := line.New(themes.Strong, pane)
	if s.pod == nil {
		return title
	}
	if s.deleted {
		title = title.Add(themes.Warning, "  deleted; as last seen")
	}
	return title.Add(themes.Plain, "  "+s.pod.Name)
}

func indexOfPod(pods []*model.Pod, pod *model.Pod) int {
	return slices.IndexFunc(pods, func(p *model.Pod) bool { return p.UID == pod.UID })
}

func revisionNamed(v *model.Verdict, name string) *model.Revision {
	for _, revision := range v.Revisions() {
		if revision.Name == name {
			return revision
		}
	}
	return nil
}
