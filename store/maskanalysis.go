package store

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
)

// withoutArguments learns the credentials among an analysis's arguments and headers, and returns a copy of the object
// that has none of their values. Any other object is returned as it is.
func withoutArguments(object model.Object, known *mask.Known) model.Object {
	var all []model.Argument
	for _, arguments := range argumentsOf(object) {
		all = append(all, *arguments...)
	}
	if len(all) == 0 {
		return object
	}
	known.Object(map[string][]model.Argument{"args": all})
	bare := object.DeepCopyObject().(model.Object)
	for _, arguments := range argumentsOf(bare) {
		*arguments = nil
	}
	return bare
}

func argumentsOf(object model.Object) []*[]model.Argument {
	if holder, ok := object.(model.WithArguments); ok {
		return holder.Arguments()
	}
	return nil
}
