package model

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model/text"
)

// A ConfigChange is a write to a ConfigMap or Secret that came after some of the serving pods had read it.
type ConfigChange struct {
	Ref
	Edit
	// Stale of the Serving pods started before it.
	Stale, Serving int
	// Tried says that a pod of their revision has started well since, so their replacements should too.
	Tried bool
	// Unsure says that the write may have left alone all that the pods read, and changed only a label, say.
	Unsure bool
}

// Sentence says what changed, when, and which pods are older.
func (c ConfigChange) Sentence(now time.Time) string {
	verb, pods := "changed", "the serving pods"
	if c.Unsure {
		verb = "written"
	}
	switch {
	case c.Stale < c.Serving:
		pods = fmt.Sprintf("%d of the %d serving pods", c.Stale, c.Serving)
	case c.Serving == 1:
		pods = "the serving pod"
	}
	return fmt.Sprintf("%s %s was %s %s, after %s started.", c.Kind, c.Name, verb, c.When(now), pods)
}

// When gives "2m ago by helm".
func (e Edit) When(now time.Time) string {
	return text.Join(" by ", text.Age(max(0, now.Sub(e.Time)))+" ago", e.Program())
}

// ConfigFields are the fields of a ConfigMap or Secret that one manager owns, with no values.
type ConfigFields struct {
	Data       fieldSet `json:"f:data,omitempty"`
	BinaryData fieldSet `json:"f:binaryData,omitempty"`
	StringData fieldSet `json:"f:stringData,omitempty"`
	Metadata   struct {
		Labels      fieldSet `json:"f:labels,omitempty"`
		Annotations fieldSet `json:"f:annotations,omitempty"`
	} `json:"f:metadata,omitzero"`
}

type fieldSet map[string]struct{}

// ConfigFieldsOf reads an entry of managedFields. known is false if the entry does not list its fields.
func ConfigFieldsOf(entry metav1.ManagedFieldsEntry) (fields ConfigFields, known bool) {
	if entry.FieldsV1 == nil {
		return fields, false
	}
	err := json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields)
	return fields, err == nil
}

// Keys names the keys of the content.
func (f ConfigFields) Keys() []string { return fieldNames(f.Data, f.BinaryData, f.StringData) }

// steadyMetadata is set once, or changes only with something else.
var steadyMetadata = []string{
	corev1.LastAppliedConfigAnnotation, "meta.helm.sh/release-name", "meta.helm.sh/release-namespace", "app",
	"app.kubernetes.io/managed-by", "app.kubernetes.io/name", "app.kubernetes.io/instance",
}

// HasChangingMetadata reports whether a label or an annotation alone could account for the manager's last write.
func (f ConfigFields) HasChangingMetadata() bool {
	return slices.ContainsFunc(fieldNames(f.Metadata.Labels, f.Metadata.Annotations), func(name string) bool {
		return !slices.Contains(steadyMetadata, name)
	})
}

func fieldNames(sets ...fieldSet) (names []string) {
	for _, set := range sets {
		for _, field := range slices.Sorted(maps.Keys(set)) {
			if name, isField := strings.CutPrefix(field, "f:"); isField {
				names = append(names, name)
			}
		}
	}
	return names
}
