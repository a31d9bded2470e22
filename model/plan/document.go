package plan

import (
	"bytes"
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/podspec"
)

// A Document is an object, freshly read. It stays raw, since typed structs drop a newer server's fields.
type Document struct {
	Metadata metav1.ObjectMeta
	raw      json.RawMessage
}

// ParseDocument reads an object as the server sent it.
func ParseDocument(raw []byte) (*Document, error) {
	var object struct{ Metadata metav1.ObjectMeta }
	if err := json.Unmarshal(raw, &object); err != nil {
		return nil, err
	}
	return &Document{Metadata: object.Metadata, raw: raw}, nil
}

// At returns the value at a JSON pointer that leads through objects only, or nil if there is none.
func (d *Document) At(pointer string) json.RawMessage {
	value := d.raw
	for _, key := range strings.Split(pointer, "/")[1:] {
		var fields map[string]json.RawMessage
		if json.Unmarshal(value, &fields) != nil {
			return nil
		}
		value = fields[unescapePointer.Replace(key)]
	}
	return value
}

// Has reports whether the value at a JSON pointer is this one. null and nil stand for none.
func (d *Document) Has(pointer string, value json.RawMessage) bool {
	return bytes.Equal(orNull(d.At(pointer)), orNull(value))
}

func orNull(value json.RawMessage) json.RawMessage {
	if value == nil {
		return json.RawMessage("null")
	}
	return value
}

// Decode returns the value at a JSON pointer, which is zero if it is missing or of another type.
func Decode[T any](d *Document, pointer string) (value T) {
	_ = json.Unmarshal(d.At(pointer), &value)
	return value
}

// The JSON pointers that every kind of workload shares.
const (
	TemplatePath = "/spec/template"
	PausedPath   = "/spec/paused"
)

// Template returns the pod template, or nil if there is none.
func (d *Document) Template() *corev1.PodTemplateSpec {
	return Decode[*corev1.PodTemplateSpec](d, TemplatePath)
}

// Paused reads spec.paused.
func (d *Document) Paused() bool { return Decode[bool](d, PausedPath) }

func strategyPath(kind model.Kind) string { return "/spec/" + kinds.Of(kind).StrategyField }

// knownStrategy is as much of a strategy as rolltop knows of, since the copy that was shown has lost the rest.
type knownStrategy struct {
	Type          string
	RollingUpdate struct{ MaxSurge, MaxUnavailable, Partition json.RawMessage }
}

func (d *Document) matches(shown *model.Rollout) bool {
	if matches := drivers[shown.Kind].Matches; matches != nil {
		return matches(d, shown)
	}
	strategy := func(d *Document) string { return string(Encode(Decode[knownStrategy](d, strategyPath(shown.Kind)))) }
	return d.Metadata.UID == shown.UID() && d.Paused() == shown.Paused &&
		podspec.SameTemplate(d.Template(), shown.Template) &&
		strategy(d) == strategy(&Document{raw: Encode(shown.Object)})
}

// Encode gives a value as JSON.
func Encode[T any](value T) json.RawMessage {
	encoded, _ := json.Marshal(value) // only plain values are passed
	return encoded
}
