package ui

import (
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// A subject is the pod or revision that a pane is about; either may be nil. Panes embed it, and so need write only
// the methods in which they differ.
type subject struct {
	pod      *model.Pod
	revision *model.Revision
	// deleted says that pod is as it was last seen.
	deleted bool
}

func (s subject) about() subject { return s }

func (subject) needs(frame) []model.Need { return nil }

func (subject) hints(frame) []hint { return nil }

func (subject) do(keymap.Name, frame) bool { return false }

// follow brings the subject up to date. A pod that has gone, or that failed and is going, stays as it was.
func (s *subject) follow(v *model.Verdict) {
	for _, revision := range v.Revisions() {
		if s.revision != nil && revision.Name == s.revision.Name {
			s.revision = revision
		}
	}
	if s.pod == nil {
		return
	}
	same := func(p *model.Pod) bool { return p.UID == s.pod.UID }
	pods := slices.Concat(v.Gone, v.Pods())
	i := slices.IndexFunc(pods, same)
	if s.deleted = i < len(v.Gone); i >= 0 {
		s.pod = pods[i]
	}
}

func (s subject) title(pane string) line.Line {
	title := line.New(themes.Strong, pane)
	if s.pod == nil {
		return title
	}
	if s.deleted {
		title = title.Add(themes.Warning, "  deleted; as last seen")
	}
	return title.Add(themes.Plain, "  "+s.pod.Name)
}

var noPod = []line.Line{line.New(themes.Muted, "There is no pod here to look at.")}
