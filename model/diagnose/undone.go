package diagnose

import (
	"fmt"

	"github.com/rolltop/rolltop/model/ownership"
)

// undoNotes tell what earlier undos have left behind.
func undoNotes(d *diagnosis) (notes []string) {
	if d.FluxHeld() {
		notes = append(notes, fmt.Sprintf("%s is held off it: nothing from Git reaches it.", d.Owner()))
	}
	if managers := ownership.Entries(d.TemplateHolder().GetManagedFields()); managers.Stranded() {
		notes = append(notes, fmt.Sprintf("An undo was left half done: the next deploy by %s may fail on a conflict, "+
			"or keep fields that it should remove.", managers.Applier()))
	}
	if note := d.Rejection(d.New); note != nil {
		notes = append(notes, "This release was undone "+note.Account(d.in.Now)+", and has been deployed again.")
	}
	return notes
}
