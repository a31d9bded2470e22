package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	// maxValues bounds each document, since a parsed value takes some hundred bytes however short it is.
	// It also bounds what the aliases of a file add.
	maxValues    = 3_000_000
	maxDepth     = 1000
	maxDocuments = 250_000
)

var (
	// Each value has one of these marks beside it, so they can be counted before anything is parsed.
	jsonMarks = []string{",", "[", "{"}
	yamlMarks = []string{",", "[", "{", "#", ":", "?", "- ", "-\t", "-\n", "-\r", "-\u0085", "-\u2028", "-\u2029"}

	errTooLarge = errors.New("this document has more than the limit of 3,000,000 values.\n" +
		"Split it into several, with a line of --- between them")
	errAliases = errors.New("aliases add more than the limit of 3,000,000 values.\nUse fewer, or split the file")
	errTooMany = errors.New("there are more than the limit of 250,000 documents.\nSplit the file")
	errTooDeep = errors.New("this is nested deeper than the limit of 1,000 levels.\nCheck that it is the right file")

	linePrefix = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
)

// A part is the text between two document markers.
type part struct {
	text []byte
	// linesBefore turns a line of the part into a line of the file.
	linesBefore int
}

// parts splits a file as kubectl does, and at "..." too.
func parts(content []byte) iter.Seq[part] {
	return func(yield func(part) bool) {
		var from, at, lines, linesBefore int
		for line := range bytes.Lines(content) {
			length := markerLength(line)
			if length > 0 {
				if !yield(part{content[from:at], linesBefore}) {
					return
				}
				from, linesBefore = at+length, lines
			}
			at += len(line)
			lines++
		}
		yield(part{content[from:], linesBefore})
	}
}

func markerLength(line []byte) int {
	switch {
	case bytes.HasPrefix(line, []byte("---")) && !bytes.HasPrefix(line, []byte("----")):
		return len("---")
	case bytes.HasPrefix(line, []byte("...")) && len(bytes.TrimSpace(line[:min(len(line), 4)])) == len("..."):
		return len("...")
	case bytes.HasPrefix(line, []byte("%YAML ")):
		return len(bytes.TrimSpace(line))
	}
	return 0
}

// at puts a fault on a line of the part.
func (p part) at(line int, err error) error {
	return fmt.Errorf("line %d: %w", p.linesBefore+line, err)
}

// eachDocument parses a part. In JSON, documents follow each other with no marker.
func (p part) eachDocument(take func(*yaml.Node) error) error {
	text := bytes.TrimSpace(p.text)
	if len(text) == 0 {
		return nil
	}
	if text[0] != '{' && text[0] != '[' {
		return p.eachYAML(take)
	}
	decoder := json.NewDecoder(bytes.NewReader(p.text))
	for line, offset := 1, int64(0); ; offset = decoder.InputOffset() {
		var document json.RawMessage
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && offset == 0: // YAML can begin with a brace too
			return p.eachYAML(take)
		case err != nil:
			return p.at(line, fmt.Errorf("what follows this document is not JSON: %w.\n%s", err, separateThem))
		}
		line += bytes.Count(p.text[offset:decoder.InputOffset()-int64(len(document))], []byte("\n"))
		if isTooLarge(document, jsonMarks) {
			return p.at(line, errTooLarge)
		}
		converter := newConverter(document, line)
		err = take(converter.next())
		if err != nil {
			return err
		}
		line = converter.line
	}
}

func (p part) eachYAML(take func(*yaml.Node) error) error {
	if isTooLarge(p.text, yamlMarks) {
		return p.at(1, errTooLarge)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(p.text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return p.syntaxError(err)
		}
		err = take(document.Content[0])
		if err != nil {
			return err
		}
	}
}

func (p part) syntaxError(err error) error {
	line, cause := 1, err.Error()
	if match := linePrefix.FindStringSubmatch(cause); match != nil {
		number, _ := strconv.Atoi(match[1]) // there is none for the first line
		line, cause = max(number, 1), strings.TrimPrefix(cause, match[0])
	}
	if strings.Contains(cause, "cannot start any token") {
		cause = "it is indented with a tab, or has a character such as @ or ` outside quotes"
	}
	return p.at(line, fmt.Errorf("this is not valid YAML or JSON: %.200s.\n%s", cause, giveWhatKubectlGets))
}

func isTooLarge(document []byte, marks []string) bool {
	if len(document) <= maxValues {
		return false
	}
	values := 0
	for _, mark := range marks {
		values += bytes.Count(document, []byte(mark))
	}
	return values > maxValues
}
