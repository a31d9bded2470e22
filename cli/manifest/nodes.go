package manifest

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// Nodes are read where they are, and never decoded: decoding makes a copy for each alias.

// absent stands for a field that is not there.
var absent = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}

// measure refuses a document that would take too long to walk. It follows aliases, which may form a circle.
func (r *reader) measure(node *yaml.Node, depth int, aliased bool) error {
	if aliased {
		r.aliasedValues++
	}
	switch {
	case depth > maxDepth:
		return r.at(node.Line, errTooDeep)
	case r.aliasedValues > maxValues:
		return r.at(node.Line, errAliases)
	case node.Kind == yaml.AliasNode:
		return r.measure(node.Alias, depth+1, true)
	}
	for _, child := range node.Content {
		err := r.measure(child, depth+1, aliased)
		if err != nil {
			return err
		}
	}
	return nil
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// keysOf returns where in a mapping's content a key is, in any letter case.
func keysOf(mapping *yaml.Node, name string) (places []int) {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if strings.EqualFold(resolved(mapping.Content[i]).Value, name) {
			places = append(places, i)
		}
	}
	return places
}

// field follows a path of keys.
func field(node *yaml.Node, path ...string) *yaml.Node {
	for _, name := range path {
		node = member(resolved(node), name)
	}
	return node
}

// member takes the last value of a key that is repeated, as kubectl does, or else one that << brings in.
func member(mapping *yaml.Node, name string) *yaml.Node {
	if places := keysOf(mapping, name); len(places) > 0 {
		return resolved(mapping.Content[places[len(places)-1]+1])
	}
	for _, place := range keysOf(mapping, "<<") {
		merged := mapping.Content[place+1 : place+2]
		if merged[0].Kind == yaml.SequenceNode {
			merged = merged[0].Content
		}
		for _, source := range merged {
			if value := field(source, name); value != absent {
				return value
			}
		}
	}
	return absent
}

// word returns a kind or a name in lower case. It keeps enough of one that is too long for it still to be invalid.
func word(node *yaml.Node) string {
	const enough = 300
	if isNull(node) {
		return ""
	}
	return strings.ToLower(strings.TrimSpace(node.Value[:min(len(node.Value), enough)]))
}

// isWord is false of a list or an object, and of a number or boolean, which the API server would not take as a name.
func isWord(node *yaml.Node) bool {
	tag := node.ShortTag()
	return node.Kind == yaml.ScalarNode && tag != "!!int" && tag != "!!float" && tag != "!!bool"
}
