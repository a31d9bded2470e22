package model

import (
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// HoldAnnotation has a HoldNote as JSON. It is on each object of Argo CD's or Flux's that rolltop has suspended.
const HoldAnnotation = "rolltop/hold"

// A HoldNote says who has suspended an object, and how to put it back as it was.
type HoldNote struct {
	Time time.Time `json:"time"`
	By   string    `json:"by,omitempty"`
	// For names the releases that need it suspended. A parent app can have several.
	For []string `json:"for"`
	// Was has the earlier value at each JSON pointer that was set, or null for none.
	Was map[string]json.RawMessage `json:"was"`
}

// HoldNoteOf returns nil if an object has no note that can be read.
func HoldNoteOf(object metav1.Object) (note *HoldNote) {
	if json.Unmarshal([]byte(object.GetAnnotations()[HoldAnnotation]), &note) != nil {
		return nil
	}
	return note
}

// IsHeldFor reports whether an object's note names a release.
func IsHeldFor(object metav1.Object, release string) bool {
	note := HoldNoteOf(object)
	return note != nil && slices.Contains(note.For, release)
}

// A Switch is how one of a tool's objects is suspended.
type Switch struct {
	Ref
	// Settings has the value for each JSON pointer. nil removes what is there.
	Settings map[string]json.RawMessage
	// OnLifting are annotations that the tool is given when the hold ends.
	OnLifting map[string]string
	// LeftToParent is a setting that Git states. Parent, a Kustomization, puts that back along with the fix.
	LeftToParent string
	Parent       Ref
}
