package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A placedError begins with its line in the file.
type placedError struct{ error }

// at gives an error the line of a node, unless it has a line already.
func at(node *yaml.Node, err error) error {
	if _, placed := errors.AsType[placedError](err); placed {
		return err
	}
	return placedError{fmt.Errorf("line %d: %w", node.Line, err)}
}

func eachField(mapping *yaml.Node, set func(name string, value *yaml.Node) error) error {
	if mapping.Kind != yaml.MappingNode && mapping.Tag != "!!null" {
		return at(mapping, errors.New("expected lines of the form name: value"))
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], cmp.Or(pair[1].Alias, pair[1])
		name := strings.TrimSpace(key.Value)
		if earlier, repeated := seen[fold(name)]; repeated {
			return at(key, fmt.Errorf("%s is set on line %d too: keep one", name, earlier))
		}
		seen[fold(name)] = key.Line
		if err := set(name, value); err != nil {
			return at(key, err)
		}
	}
	return nil
}

// fold makes the spellings of a setting's name the same.
func fold(name string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "", "colour", "color").Replace(strings.ToLower(name))
}

func readSwitch(value *yaml.Node, on *bool) error {
	word := yaml.Node{Kind: value.Kind, Value: strings.ToLower(strings.TrimSpace(value.Value))}
	if word.Decode(on) != nil {
		return fmt.Errorf("%q is neither true nor false", word.Value)
	}
	return nil
}

// scalars takes one value or a list of them, and leaves out the empty ones.
func scalars(node *yaml.Node) (values []*yaml.Node, err error) {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	for _, item := range items {
		switch hasOwnTag := !strings.HasPrefix(item.Tag, "!!"); {
		case item.Kind != yaml.ScalarNode:
			return nil, at(item, errors.New("expected a value, or a list such as [a, b]"))
		case item.Value != "":
			values = append(values, item)
		case hasOwnTag:
			return nil, at(item, fmt.Errorf("YAML reads %s as a tag, not a value: leave out the !", item.Tag))
		}
	}
	return values, nil
}

// withLine gives a syntax error its line where the parser has not: that is the first at which the error arises.
func withLine(content []byte, syntax error) string {
	cause := strings.TrimPrefix(syntax.Error(), "yaml: ")
	if strings.HasPrefix(cause, "line ") {
		return cause
	}
	lines := slices.Collect(bytes.Lines(content))
	first := sort.Search(len(lines), func(last int) bool {
		var document yaml.Node
		err := yaml.Unmarshal(slices.Concat(lines[:last+1]...), &document)
		return err != nil && err.Error() == syntax.Error()
	})
	if first == len(lines) { // it is in a later document
		return cause
	}
	return fmt.Sprintf("line %d: %s", first+1, cause)
}
