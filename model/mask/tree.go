package mask

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Tree masks a decoded JSON object of any kind in place, wherever in it a pod's spec may be. What is a credential in
// one place is hidden in the others too.
func Tree(node any) { new(Known).tree(node) }

// document returns a masked copy of JSON, and learns its credentials.
func (k *Known) document(encoded []byte) ([]byte, error) {
	var tree any
	if err := json.Unmarshal(encoded, &tree); err != nil {
		return nil, err
	}
	k.tree(tree)
	return json.Marshal(tree)
}

func (k *Known) tree(node any) {
	first := walker{masker: masker{known: k}}
	first.walk(node)
	if slices.ContainsFunc(first.declared, k.isNew) {
		k.learn(first.declared, strings.Join(first.public, "\n"))
		second := walker{masker: masker{known: k}}
		second.walk(node)
	}
}

// A walker masks the fields that hold free text. Names, labels and images stay, since objects are found by them.
type walker struct {
	masker
	// declared are the credentials of the spec, and public the strings that are never masked.
	declared, public []string
}

func (w *walker) walk(node any) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			w.walk(item)
		}
	case map[string]any:
		var c command // the arguments go on from the command
		w.arguments(&c, node["command"])
		w.arguments(&c, node["args"])
		for _, field := range slices.Sorted(maps.Keys(node)) {
			node[field] = w.field(field, node[field])
		}
	case string:
		w.public = append(w.public, node)
	}
}

func (w *walker) field(field string, node any) any {
	s, isText := node.(string)
	switch field {
	case "command", "args":
		if isText {
			return w.setting("", s)
		}
	case "env", "httpHeaders", "headers":
		items, _ := node.([]any)
		for _, item := range items {
			w.namedValue(item)
		}
		w.valuesByName(node)
	case "annotations", "options", "volumeAttributes", "jsonBody", "templateVariables":
		w.valuesByName(node)
	case "webhooks": // Flagger's, which get their tokens as metadata
		items, _ := node.([]any)
		for _, item := range items {
			fields, _ := item.(map[string]any)
			w.valuesByName(fields["metadata"])
		}
		w.walk(node)
	case "message", "path", "url", "address", "repository", "query", "body", "cmd":
		if isText {
			return w.text(s)
		}
		w.walk(node)
	case "clientSecret":
		if isText {
			return w.named(field, s)
		}
		w.walk(node)
	default:
		w.walk(node)
	}
	return node
}

// declare notes that what has been hidden since a count is the object's own, and not a guess about a message.
func (w *walker) declare(since int) { w.declared = append(w.declared, w.hidden[since:]...) }

// arguments are a command's words, or the names and values that Argo Rollouts gives an analysis.
func (w *walker) arguments(c *command, node any) {
	items, _ := node.([]any)
	for i, item := range items {
		if word, isWord := item.(string); isWord {
			since := len(w.hidden)
			items[i] = w.argument(c, word)
			w.declare(since)
		} else {
			w.namedValue(item)
		}
	}
}

func (w *walker) namedValue(node any) {
	fields, _ := node.(map[string]any)
	label, isNamed := fields["name"].(string)
	if !isNamed {
		label, _ = fields["key"].(string)
	}
	if value, isText := fields["value"].(string); isText {
		since := len(w.hidden)
		fields["value"] = w.named(label, value)
		w.declare(since)
	}
	w.public = append(w.public, label)
	w.walk(fields["valueFrom"])
}

func (w *walker) valuesByName(node any) {
	values, _ := node.(map[string]any)
	for label, item := range values {
		value, isText := item.(string)
		switch {
		case !isText:
			w.valuesByName(item)
		case strings.HasPrefix(label, "checksum/"):
		default:
			values[label] = w.annotation(label, value)
		}
	}
}

// bookkeeping begins the annotations in which tools refer to other objects. A replay follows those references.
var bookkeeping = []string{
	"kubectl.kubernetes.io/update-source-id", "argocd.argoproj.io/tracking-id", "meta.helm.sh/", "rollout.argoproj.io/", "rolltop/",
}

func (w *walker) annotation(label, value string) string {
	// kubectl, kapp and others keep a copy of the whole object in an annotation.
	var copied any
	hasSpec := strings.Contains(value, `"containers"`) || strings.Contains(value, `"apiVersion"`)
	if hasSpec && json.Unmarshal([]byte(value), &copied) == nil {
		if _, isObject := copied.(map[string]any); isObject {
			w.walk(copied)
			encoded, _ := json.Marshal(copied) // it has just been decoded
			return string(encoded)
		}
	}
	if slices.ContainsFunc(bookkeeping, func(start string) bool { return strings.HasPrefix(label, start) }) {
		return w.text(value)
	}
	_, withoutDomain, hasDomain := strings.Cut(label, "/")
	if hasDomain {
		label = withoutDomain
	}
	return w.named(label, value)
}
