package mask

import (
	"slices"
	"strings"
)

// A value is a stretch of a line that may be a credential.
type value struct {
	span
	text   string
	quoted bool
}

func valueIn(line string, from, to int) value {
	return value{span: span{from, to}, text: line[from:to]}
}

// encodedQuotes are what some loggers, HTML and URLs make of a double quote.
var encodedQuotes = []string{`\u0022`, "&quot;", "%22"}

// quoteAt returns the quote at a place, with the backslashes that it has in JSON inside JSON.
func quoteAt(line string, at int) string {
	end := skip(line, at, func(c byte) bool { return c == '\\' })
	if isQuote(byteAt(line, end)) {
		return line[at : end+1]
	}
	if first := byteAt(line, at); first == '\\' || first == '&' || first == '%' {
		for _, quote := range encodedQuotes {
			if strings.HasPrefix(line[at:], quote) {
				return quote
			}
		}
	}
	return ""
}

// valueAt finds where the value that begins at a place ends.
func valueAt(line string, from int) value {
	if strings.IndexByte("bu", byteAt(line, from)) >= 0 && byteAt(line, from+1) == '\'' { // as Python prints
		from++
	}
	if quote := quoteAt(line, from); quote != "" {
		v := valueIn(line, from+len(quote), closingQuote(line, from+len(quote), quote))
		v.quoted = true
		return v
	}
	to := from
	for to < len(line) && !endsValue(line, to) {
		to++
	}
	return valueIn(line, from, from+len(trimPunctuation(line[from:to])))
}

// closingQuote passes over escaped quotes. A line that was cut has none, so the value is all the rest.
func closingQuote(line string, from int, quote string) int {
	if slices.Contains(encodedQuotes, quote) {
		inside, _, _ := strings.Cut(line[from:], quote)
		return from + len(inside)
	}
	escapes, mark := len(quote)-1, quote[len(quote)-1]
	backslashes := 0
	for i := from; i < len(line); i++ {
		switch {
		case line[i] == '\\':
			backslashes++
			continue
		case line[i] != mark || backslashes%(2*len(quote)) != escapes:
		case escapes == 0 && byteAt(line, i+1) == mark: // doubled, as in YAML and SQL
			i++
		default:
			return i - escapes
		}
		backslashes = 0
	}
	return len(line)
}

// endsValue is slow to say yes, since a password can have any character in it.
func endsValue(line string, at int) bool {
	switch line[at] {
	case ' ':
		return true
	case '&', ';', ',': // before the next pair
		from := at + 1 + len(quoteAt(line, at+1))
		to := skip(line, from, isInName)
		to += len(quoteAt(line, to))
		return to > from+1 && (byteAt(line, to) == '=' || line[at] == ',' && byteAt(line, to) == ':')
	case '"', '\'': // of a string that the pair is in
		return strings.IndexByte(",}]", byteAt(line, at+1)) >= 0
	case '\\':
		return strings.HasPrefix(line[at:], `\r\n`) || strings.HasPrefix(line[at:], `\u0026`) ||
			strings.HasPrefix(line[at:], `\n`) && startsPair(line, at+2)
	case '<':
		return byteAt(line, at+1) == '/'
	}
	return false
}

func startsPair(line string, at int) bool {
	end := skip(line, at, isInName)
	return strings.IndexByte(`=: "`, byteAt(line, end)) >= 0
}

// trimPunctuation leaves what closes the sentence or the structure around a value, but not what closes ${NAME}.
func trimPunctuation(s string) string {
	trimmed := strings.TrimRight(s, `,;)]}"'\`)
	if len(trimmed) < len(s) && strings.ContainsAny(trimmed, "({[") && strings.IndexByte(")}]", s[len(trimmed)]) >= 0 {
		return s[:len(trimmed)+1]
	}
	return trimmed
}

// restOf is the value that takes up the rest of a line.
func restOf(line string, from int) value {
	return valueIn(line, from, from+len(strings.TrimRight(line[from:], " ,")))
}

// until is the value that ends before any of some characters, or with the line.
func until(line string, from int, ends string) value {
	return valueIn(line, from, skip(line, from, func(c byte) bool { return strings.IndexByte(ends, c) < 0 }))
}
