package diagnose

import (
	"fmt"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/ownership"
)

// alreadyUndone says who has undone the workload, if that is where it stands. It is empty if the revision that they
// went to fails too and there is a sound one before it, since a further undo then goes further back.
func (d *diagnosis) alreadyUndone(undo model.Advice) string {
	canGoFurther := undo.Target != nil && d.flaw(undo.Target) == "" && !d.WentBackFrom(undo.Target)
	failsToo := d.state.Failing() && (d.failingPods(d.New) > 0 || d.New.Count((*model.Pod).Active) == 0)
	if failsToo && canGoFurther {
		return ""
	}
	if note := d.StandingUndo(); note != nil {
		if note.Redo {
			return ""
		}
		return "it was undone " + note.Account(d.in.Now)
	}
	if tool := d.undoTool(); tool != "" && d.WentBackFrom(first(d.Old)) {
		return fmt.Sprintf("it was undone with %s %s ago", tool, d.ago(d.Author().Time))
	}
	return ""
}

// undoTool names the template's last writer, if that is one that brings back an old template only as an undo.
func (f *facts) undoTool() string {
	manager := f.Author().Manager
	applies := ownership.Entries(f.TemplateHolder().GetManagedFields()).Applier() == manager
	switch {
	case manager == model.FieldManager:
		return "rolltop"
	case manager == "kubectl-rollout", manager == "kubectl" && !applies:
		return "kubectl"
	}
	return ""
}

// undoNotes tell what earlier undos have left behind.
func (f *facts) undoNotes() (notes []string) {
	if f.FluxHeld() {
		notes = append(notes, fmt.Sprintf("%s is held off it: nothing from Git reaches it.", f.Owner()))
	}
	if managers := ownership.Entries(f.TemplateHolder().GetManagedFields()); managers.Stranded() {
		notes = append(notes, fmt.Sprintf("An undo was left half done: the next deploy by %s may fail on a conflict, "+
			"or keep fields that it should remove.", managers.Applier()))
	}
	if note := f.Rejection(f.New); note != nil {
		notes = append(notes, "This release was undone "+note.Account(f.in.Now)+", and has been deployed again.")
	}
	return notes
}
