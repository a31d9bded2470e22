package model

import (
	"encoding/json"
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

// A Switch is how one of a tool's objects is suspended.
type Switch struct {
	Ref
	// Settings has the value for each JSON pointer. nil removes what is there.
	Settings map[string]json.RawMessage
}
