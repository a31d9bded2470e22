// Package recording records what enters the store, and plays it back. docs/reference/formats.md describes the format.
package recording

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/store"
)

const (
	formatName = "rolltop recording"
	// Version is the format that is written. Earlier ones are migrated as they are read.
	Version = 2
	// MaxClusters bounds the clusters in a recording.
	MaxClusters = 100
	// MaxUnpacked bounds a recording. The recorder stops there too, so whatever it writes can be opened.
	MaxUnpacked = 256 << 20
	maxLine     = 16 << 20
	maxHeader   = 64 << 10
)

type header struct {
	Format   string   `json:"format"`
	Version  int      `json:"version"`
	Contexts []string `json:"contexts"`
	// Context is version 1's.
	Context string `json:"context,omitempty"`
}

// An entry is one line. One with nothing but a time says that time has passed.
type entry struct {
	origin
	Millis int64 `json:"t,omitempty"`
	store.Change
	Put     *typedObject  `json:"put,omitempty"`
	Objects []typedObject `json:"objects,omitempty"`
}

type typedObject struct {
	Kind   model.Kind      `json:"kind"`
	Object json.RawMessage `json:"object"`
}

// floodLines is the most that is recorded of each batch of a followed log.
const floodLines = 500

func encode(from origin, now time.Time, change store.MaskedChange) ([]byte, error) {
	e := entry{origin: from, Change: change.WithoutObjects()}
	if !now.IsZero() {
		e.Millis = now.UnixMilli()
	}
	for _, object := range change.Objects() {
		e.Objects = append(e.Objects, typedObject{object.Kind, object.Document.JSON()})
	}
	switch {
	case e.Answer != nil:
		e.Answer.Lines = e.Answer.Lines[max(0, len(e.Answer.Lines)-floodLines):]
		e.Answer.HelmSteps = withoutConfigValues(e.Answer.HelmSteps)
	case len(e.Objects) > 0:
		e.Put, e.Objects = &e.Objects[0], nil
	}
	return json.Marshal(e)
}

// withoutConfigValues leaves only the names of a ConfigMap's keys, as everywhere else in a recording.
func withoutConfigValues(steps []model.HelmStep) []model.HelmStep {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].Changes = slices.Clone(steps[i].Changes)
		for j, change := range steps[i].Changes {
			if len(change.Path) > 0 && change.Path[0] == "data" {
				steps[i].Changes[j].From, steps[i].Changes[j].To = "its value", "another"
			}
		}
	}
	return steps
}

func decode(line []byte) (entry, error) {
	var e entry
	if err := json.Unmarshal(line, &e); err != nil {
		return e, err
	}
	if e.Put != nil {
		object, err := e.Put.unpack()
		if err != nil {
			return e, err
		}
		e.Change.Put = object
	}
	for _, packed := range e.Objects {
		object, err := packed.unpack()
		if err != nil || e.Answer == nil {
			return e, fmt.Errorf("a bad %s in an answer", packed.Kind)
		}
		e.Answer.Objects = append(e.Answer.Objects, object)
	}
	return e, nil
}

func (t typedObject) unpack() (model.Object, error) {
	object, err := kinds.NewObject(t.Kind)
	if err != nil {
		return nil, err
	}
	return object, json.Unmarshal(t.Object, object)
}
