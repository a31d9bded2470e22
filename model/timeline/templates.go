package timeline

import (
	"maps"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/ownership"
	"github.com/rolltop/rolltop/model/podspec"
)

// Templates returns a workload's releases, undos and restarts, oldest first. The last gave it its present template.
func Templates(r *model.Rollout) []*Change {
	changes := order(r)
	for _, c := range changes {
		c.Note = noteOf(r, c)
	}
	date(r, changes)
	for i, c := range changes {
		c.Manager = managerOf(r, changes, i)
		c.Kind = kindOf(r, changes, i)
	}
	return changes
}

// Latest returns the change that gave a workload its present template.
func Latest(r *model.Rollout) *Change {
	changes := Templates(r)
	return changes[len(changes)-1]
}

// notes leaves out those from before the workload was made, which a restore from a backup brings along.
func notes(r *model.Rollout) []model.UndoNote {
	created := r.Object.GetCreationTimestamp().Time
	return slices.DeleteFunc(slices.Clone(r.Undos), func(note model.UndoNote) bool { return note.Time.Before(created) })
}

func noteOf(r *model.Rollout, c *Change) *model.UndoNote {
	if c.Revision == nil {
		return nil
	}
	for _, note := range slices.Backward(notes(r)) {
		isUnnumbered := c.Number == 0 && c.Repeats != nil && note.Becomes > c.Previous.Number
		if note.To == c.Revision.Name && (note.Becomes == c.Number || isUnnumbered) {
			return &note
		}
	}
	return nil
}

// kindOf needs the kinds of the earlier changes, and the manager of this one.
func kindOf(r *model.Rollout, changes []*Change, i int) Kind {
	c := changes[i]
	switch {
	case c.Note != nil && c.Note.Redo && (c.Previous == nil || c.Previous.Kind == Undo || wasLastUndone(c, changes[:i])):
		return Release
	case c.Note != nil:
		return Undo
	case c.Previous == nil, wasLastUndone(c, changes[:i]):
		return Release
	case c.returnsToOlder():
		// A deploy of an older version leaves the same traces as a rollback. If it had to be undone, it was a deploy.
		if wasUndone := i+1 < len(changes) && changes[i+1].Note != nil; wasUndone && ByDeployTool(r, c) {
			return Release
		}
		return Undo
	case c.Repeats == nil && isRestart(c):
		return Restart
	}
	return Release
}

// ByDeployTool reports whether a change is on record as made by a tool that also deploys, such as Helm. Where such a
// tool brings back an older template, nothing tells whether that was meant as an undo.
func ByDeployTool(r *model.Rollout, c *Change) bool {
	switch c.Manager {
	case "", model.FieldManager, "kubectl-rollout":
		return false
	case "kubectl": // the name of an older kubectl rollout undo, and of a server-side apply
		return ownership.Entries(r.TemplateHolder().GetManagedFields()).Applier() == c.Manager
	}
	return true
}

// wasLastUndone reports whether the last time that a change's revision was rolled out before, it was undone.
func wasLastUndone(c *Change, earlier []*Change) bool {
	for i, e := range slices.Backward(earlier) {
		if c.Revision != nil && e.Revision == c.Revision {
			return i+1 < len(earlier) && earlier[i+1].Kind == Undo
		}
	}
	return false
}

// returnsToOlder reports whether the change brings back a revision that first came before the one that it replaces.
func (c *Change) returnsToOlder() bool {
	replaced := c.Previous
	if replaced.Repeats != nil {
		replaced = replaced.Repeats
	}
	for earlier := replaced.Previous; earlier != nil; earlier = earlier.Previous {
		if earlier == c.Repeats {
			return true
		}
	}
	return false
}

func isRestart(c *Change) bool {
	before, after := c.Previous.Template, c.Template
	if before == nil || after == nil {
		return false
	}
	stamp := after.Annotations[podspec.RestartAnnotation]
	if stamp == "" || stamp == before.Annotations[podspec.RestartAnnotation] {
		return false
	}
	restarted := *before
	restarted.Annotations = map[string]string{}
	maps.Copy(restarted.Annotations, before.Annotations)
	restarted.Annotations[podspec.RestartAnnotation] = stamp
	return podspec.SameTemplate(&restarted, after)
}
