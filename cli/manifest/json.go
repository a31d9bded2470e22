package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// fieldsRead are the only ones that are converted. The others are most of a file.
var fieldsRead = []string{
	"apiversion", "kind", "metadata", "name", "namespace", "items",
	"spec", "template", "initcontainers", "containers", "image",
}

// A converter turns valid JSON into the nodes of YAML, whose own parser refuses some of JSON's escapes.
type converter struct {
	document []byte
	tokens   *json.Decoder
	line     int
}

func newConverter(document []byte, line int) *converter {
	tokens := json.NewDecoder(bytes.NewReader(document))
	tokens.UseNumber()
	return &converter{document, tokens, line}
}

func (c *converter) token() json.Token {
	defer c.countLinesFrom(c.tokens.InputOffset())
	token, _ := c.tokens.Token() // the document is valid
	return token
}

func (c *converter) skip() {
	defer c.countLinesFrom(c.tokens.InputOffset())
	_ = c.tokens.Decode(&json.RawMessage{}) // the document is valid
}

func (c *converter) countLinesFrom(offset int64) {
	c.line += bytes.Count(c.document[offset:c.tokens.InputOffset()], []byte("\n"))
}

func (c *converter) next() *yaml.Node {
	token := c.token()
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: c.line}
	switch token := token.(type) {
	case json.Delim:
		node.Kind = yaml.MappingNode
		if token == '[' {
			node.Kind = yaml.SequenceNode
		}
		for c.tokens.More() {
			child := c.next()
			isKey := node.Kind == yaml.MappingNode && len(node.Content)%2 == 0
			if isKey && !slices.Contains(fieldsRead, strings.ToLower(child.Value)) {
				c.skip()
				continue
			}
			node.Content = append(node.Content, child)
		}
		c.token()
	case string:
		node.Tag, node.Value = "!!str", token
	case nil:
		node.Tag = "!!null"
	default:
		node.Value = fmt.Sprint(token)
	}
	return node
}
