// Package manifest finds the workloads in what is given to kubectl apply. It refuses a file in which one could be
// overlooked, and takes memory in proportion to the file.
package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
)

// The next steps that errors offer.
const (
	giveWhatKubectlGets = "Give rolltop what you give kubectl apply, after any templating"
	separateThem        = "Put a line of --- between documents"
)

// A Workload is one that a manifest describes.
type Workload struct {
	model.Ref
	// Images are by container name, with those of init containers. It is nil if the manifest names none.
	Images map[string]string
}

// Workloads reads YAML or JSON. Other kinds of object are skipped.
func Workloads(content []byte) ([]Workload, error) {
	// Files that were joined keep their byte order marks.
	content = bytes.ReplaceAll(content, []byte("\n\ufeff"), []byte("\n"))
	var r reader
	for r.part = range parts(content) {
		err := r.eachDocument(r.readDocument)
		if err != nil {
			return nil, err
		}
	}
	return r.workloads, nil
}

type reader struct {
	part
	workloads     []Workload
	documents     int
	aliasedValues int
}

// A typeName is an object's API group and its kind, in lower case.
type typeName struct{ group, kind string }

func (r *reader) fault(node *yaml.Node, format string, arguments ...any) error {
	return r.at(node.Line, fmt.Errorf(format+".\n"+giveWhatKubectlGets, arguments...))
}

func (r *reader) readDocument(document *yaml.Node) error {
	r.documents++
	if r.documents > maxDocuments {
		return r.at(document.Line, errTooMany)
	}
	err := r.measure(document, 0, false)
	if err != nil {
		return err
	}
	if document.Kind == yaml.SequenceNode {
		return r.at(document.Line, errors.New("this is an array, not a Kubernetes object.\n"+
			"Make each item a document of its own, or put them under items in an object of kind List"))
	}
	return r.readObject(document, typeName{})
}

// readObject takes what the list around an object implies, since the items of a DeploymentList need not say it.
func (r *reader) readObject(object *yaml.Node, implied typeName) error {
	if isNull(object) {
		return nil
	}
	name, err := r.typeOf(object, implied)
	if err != nil {
		return err
	}
	if kind, isWorkload := kinds.Find(name.group, name.kind); isWorkload {
		return r.readWorkload(object, kind)
	}
	if name.isMisspelt() && !strings.HasSuffix(name.kind, "list") {
		return r.fault(object, "Kubernetes has no kind %.60q in %.60q",
			field(object, "kind").Value, field(object, "apiVersion").Value)
	}
	return r.readItems(field(object, "items"), name)
}

func (r *reader) typeOf(object *yaml.Node, implied typeName) (typeName, error) {
	kind, version := field(object, "kind"), field(object, "apiVersion")
	switch {
	case object.Kind != yaml.MappingNode:
		return typeName{}, r.fault(object, "this is not a Kubernetes object, which has an apiVersion and a kind")
	case !isWord(kind) || !isWord(version):
		return typeName{}, r.fault(object, "the kind and the apiVersion must each be one word")
	}
	if first, second := repeatedKey(object); second != nil {
		return typeName{}, r.at(second.Line, fmt.Errorf("%s is on line %d too, so two objects run together.\n%s",
			word(resolved(second)), r.linesBefore+first.Line, separateThem))
	}
	name := typeName{implied.group, cmp.Or(word(kind), implied.kind)}
	if group, _, hasGroup := strings.Cut(word(version), "/"); hasGroup {
		name.group = group
	} else if word(version) != "" {
		name.group = ""
	}
	// A folder may have other files in it, such as a chart's values. Those have no kind either.
	hasPods := !isNull(field(object, "spec", "template", "spec", "containers"))
	if name.kind == "" && (name.group == appsv1.GroupName || hasPods) {
		return typeName{}, r.fault(object, "this object has no kind")
	}
	return name, nil
}

// repeatedKey finds where a second object begins in the same document. Any other repeat is left to kubectl.
func repeatedKey(object *yaml.Node) (first, second *yaml.Node) {
	places := keysOf(object, "kind")
	if len(places) < 2 {
		places = keysOf(object, "items")
	} else if word(object.Content[places[0]+1]) == word(field(object, "kind")) && len(keysOf(object, "metadata")) == 1 {
		return nil, nil
	}
	if len(places) < 2 {
		return nil, nil
	}
	return object.Content[places[0]], object.Content[places[1]]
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

// readItems looks into any object with items, as kubectl does. Another project's AllowList can have anything there.
func (r *reader) readItems(items *yaml.Node, owner typeName) error {
	implied := typeName{owner.group, strings.TrimSuffix(owner.kind, "list")}
	_, ofWorkloads := kinds.Find(implied.group, implied.kind)
	mustHoldObjects := ofWorkloads || owner == typeName{kind: "list"}
	if items.Kind != yaml.SequenceNode {
		if mustHoldObjects && !isNull(items) {
			return r.fault(items, "the items of a List must each begin with a dash")
		}
		return nil
	}
	for _, item := range items.Content {
		item = resolved(item)
		if !mustHoldObjects && field(item, "kind").ShortTag() != "!!str" {
			continue
		}
		err := r.readObject(item, implied)
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readWorkload(object *yaml.Node, kind model.Kind) error {
	name, namespace := field(object, "metadata", "name"), field(object, "metadata", "namespace")
	ref := model.Ref{Kind: kind, Namespace: word(namespace), Name: word(name)}
	validName := len(validation.IsDNS1123Subdomain(ref.Name)) == 0
	validNamespace := ref.Namespace == "" || len(validation.IsDNS1123Label(ref.Namespace)) == 0
	switch {
	case name.Kind == yaml.ScalarNode && ref.Name == "":
		return r.fault(object, "a %s has no metadata.name", kind.Name())
	case !isWord(name) || !isWord(namespace):
		return r.fault(name, "a %s has a name or namespace that needs quotes", kind.Name())
	case !validName || !validNamespace:
		return r.fault(name, "%.100q is not a valid name", text.Join("/", namespace.Value, name.Value))
	}
	r.workloads = append(r.workloads, Workload{ref, imagesOf(field(object, "spec", "template", "spec"))})
	return nil
}

func imagesOf(podSpec *yaml.Node) (images map[string]string) {
	for _, list := range []string{"initContainers", "containers"} {
		for _, container := range field(podSpec, list).Content {
			name, image := word(field(container, "name")), field(container, "image")
			if name == "" || isNull(image) || image.Value == "" {
				continue
			}
			if images == nil {
				images = map[string]string{}
			}
			images[name] = strings.TrimSpace(image.Value)
		}
	}
	return images
}
