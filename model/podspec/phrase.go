package podspec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// RestartAnnotation is what kubectl rollout restart sets on the pod template.
const RestartAnnotation = "kubectl.kubernetes.io/restartedAt"

var fieldWords = map[string]string{
	"labels": "label", "annotations": "annotation", "volumes": "volume", "volumeMounts": "mount", "ports": "port",
	"containers": string(model.App), "initContainers": string(model.Init), "serviceAccountName": "service account",
	"readinessProbe": "readiness probe", "livenessProbe": "liveness probe", "startupProbe": "startup probe",
}

// fieldName puts a path in a pod template into words.
func fieldName(path []string) (container, field string) {
	if len(path) > 1 {
		path = path[1:] // spec or metadata
	}
	if len(path) > 2 && (path[0] == "containers" || path[0] == "initContainers") {
		container, path = path[1], path[2:]
	}
	switch {
	case len(path) == 3 && path[0] == "resources":
		return container, path[2] + " " + strings.TrimSuffix(path[1], "s")
	case path[len(path)-1] == RestartAnnotation:
		return "", "restarted at"
	}
	words := slices.DeleteFunc(slices.Clone(path), func(word string) bool { return word == "httpGet" && len(path) > 2 })
	for i := range words {
		words[i] = strings.TrimSuffix(words[i], affinitySuffix)
	}
	if word, ok := fieldWords[words[0]]; ok {
		words[0] = word
	}
	return container, strings.Join(words, " ")
}

// What the API server fills in, and nobody meant.
var defaults = map[string]string{
	"defaultMode": "420", "protocol": "TCP", "scheme": "HTTP", "timeoutSeconds": "1", "periodSeconds": "10",
	"successThreshold": "1", "failureThreshold": "3", "terminationMessagePath": "/dev/termination-log",
	"terminationMessagePolicy": "File", "imagePullPolicy": "IfNotPresent", "resources": "{}", "metadata": "{}", "apiVersion": "v1",
}

// Fields whose value speaks for itself.
var selfEvident = []string{"value", "valueFrom", "name", "secretName", "claimName", "image", "fieldPath", "containerPort"}

// Fields that only hold others, and whose long names would push the values off the screen.
var wrappers = []string{"nodeSelectorTerms", "matchExpressions", "labelSelector", "matchLabels", "podAffinityTerm", "volumeClaimTemplate", "spec"}

const affinitySuffix = "DuringSchedulingIgnoredDuringExecution"

func phrase(path []string, node tree) string {
	field := ""
	if len(path) > 0 {
		field = path[len(path)-1]
	}
	switch node := node.(type) {
	case nil:
		return ""
	case string:
		if node == "" {
			return `""`
		}
		return node
	case float64:
		return strconv.FormatFloat(node, 'f', -1, 64)
	case []any:
		items := make([]string, len(node))
		for i, item := range node {
			items[i] = phrase(nil, item)
		}
		if field == "command" || field == "args" {
			return strings.Join(items, " ")
		}
		return strings.Join(items, "; ")
	case map[string]any:
		return objectPhrase(node)
	}
	return fmt.Sprint(node)
}

func objectPhrase(object map[string]any) string {
	var evident, nested, named []string
	for _, name := range slices.Sorted(maps.Keys(object)) {
		_, isObject := object[name].(map[string]any)
		switch value := phrase([]string{name}, object[name]); {
		case value == defaults[name]:
		case slices.Contains(selfEvident, name), object["values"] != nil: // key In a; b
			evident = append(evident, value)
		case slices.Contains(wrappers, name):
			nested = append(nested, value)
		case isObject:
			nested = append(nested, text.Join(" ", strings.TrimSuffix(name, affinitySuffix), strings.TrimSuffix(value, "{}")))
		default:
			named = append(named, text.Join(" ", strings.TrimSuffix(name, affinitySuffix), value))
		}
	}
	return cmp.Or(strings.Join(slices.Concat(evident, nested, named), " "), "{}")
}

// Phrase puts any part of a Kubernetes object on one line, without its default values.
func Phrase[T any](part T) string {
	var node tree
	encoded, _ := json.Marshal(part) // API types always encode
	_ = json.Unmarshal(encoded, &node)
	return strings.TrimPrefix(phrase(nil, node), "{}")
}
