package manifest

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	maxBytes = 32 << 20
	// maxValues bounds memory, since a decoded value takes some hundred bytes however short it is.
	maxValues    = 3_000_000
	maxDocuments = 250_000
)

var (
	errTooManyValues    = errors.New("it has more than the limit of 3,000,000 values.\nSplit the file")
	errTooManyDocuments = errors.New("it has more than the limit of 250,000 documents.\nSplit the file")
	errAliasesTooLarge  = errors.New("its aliases add more than the limit of 32 MiB.\nUse fewer, or split the file")
)

// checkSize refuses a file that would take far more memory to decode than its length suggests.
func checkSize(content string) error {
	values := 0
	// Every value has one of these beside it, so they can be counted without parsing.
	for _, mark := range []string{",", "[", "{", ": ", ":\t", ":\n", "? ", "- ", "-\t", "-\n"} {
		values += strings.Count(content, mark)
	}
	switch {
	case values > maxValues:
		return errTooManyValues
	case strings.Count(content, "\n---") > maxDocuments:
		return errTooManyDocuments
	case strings.Contains(content, "*") && aliasedBytes(content) > maxBytes:
		return errAliasesTooLarge
	}
	return nil
}

// aliasedBytes is how much a file grows when each alias is written out, as kubectl's decoder does. It counts up to
// the first syntax error, which is that decoder's to report.
func aliasedBytes(content string) (added int) {
	anchored := map[*yaml.Node]int{}
	var sizeOf func(*yaml.Node) int
	sizeOf = func(node *yaml.Node) int {
		if node.Kind == yaml.AliasNode {
			added += anchored[node.Alias]
			return anchored[node.Alias]
		}
		size := 1 + len(node.Value)
		for _, child := range node.Content {
			size = min(size+sizeOf(child), maxBytes+1) // aliases of aliases would overflow
		}
		if node.Anchor != "" {
			anchored[node] = size
		}
		return size
	}
	for decoder := yaml.NewDecoder(strings.NewReader(content)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return added
		}
		sizeOf(&document)
	}
}

// checkSeparated refuses two objects with no --- between them. kubectl would take only one, and say nothing.
func checkSeparated(content string) error {
	number, firstAt := 0, map[string]int{}
	for line := range strings.Lines(content) {
		number++
		key, _, isField := strings.Cut(line, ":")
		key = strings.ToLower(key)
		switch {
		case strings.HasPrefix(line, "---"):
			clear(firstAt)
		case !isField || key != "kind" && key != "items":
		case firstAt[key] > 0:
			return fmt.Errorf("line %d: %s is on line %d too, so two objects run together.\n"+
				"Put a line of --- between documents", number, key, firstAt[key])
		default:
			firstAt[key] = number
		}
	}
	return nil
}
