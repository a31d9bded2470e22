package store

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/mask"
)

// A MaskedChange is a change that may be saved. Only Store.Apply makes one, and a recorder takes nothing else. It
// shares the store's masker, so it must be read under the same lock as the store.
type MaskedChange struct {
	change Change
	masker *masker
}

// A MaskedObject is an object with all of it masked, its pod template too.
type MaskedObject struct {
	Kind     model.Kind
	Document mask.Document
}

// WithoutObjects returns all of the change but what Objects has.
func (c MaskedChange) WithoutObjects() Change {
	change := c.change
	change.Put = nil
	if change.Answer != nil {
		change.Answer = new(*change.Answer)
		change.Answer.Objects = nil
	}
	return change
}

// Objects returns the one that was put, or those of the answer. They are masked only now, since that costs too much
// to do for every object of a large cluster that nobody records.
func (c MaskedChange) Objects() (masked []MaskedObject) {
	var objects []model.Object
	if c.change.Put != nil {
		objects = []model.Object{c.change.Put}
	} else if c.change.Answer != nil {
		objects = c.change.Answer.Objects
	}
	for _, object := range objects {
		known := c.masker.knownIn(object.GetNamespace())
		masked = append(masked, MaskedObject{kinds.OfObject(object), known.Object(object)})
	}
	return masked
}
