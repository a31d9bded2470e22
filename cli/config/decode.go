package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rolltop/rolltop/cli/textfile"
)

const maxSize = 1 << 20

// A document is the file's shape, with names as foldNames leaves them. Values stay nodes, so that a mistake in one
// can be given its line.
type document struct {
	Theme    yaml.Node `yaml:"theme"`
	ASCII    yaml.Node `yaml:"ascii"`
	Bell     yaml.Node `yaml:"bell"`
	Mouse    yaml.Node `yaml:"mouse"`
	Scrape   yaml.Node `yaml:"scrape"`
	Colors   fields    `yaml:"colors"`
	Keys     fields    `yaml:"keys"`
	Contexts struct {
		ReadOnly  yaml.Node `yaml:"readonly"`
		Protected yaml.Node `yaml:"protected"`
		Unknown   fields    `yaml:",inline"`
	} `yaml:"contexts"`
	Unknown fields `yaml:",inline"`
}

type fields map[string]yaml.Node

// each goes through the fields in the order of the file, until set fails.
func (f fields) each(set func(name string, value yaml.Node) error) error {
	byLine := func(a, b string) int { return cmp.Or(f[a].Line-f[b].Line, f[a].Column-f[b].Column) }
	for _, name := range slices.SortedFunc(maps.Keys(f), byLine) {
		if err := set(name, f[name]); err != nil {
			return at(f[name], err)
		}
	}
	return nil
}

func (c *Config) read(file io.Reader) error {
	content, err := textfile.Read(file, maxSize)
	if err != nil {
		return err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	for {
		var root yaml.Node
		err := decoder.Decode(&root)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("%s.\nIndent with spaces, and quote a value that starts with * or #",
				strings.TrimPrefix(err.Error(), "yaml: "))
		}
		foldNames(&root)
		var d document
		if err := root.Decode(&d); err != nil {
			return inPlainWords(err)
		}
		if err := c.apply(d); err != nil {
			return err
		}
	}
}

var otherSpellings = strings.NewReplacer("-", "", "_", "", " ", "", "colour", "color")

// foldNames gives each name one spelling: Read-Only and read_only both become readonly.
func foldNames(node *yaml.Node) {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			child.Value = otherSpellings.Replace(strings.ToLower(child.Value))
			child.Tag = "!!str" // or the decoder would pass over the name null, and merge what is under <<
		}
		foldNames(child)
	}
}

var (
	wrongShape   = regexp.MustCompile(`(?s)cannot unmarshal .*`)
	repeatedName = regexp.MustCompile(`mapping key (".*") already defined at (line \d+)`)
)

// inPlainWords rewords the decoder's first complaint, which names Go's types.
func inPlainWords(err error) error {
	complaint := strings.TrimPrefix(err.Error(), "yaml: ")
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		complaint = mismatch.Errors[0]
	}
	complaint = wrongShape.ReplaceAllString(complaint, "expected lines of the form name: value")
	return errors.New(repeatedName.ReplaceAllString(complaint, "$1 is set on $2 too: keep one"))
}

func (c *Config) apply(d document) error {
	return cmp.Or(
		d.Unknown.each(noSuchSetting("", "theme, colors, ascii, bell, mouse, scrape, keys and contexts")),
		d.Contexts.Unknown.each(noSuchSetting("contexts.", "read-only and protected")),
		c.setTheme(d.Theme),
		setSwitch(&c.Theme.ASCII, d.ASCII),
		setSwitch(&c.Bell, d.Bell),
		setSwitch(&c.Mouse, d.Mouse),
		setSwitch(&c.Scrape, d.Scrape),
		d.Colors.each(func(tone string, color yaml.Node) error { return c.Theme.SetColor(tone, word(color)) }),
		d.Keys.each(c.setKeys),
		c.addPatterns(&c.readOnly, d.Contexts.ReadOnly),
		c.addPatterns(&c.protected, d.Contexts.Protected),
	)
}

func noSuchSetting(prefix, known string) func(string, yaml.Node) error {
	return func(name string, _ yaml.Node) error {
		return fmt.Errorf("there is no setting %q: there are %s", prefix+name, known)
	}
}

func (c *Config) setTheme(name yaml.Node) error {
	if name.IsZero() {
		return nil
	}
	return at(name, c.Theme.SetName(word(name)))
}

func setSwitch(on *bool, value yaml.Node) error {
	if value.IsZero() {
		return nil
	}
	unquoted := yaml.Node{Kind: resolved(value).Kind, Value: strings.ToLower(word(value))}
	if unquoted.Decode(on) != nil {
		return at(value, fmt.Errorf("%q is neither true nor false", unquoted.Value))
	}
	return nil
}

func (c *Config) setKeys(binding string, value yaml.Node) error {
	var keys []string
	err := eachItem(value, func(key string) error {
		keys = append(keys, key)
		return nil
	})
	if err != nil {
		return err
	}
	return c.Keys.Rebind(binding, keys)
}

// eachItem takes one value or a list of them, and leaves out the empty ones.
func eachItem(value yaml.Node, take func(string) error) error {
	if value.IsZero() {
		return nil
	}
	value = resolved(value)
	items := value.Content
	if value.Kind != yaml.SequenceNode {
		items = []*yaml.Node{&value}
	}
	for _, item := range items {
		var err error
		switch hasOwnTag := !strings.HasPrefix(item.Tag, "!!"); {
		case item.Kind != yaml.ScalarNode:
			err = errors.New("expected a value, or a list such as [a, b]")
		case item.Value != "":
			err = take(item.Value)
		case hasOwnTag:
			err = fmt.Errorf("YAML reads %s as a tag, not a value: leave out the !", item.Tag)
		}
		if err != nil {
			return at(*item, err)
		}
	}
	return nil
}

func resolved(value yaml.Node) yaml.Node { return *cmp.Or(value.Alias, &value) }

func word(value yaml.Node) string { return strings.TrimSpace(resolved(value).Value) }

// A lineError begins with its line in the file.
type lineError struct{ error }

// at gives an error the line of a value, unless the error is nil or has a line already.
func at(value yaml.Node, err error) error {
	if _, hasLine := errors.AsType[lineError](err); hasLine || err == nil {
		return err
	}
	return lineError{fmt.Errorf("line %d: %w", value.Line, err)}
}
