package plan

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
)

// A Patch is a JSON patch that the server applies only while the object is as it was read.
type Patch struct {
	Ref model.Ref
	// Subresource is empty for the object itself.
	Subresource string
	// Idempotent says that another writer's having done the same is as good as doing it.
	Idempotent bool
	// Bookkeeping says that it only marks an object for rolltop, so that it does not count as a change.
	Bookkeeping bool
	// tookEffect recognises the result in the object.
	tookEffect func(*Document) bool
	read       *Document
	operations []operation
}

type operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

var (
	escapePointer   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapePointer = strings.NewReplacer("~0", "~", "~1", "/")
)

// NewPatch starts a patch of an object. guarded are the paths, besides its UID, that must not have changed.
func NewPatch(ref model.Ref, read *Document, tookEffect func(*Document) bool, guarded ...string) *Patch {
	p := &Patch{Ref: ref, tookEffect: tookEffect, read: read}
	p.Guard("/metadata/uid")
	for _, path := range guarded {
		p.Guard(path)
	}
	return p
}

// NewWorkloadPatch guards all that a plan rests on.
func NewWorkloadPatch(shown *model.Rollout, read *Document, tookEffect func(*Document) bool) *Patch {
	p := NewPatch(shown.Ref, read, tookEffect, TemplatePath, strategyPath(shown.Kind))
	if shown.Pausable {
		p.Guard(PausedPath)
	}
	return p
}

// Guard requires a value to be as it was read. null stands for one that is not there.
func (p *Patch) Guard(path string) {
	p.operations = append(p.operations, operation{"test", path, orNull(p.read.At(path))})
}

// Change guards a value and replaces it. null and nil remove it. An object that should hold it is made if need be.
func (p *Patch) Change(path string, value json.RawMessage) {
	parent := path[:strings.LastIndex(path, "/")]
	switch isMade := p.adds(parent); {
	case p.read.Has(path, value):
		return
	case p.read.At(parent) == nil && !isMade:
		p.Change(parent, json.RawMessage("{}"))
	case !isMade:
		p.Guard(path)
	}
	if string(orNull(value)) == "null" {
		p.Remove(path)
	} else {
		p.Set(path, value)
	}
}

// Set adds or replaces the value at a JSON pointer.
func (p *Patch) Set(path string, value json.RawMessage) {
	p.operations = append(p.operations, operation{"add", path, value})
}

// Remove deletes the value at a JSON pointer, which must be there.
func (p *Patch) Remove(path string) {
	p.operations = append(p.operations, operation{Op: "remove", Path: path})
}

func annotationPath(metadata, key string) string {
	return metadata + "/annotations/" + escapePointer.Replace(key)
}

// Annotate sets one annotation, and leaves alone any other that is written meanwhile.
func (p *Patch) Annotate(metadata, key, value string) {
	all := metadata + "/annotations"
	if p.read.At(all) == nil && !p.adds(all) {
		p.Change(all, json.RawMessage("{}"))
	}
	p.Set(annotationPath(metadata, key), Encode(value))
}

func (p *Patch) adds(path string) bool {
	return slices.ContainsFunc(p.operations, func(o operation) bool { return o.Op == "add" && o.Path == path })
}

// changeAnnotation replaces one of the object's own annotations, or removes it if value is empty.
func (p *Patch) changeAnnotation(key, value string) {
	var encoded json.RawMessage
	if value != "" {
		encoded = Encode(value)
	}
	p.Change(annotationPath("/metadata", key), encoded)
}

// Body is the patch as it is sent.
func (p *Patch) Body() []byte { return Encode(p.operations) }

// Holds reports whether an object would pass the guards. It tells a tripped guard from a refusal with the same code.
func (p *Patch) Holds(live *Document) bool {
	return !slices.ContainsFunc(p.operations, func(o operation) bool {
		return o.Op == "test" && !bytes.Equal(live.At(o.Path), p.read.At(o.Path))
	})
}

// TookEffect reports whether an object shows the result, for when the reply did not tell.
func (p *Patch) TookEffect(live *Document) bool {
	return live.Metadata.UID == p.read.Metadata.UID && p.tookEffect(live)
}
