package mask

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model/text"
)

// escapedColour is a colour code as a JSON log has it.
var escapedColour = regexp.MustCompile(`\\+(u001[bB]|x1[bB]|033)\[[\d;]*m`)

// A Log masks the lines of one log in their order, since a credential can run over several. The zero value is at the
// start of a log.
type Log struct {
	key keyBlock
	// announced is the name in a "name: DB_PASSWORD" whose "value:" has yet to come.
	announced name
	block     yamlBlock
}

// A yamlBlock is the value of a credential that is written below its name, further in.
type yamlBlock struct {
	open bool
	// literal says that the name was followed by | or >, so that the lines cannot be fields of their own.
	literal bool
	indent  int
}

// Mask returns a masked copy of the next lines. known may be nil.
func (l *Log) Mask(lines []Line, known *Known) []Line {
	m := masker{known: known}
	masked := slices.Clone(lines)
	for i, line := range masked {
		masked[i].masked = l.maskLine(&m, line.raw)
	}
	return masked
}

// maskLine searches a line as it would be shown, since a colour code can stand between a name and its value.
// A line with no credential comes back as it was.
func (l *Log) maskLine(m *masker, raw string) string {
	content := strings.TrimRight(raw, "\r")
	line := text.Clean(content)
	if strings.Contains(line, `\`) {
		line = escapedColour.ReplaceAllString(line, "")
	}
	spans := l.block.appendValue(nil, line)
	spans = l.key.appendBody(spans, line)
	spans = l.appendNamed(spans, line)
	spans = appendURLs(spans, line)
	spans = appendPatterns(spans, line)
	spans = appendArguments(spans, line)
	spans = m.known.appendValues(spans, line)
	spans = slices.DeleteFunc(spans, func(s span) bool { return s.touchesMask(line) })
	if len(spans) == 0 {
		return raw
	}
	return m.cover(line, spans) + raw[len(content):]
}

// appendNamed finds what the word before it gives away, and the words that are tokens themselves.
func (l *Log) appendNamed(spans []span, line string) []span {
	for at := 0; at < len(line); {
		if !isInName(line[at]) {
			at += escapeLength(line, at)
			continue
		}
		word := span{at, skip(line, at, isInName)}
		at = word.to
		if from := tokenIn(line[word.from:word.to]); from >= 0 {
			spans = append(spans, span{word.from + from, word.to})
			continue
		}
		if v, found := l.credentialAfter(line, word); found {
			spans = append(spans, v.span)
			at = max(at, v.to)
		}
	}
	return spans
}

// escapeLength keeps the n of \n and the 26 of %26 out of the next word.
func escapeLength(line string, at int) int {
	switch next := byteAt(line, at+1); {
	case strings.HasPrefix(line[at:], `\u00`):
		return len(`\u0026`)
	case line[at] == '\\' && (next == 'n' || next == 't'):
		return len(`\n`)
	case line[at] == '%' && (next == '2' || next == '3'):
		return len("%26")
	}
	return 1
}

func (l *Log) credentialAfter(line string, word span) (value, bool) {
	p := pairAt(line, word)
	if p.separator == "" {
		return spokenAfter(line, word)
	}
	n := readName(p.name())
	switch p.name() {
	case "name", "Name", "key", "Key":
		const longestName = 100
		l.announced = readName(valueAt(line[:min(len(line), p.valueStart+longestName)], p.valueStart).text)
	case "value", "Value":
		n, l.announced = l.announced, name{}
		n.last, n.lone = true, false
	}
	switch {
	case n.sense == innocent:
		return value{}, false
	case byteAt(line, p.valueStart) == '{' && p.quotedName && n.sense == password: // "password": {"value": …}
		l.announced = n
	case p.opensBlock():
		if !l.block.open && n.sense != vague {
			l.block = yamlBlock{open: true, literal: p.valueStart < len(line), indent: word.from}
		}
		return value{}, false
	}
	return p.credential(n)
}

func (b *yamlBlock) appendValue(spans []span, line string) []span {
	if !b.open {
		return spans
	}
	v := restOf(line, skip(line, 0, isSpace))
	isField := strings.Contains(v.text, ": ") || strings.HasSuffix(v.text, ":")
	switch {
	case v.text == "":
	case v.from <= b.indent, isField && !b.literal:
		b.open = false
	case b.literal, !strings.Contains(strings.TrimPrefix(v.text, "- "), " ") && !isHarmless(v.text):
		spans = append(spans, v.span)
	}
	return spans
}
