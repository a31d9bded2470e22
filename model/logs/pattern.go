package logs

import (
	"slices"
	"strings"
	"unicode"
)

// Placeholder stands in a template for a part that varies.
const Placeholder = "<n>"

// maxWord is longer than any word, and shorter than most keys and digests.
const maxWord = 40

// Template replaces the numbers, addresses and ids in a message, so that lines which say the same are equal.
func Template(message string) string {
	var template strings.Builder
	for message != "" {
		length := strings.IndexFunc(message, endsToken)
		if length < 0 {
			length = len(message)
		}
		token := message[:max(length, 1)]
		message = message[len(token):]
		if varies(token) {
			token = Placeholder
		}
		template.WriteString(token)
	}
	return template.String()
}

func endsToken(r rune) bool {
	return r <= ' ' || r < unicode.MaxASCII && strings.ContainsRune(`"'()[]{}<>,;:=/?&#|`, r)
}

func varies(token string) bool {
	return strings.ContainsAny(token, "0123456789@") || len(token) > maxWord && !strings.Contains(token, ".")
}

// Words returns the distinct words of a template, sorted and in lower case.
func Words(template string) []string {
	bare := strings.ToLower(strings.ReplaceAll(template, Placeholder, " "))
	words := strings.FieldsFunc(bare, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
	slices.Sort(words)
	return slices.Compact(words)
}
