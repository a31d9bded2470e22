package model

import (
	"slices"
	"strings"
)

// A Difference is one change between two pod templates. From is empty for an addition, and To for a removal.
type Difference struct {
	Path Path
	// Container and Field are Path in words.
	Container, Field string
	From, To         string
}

// IsOf reports whether a difference between two of Helm's revisions is in one object.
func (d Difference) IsOf(object Ref) bool {
	return d.Container == object.String() || strings.HasPrefix(d.Container, object.String()+" ")
}

// A Path leads to a field of a pod template, such as spec, containers, app, image. A list's items go by their names.
type Path []string

// InContainer splits a path into a container's name and the path inside it. Both are empty for any other field.
func (p Path) InContainer() (name string, rest Path) {
	if len(p) > 3 && p[0] == "spec" && (p[1] == "containers" || p[1] == "initContainers") {
		return p[2], p[3:]
	}
	return "", nil
}

// IsImage reports whether the path leads to a container's image.
func (p Path) IsImage() bool {
	_, rest := p.InContainer()
	return slices.Equal(rest, Path{"image"})
}
