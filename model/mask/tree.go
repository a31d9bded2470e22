package mask

import (
	"encoding/json"
	"strings"
)

// Tree masks a decoded JSON object of any kind in place, wherever in it a pod's spec may be.
func Tree(node any) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			Tree(item)
		}
	case map[string]any:
		for field, value := range node {
			switch field {
			case "env", "httpHeaders":
				namedValues(value)
			case "args", "command":
				arguments(value)
			case "annotations":
				annotations(value)
			case "message", "path":
				if s, ok := value.(string); ok {
					node[field] = Text(s)
				}
			default:
				Tree(value)
			}
		}
	}
}

// JSON returns a masked copy of a JSON document.
func JSON(document []byte) ([]byte, error) {
	var tree any
	if err := json.Unmarshal(document, &tree); err != nil {
		return nil, err
	}
	Tree(tree)
	return json.Marshal(tree)
}

func namedValues(node any) {
	items, _ := node.([]any)
	for _, item := range items {
		pair, _ := item.(map[string]any)
		name, _ := pair["name"].(string)
		if value, ok := pair["value"].(string); ok {
			pair["value"] = Named(name, value)
		}
	}
}

// CommandLine joins a command's words, masked.
func CommandLine(words []string) string {
	masked := make([]string, len(words))
	for i, word := range words {
		masked[i] = argument(words[max(i-1, 0)], word)
	}
	return strings.Join(masked, " ")
}

func argument(previous, word string) string {
	if credentialFlag.MatchString(previous) && !strings.HasPrefix(word, "--") {
		return Named("password", word)
	}
	if name, value, ok := strings.Cut(word, "="); ok && !strings.ContainsAny(name, " \n:/") {
		return name + "=" + Named(name, value)
	}
	return Text(word)
}

func arguments(node any) {
	items, _ := node.([]any)
	previous := ""
	for i, item := range items {
		word, _ := item.(string)
		items[i], previous = argument(previous, word), word
	}
}

func annotations(node any) {
	values, _ := node.(map[string]any)
	for name, item := range values {
		value, _ := item.(string)
		// kubectl, kapp and others keep a copy of the whole object in an annotation.
		if strings.HasPrefix(value, "{") && strings.Contains(value, `"containers"`) {
			if masked, err := JSON([]byte(value)); err == nil {
				values[name] = string(masked)
				continue
			}
		}
		if strings.HasPrefix(name, "checksum/") {
			continue
		}
		values[name] = Named(name, value)
	}
}
