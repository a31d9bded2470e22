package helm

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// A Manifest has each object of a revision as JSON. One that is not namespaced is under the release's namespace too.
type Manifest map[model.Ref]json.RawMessage

// ReadManifest reads YAML documents. namespace is for the objects that name none.
func ReadManifest(manifest, namespace string) (Manifest, error) {
	objects := Manifest{}
	documents := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifest))
	for {
		var object json.RawMessage
		if err := documents.Decode(&object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		objects.add(object, namespace)
	}
}

func (m Manifest) add(object json.RawMessage, namespace string) {
	var head struct {
		metav1.TypeMeta
		Metadata struct{ Name, Namespace string }
		Items    []json.RawMessage
	}
	_ = json.Unmarshal(object, &head) // a template may render to nothing
	switch {
	case strings.HasSuffix(head.Kind, "List") && head.Metadata.Name == "":
		for _, item := range head.Items {
			m.add(item, namespace)
		}
	case head.Kind != "":
		in := cmp.Or(head.Metadata.Namespace, namespace)
		m[model.Ref{Kind: kindOf(head.TypeMeta), Namespace: in, Name: head.Metadata.Name}] = object
	}
}

// kindOf adds the group to any kind but rolltop's own built-in ones, since two groups can have kinds of one name.
func kindOf(meta metav1.TypeMeta) model.Kind {
	group := meta.GroupVersionKind().Group
	if group == "" || kinds.Of(model.Kind(meta.Kind)).Version.Group == group {
		return model.Kind(meta.Kind)
	}
	return model.Kind(meta.Kind + "." + group)
}

// RefsWith returns the objects that are in either of two manifests, in order.
func (m Manifest) RefsWith(other Manifest) []model.Ref {
	all := maps.Clone(m)
	maps.Copy(all, other)
	return slices.SortedFunc(maps.Keys(all), model.Ref.Compare)
}

// TemplateOf returns an object's pod template, or nil if it has none.
func TemplateOf(object json.RawMessage) *corev1.PodTemplateSpec {
	var workload struct {
		Spec struct{ Template *corev1.PodTemplateSpec }
	}
	if json.Unmarshal(object, &workload) != nil || workload.Spec.Template == nil ||
		len(workload.Spec.Template.Spec.Containers) == 0 {
		return nil
	}
	return workload.Spec.Template
}
