package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
)

// A typeName is an object's API group and its kind, in lower case.
type typeName struct{ group, kind string }

func mistake(format string, arguments ...any) error {
	return fmt.Errorf(format+".\n"+giveWhatKubectlGets, arguments...)
}

// appendWorkloads adds those of a decoded object. implied is the type that the list around it gives it, since the
// items of a DeploymentList need not say theirs.
func appendWorkloads(workloads []Workload, object any, implied typeName) ([]Workload, error) {
	if object == nil {
		return workloads, nil
	}
	name, err := typeOf(object, implied)
	if err != nil {
		return nil, err
	}
	if kind, isWorkload := kinds.Find(name.group, name.kind); isWorkload {
		workload, err := workloadOf(object, kind)
		return append(workloads, workload), err
	}
	if name.isMisspelt() && !strings.HasSuffix(name.kind, "list") {
		kind, _ := field(object, "kind").(string)
		version, _ := field(object, "apiVersion").(string)
		return nil, mistake("Kubernetes has no kind %.60q in %.60q", kind, version)
	}
	return appendItems(workloads, field(object, "items"), name)
}

func typeOf(object any, implied typeName) (typeName, error) {
	switch object.(type) {
	case map[string]any:
	case []any:
		return typeName{}, errors.New("this is an array, not a Kubernetes object.\n" +
			"Make each item a document of its own, or put them under items in an object of kind List")
	default:
		return typeName{}, mistake("this is not a Kubernetes object, which has an apiVersion and a kind")
	}
	kind, kindIsWord := word(field(object, "kind"))
	version, versionIsWord := word(field(object, "apiVersion"))
	if !kindIsWord || !versionIsWord {
		return typeName{}, mistake("the kind and the apiVersion must each be one word")
	}
	name := typeName{implied.group, cmp.Or(kind, implied.kind)}
	if group, _, hasGroup := strings.Cut(version, "/"); hasGroup {
		name.group = group
	} else if version != "" {
		name.group = ""
	}
	// A folder may have other files in it, such as a chart's values. Those have no kind either.
	hasPods := field(object, "spec", "template", "spec", "containers") != nil
	if name.kind == "" && (name.group == appsv1.GroupName || hasPods) {
		return typeName{}, mistake("this object has no kind")
	}
	return name, nil
}

// isMisspelt reports whether a type that is no workload was meant to be one. Other projects have a StatefulSet of
// their own, but their groups have a dot.
func (t typeName) isMisspelt() bool {
	if t.group == appsv1.GroupName {
		return t.kind != model.ControllerRevision.Lower()
	}
	_, isWorkload := kinds.Find(appsv1.GroupName, t.kind)
	return isWorkload && !strings.Contains(t.group, ".")
}

// appendItems looks into any object with items, as kubectl does. Another project's AllowList can have anything there.
func appendItems(workloads []Workload, items any, owner typeName) (_ []Workload, err error) {
	implied := typeName{owner.group, strings.TrimSuffix(owner.kind, "list")}
	_, ofWorkloads := kinds.Find(implied.group, implied.kind)
	mustHoldObjects := ofWorkloads || owner == typeName{kind: "list"}
	list, isList := items.([]any)
	if mustHoldObjects && !isList && items != nil {
		return nil, mistake("the items of a List must each begin with a dash")
	}
	for i, item := range list {
		if _, hasKind := field(item, "kind").(string); !hasKind && !mustHoldObjects {
			continue
		}
		workloads, err = appendWorkloads(workloads, item, implied)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return workloads, nil
}

func workloadOf(object any, kind model.Kind) (Workload, error) {
	name, nameIsWord := word(field(object, "metadata", "name"))
	namespace, namespaceIsWord := word(field(object, "metadata", "namespace"))
	validName := len(validation.IsDNS1123Subdomain(name)) == 0
	validNamespace := namespace == "" || len(validation.IsDNS1123Label(namespace)) == 0
	switch {
	case !nameIsWord || !namespaceIsWord:
		return Workload{}, mistake("a %s has a name or namespace that needs quotes", kind.Name())
	case name == "":
		return Workload{}, mistake("a %s has no metadata.name", kind.Name())
	case !validName || !validNamespace:
		written, _ := field(object, "metadata", "name").(string)
		return Workload{}, mistake("%.100q is not a valid name", text.Join("/", namespace, written))
	}
	return Workload{
		Ref:      model.Ref{Kind: kind, Namespace: namespace, Name: name},
		Template: templateOf(field(object, "spec", "template")),
	}, nil
}

// templateOf leaves out a field of the wrong type, which is for the API server to refuse.
func templateOf(decoded any) (template *corev1.PodTemplateSpec) {
	encoded, _ := json.Marshal(decoded) // it was read as JSON
	_ = json.Unmarshal(encoded, &template)
	return template
}

// field follows a path of keys, in any letter case. It returns nil if there is no such field.
func field(value any, path ...string) any {
	for _, name := range path {
		object, _ := value.(map[string]any)
		value = object[name]
		for key, other := range object {
			if value == nil && strings.EqualFold(key, name) {
				value = other
			}
		}
	}
	return value
}

// word returns a kind or a name in lower case, which is empty if it is missing. A list, an object, a number or a
// boolean is no word.
func word(value any) (_ string, isWord bool) {
	s, isText := value.(string)
	return strings.ToLower(strings.TrimSpace(s)), isText || value == nil
}
