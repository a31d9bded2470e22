// Package undos tells what earlier undos have left behind.
package undos

import (
	"fmt"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers/flux"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/ownership"
)

// NoteLeftovers notes what earlier undos have left behind.
func NoteLeftovers(d *diagnose.Diagnosis) (notes []string) {
	if flux.IsHeld(d.Rollout) {
		notes = append(notes, flux.HeldOff(d.Name))
	}
	if d.Delivery.Phase == model.Suspended {
		notes = append(notes, d.Delivery.Suspension(d.Owner()))
	} else if d.Delivery.Note != "" {
		notes = append(notes, d.Delivery.Note)
	}
	if managers := ownership.Entries(d.TemplateHolder().GetManagedFields()); managers.HasOrphans() {
		notes = append(notes, fmt.Sprintf("An undo was left half done: the next deploy by %s may fail on a conflict, "+
			"or keep fields that it should remove.", managers.Applier()))
	}
	if note := d.Rejection(d.New); note != nil {
		notes = append(notes, "This revision was undone "+note.Account(d.Now)+", and has been deployed again.")
	}
	return notes
}
