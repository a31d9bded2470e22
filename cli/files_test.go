package cli

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// asSaved gives a file as different editors and shells would write it.
func asSaved(content string) map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
	return map[string]string{
		"clean": content, "CRLF": strings.ReplaceAll(content, "\n", "\r\n"), "BOM": "\ufeff" + content, "UTF-16": utf16,
		"blank lines": "\n\n" + strings.ReplaceAll(content, "\n", "  \n\n"), "no last newline": strings.TrimSpace(content),
	}
}
