// Package timeline says who changed a workload or its config, when, and how surely, and which writes are one deploy.
// It works from the traces that changes leave in a cluster, and from the writes in a rollout's memory. It needs no
// verdict, so rules can read it.
package timeline

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// A Kind is a sort of change. Scripts rely on these names.
type Kind string

// The kinds. The first three change the pod template.
const (
	Release Kind = "release"
	Undo    Kind = "undo"
	Restart Kind = "restart"
	Scale   Kind = "scale"
	Pause   Kind = "pause"
	Resume  Kind = "resume"
	Config  Kind = "config"
	// Helm is one of Helm's revisions, which may change any object of its release.
	Helm Kind = "helm"
)

// A When is a moment, or the stretch in which it lies if the cluster no longer has the moment itself.
type When struct {
	// Time is the moment, or the latest that it can have been.
	Time  time.Time
	Exact bool
	// Earliest is zero for an exact time, and where nothing bounds it.
	Earliest time.Time
}

// At returns an exact time.
func At(moment time.Time) When { return When{Time: moment, Exact: true} }

// NotBefore is the earliest that it can have been.
func (w When) NotBefore() time.Time {
	if w.Exact {
		return w.Time
	}
	return w.Earliest
}

// Shifted returns the same moment by a clock that is ahead.
func (w When) Shifted(by time.Duration) When {
	w.Time = w.Time.Add(by)
	if !w.Earliest.IsZero() {
		w.Earliest = w.Earliest.Add(by)
	}
	return w
}

// A Change is one write to a workload or to its config.
type Change struct {
	Kind Kind
	When
	// Manager is the field manager that made it. It is empty if that is not on record.
	Manager string

	// Scaling is set for a change of scale.
	Scaling *Scaling

	// The rest is for a change of the pod template. A revision that is brought back has a change for each time.

	// Number is zero if the controller has not given one yet, or it is no longer known.
	Number int64
	// Revision is nil until the controller has made one.
	Revision *model.Revision
	Template *corev1.PodTemplateSpec
	// Previous is the change before, or the nearest one that is kept.
	Previous *Change
	// Repeats is the change that first rolled out the same revision, or nil if this is that one.
	Repeats *Change
	// Note is the record of an undo that rolltop made, with its user and their reason.
	Note *model.UndoNote
	// differences works them out when it is first called.
	differences func() []model.Difference
}

// A Scaling is the replicas before and after a change of scale.
type Scaling struct {
	// From is nil if it is not on record.
	From *int32
	To   int32
}

func (s Scaling) difference() model.Difference {
	from := "?"
	if s.From != nil {
		from = fmt.Sprint(*s.From)
	}
	return model.Difference{Path: model.Path{"replicas"}, Field: "replicas", From: from, To: fmt.Sprint(s.To)}
}

// Edit is the change's manager and its time.
func (c *Change) Edit() model.Edit { return model.Edit{Manager: c.Manager, Time: c.Time} }

// OfTemplate reports whether the change gave the workload another pod template.
func (c *Change) OfTemplate() bool { return c.Kind == Release || c.Kind == Undo || c.Kind == Restart }

// Program names the change's tool as a person knows it. It is empty if that is not on record.
func (c *Change) Program() string { return c.Edit().Program() }

// FollowsGap reports whether the template was changed just before this, and nothing of that is kept.
func (c *Change) FollowsGap() bool {
	if c.Previous == nil {
		return c.Number > 1
	}
	return c.Previous.Number > 0 && c.Number > c.Previous.Number+1
}

// Differences compares the template or the replicas with those before, with credentials masked. For a template the
// first call is slow, and callers share the result.
func (c *Change) Differences() []model.Difference {
	if c.Scaling != nil {
		return []model.Difference{c.Scaling.difference()}
	}
	if c.differences == nil {
		return nil
	}
	return c.differences()
}

func (c *Change) compareWithPrevious() []model.Difference {
	return podspec.Diff(c.Previous.Template, c.Template, podspec.Masked)
}

// BeforeRestarts returns the change itself unless it is a restart, and then the last one before it that is not.
func (c *Change) BeforeRestarts() *Change {
	for c.Kind == Restart {
		c = c.Previous
	}
	return c
}

// Summary gives the change as a verdict tells it.
func (c *Change) Summary() model.ChangeSummary {
	author := c.Program()
	if c.Note != nil {
		author = "undo by " + c.Note.Who()
	}
	return model.ChangeSummary{Changes: c.Differences(), ChangedBy: text.Join(" ", author, c.Reason()), ChangedAt: c.Time}
}

// Reason is what the change's author said of it, in quotes and masked, or empty.
func (c *Change) Reason() string {
	if c.Note != nil {
		return c.Note.Why()
	}
	if c.Repeats != nil || c.Revision == nil {
		return ""
	}
	// The annotation stays on a workload, and so goes to every later revision until someone changes it.
	reason := model.ChangeCause(c.Revision.Object)
	if reason == "" || c.Previous != nil && reason == model.ChangeCause(c.Previous.Revision.Object) {
		return ""
	}
	return `"` + text.Excerpt(mask.Text(reason), 100) + `"`
}
