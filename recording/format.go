// Package recording records what enters the store, and plays it back. docs/recordings.md describes the format.
package recording

import (
	"encoding/json"
	"fmt"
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

func encode(masker *store.Masker, from origin, now time.Time, change store.Change) ([]byte, error) {
	change = masker.Mask(change)
	e := entry{origin: from, Change: change}
	if !now.IsZero() {
		e.Millis = now.UnixMilli()
	}
	if change.Put != nil {
		packed, err := pack(masker, change.Put)
		if err != nil {
			return nil, err
		}
		e.Put = &packed
	}
	if change.Answer != nil {
		answer, err := recorded(masker, change.Query.Namespace, *change.Answer)
		if err != nil {
			return nil, err
		}
		e.Answer = &answer
		for _, object := range answer.Objects {
			packed, err := pack(masker, object)
			if err != nil {
				return nil, err
			}
			e.Objects = append(e.Objects, packed)
		}
	}
	return json.Marshal(e)
}

func pack(masker *store.Masker, object model.Object) (typedObject, error) {
	encoded, err := json.Marshal(object)
	if err == nil {
		encoded, err = masker.JSON(object.GetNamespace(), encoded)
	}
	return typedObject{kinds.OfObject(object), encoded}, err
}

func recorded(masker *store.Masker, namespace string, answer model.Answer) (_ model.Answer, err error) {
	answer.Lines = answer.Lines[max(0, len(answer.Lines)-floodLines):]
	if answer.Manifest != nil {
		answer.Manifest, err = masker.JSON(namespace, answer.Manifest)
	}
	return answer, err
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
