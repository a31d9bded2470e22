// Package mask hides credentials. Of a setting it keeps only what is plainly harmless. In a log or a message it goes by
// a value's name, by its shape, and by its being known from a pod's spec or a Secret. Masking what is already masked
// changes nothing.
package mask

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

const (
	prefix     = "[masked:"
	maskLength = len(prefix + "3fa91c]")
)

// Equal values get equal masks, so a diff still shows a change. The key is never stored, so a mask cannot be guessed
// back.
var key = []byte(rand.Text())

// Text hides the credentials in free text of any number of lines.
func Text(s string) string { return new(masker).text(s) }

// Named hides the whole of a setting whose name suggests a credential, and otherwise all that is not plainly harmless.
func Named(name, value string) string { return new(masker).named(name, value) }

// CommandLine joins a command's words, masked.
func CommandLine(words []string) string {
	var m masker
	var c command
	masked := make([]string, len(words))
	for i, word := range words {
		masked[i] = m.argument(&c, word)
	}
	return strings.Join(masked, " ")
}

// A masker hides credentials. It remembers them, so that they can be learned.
type masker struct {
	known  *Known
	hidden []string
}

func (m *masker) hide(value string) string {
	if value == "" || len(value) == maskLength && strings.HasPrefix(value, prefix) {
		return value
	}
	m.hidden = append(m.hidden, value)
	return maskOf(value)
}

func maskOf(value string) string {
	sum := hmac.New(sha256.New, key)
	sum.Write([]byte(value))
	return fmt.Sprintf("%s%x]", prefix, sum.Sum(nil)[:3])
}

func (m *masker) text(s string) string {
	if s == "" {
		return s
	}
	var log Log
	if !strings.Contains(s, "\n") {
		return log.maskLine(m, s)
	}
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = log.maskLine(m, line)
	}
	return strings.Join(lines, "\n")
}

func (m *masker) named(name, value string) string {
	n := readName(name)
	switch {
	case !n.hides(value):
		return m.setting(name, value)
	case weakWords[n.word] && isWord(value) && len(value) <= longestByChance:
		return maskOf(value) // STREAM_KEY=orders is too doubtful for the word to be hidden in every log
	}
	return m.hide(value)
}

// A span is where in a line a credential is, in bytes.
type span struct{ from, to int }

// cover replaces spans with masks. Spans that overlap get one mask between them.
func (m *masker) cover(line string, spans []span) string {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var out strings.Builder
	written := 0
	for len(spans) > 0 {
		whole := spans[0]
		for spans = spans[1:]; len(spans) > 0 && spans[0].from < whole.to; spans = spans[1:] {
			whole.to = max(whole.to, spans[0].to)
		}
		out.WriteString(line[written:whole.from])
		out.WriteString(m.hide(line[whole.from:whole.to]))
		written = whole.to
	}
	out.WriteString(line[written:])
	return out.String()
}

// touchesMask reports whether a span is empty, or has a part of a mask in it.
func (s span) touchesMask(line string) bool {
	around := line[max(0, s.from-maskLength+1):min(len(line), s.to+len(prefix)-1)]
	return s.from >= s.to || strings.Contains(around, prefix)
}

// IsMasked reports whether a text has had a credential hidden in it.
func IsMasked(text string) bool { return strings.Contains(text, prefix) }
