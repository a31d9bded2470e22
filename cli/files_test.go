package cli

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rolltop/rolltop/keymap"
)

// asSaved gives a file as different editors and shells would write it.
func asSaved(content string) map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
	return map[string]string{
		"clean": content, "CRLF": strings.ReplaceAll(content, "\n", "\r\n"), "BOM": "\ufeff" + content, "UTF-16": utf16,
		"blank lines": "\n\n" + strings.ReplaceAll(content, "\n", "  \n\n"), "no last newline": strings.TrimSpace(content),
	}
}

func readSettings(content string) (*settings, error) {
	s := &settings{keys: keymap.Default()}
	return s, s.read(strings.NewReader(content))
}

// This is every key that a release has offered, so it only ever grows.
const fullConfig = `Theme: Colour-Blind
ascii: yes
bell: True
colours:
  bad: "#ff5f5f"
  Good: 33
keys:
  undo: [r, Ctrl-R]
  restart: u
  page_down: PageDown
contexts:
  readOnly: "*audit*"
  protected:
    - arn:*/prod-??
`

func TestAConfigAsPeopleWriteIt(t *testing.T) {
	for form, content := range asSaved(fullConfig) {
		s, err := readSettings(content)
		got := fmt.Sprint(err, s.theme.Adapts(), s.theme.ASCII, s.bell, s.readOnly.match("eu-Audit"), s.protected.match("arn:aws:eks:cluster/prod-eu"), s.protected.match("prod-eu"),
			" ", s.keys.Lookup(keymap.List, "ctrl+r"), " ", s.keys.Lookup(keymap.List, "u"))
		if got != "<nil> false true true true true false undo restart" {
			t.Errorf("%s: %s", form, got)
		}
	}
	for _, empty := range []string{"", "# nothing\n", "keys:\n", "---\n"} {
		if _, err := readSettings(empty); err != nil {
			t.Errorf("%q: %v", empty, err)
		}
	}
}

func TestAMistakeInTheConfigIsReportedWithItsPlace(t *testing.T) {
	for content, want := range map[string]string{
		"\nthem: dark":                          `line 2: there is no setting "them"`,
		"theme: pink":                           `line 1: there is no theme "pink"`,
		"theme: dark\nTHEME: light":             "line 2: THEME is set on line 1 too",
		"colors:\n  bad: #ff0000":               `line 2: "" is not a colour`,
		"bell: loud":                            `line 1: "loud" is neither true nor false`,
		"keys:\n  logs: L\n  undo: d":           `line 3: "d" is bound to both undo and describe`,
		"keys:\n  undoo: U":                     "line 2: there is no binding \"undoo\": did you mean undo?",
		"keys:\n  undo: control u":              `line 2: "control u" is not a key`,
		"keys:\n  undo: ctrl+c":                 "belongs to the terminal",
		"contexts:\n  protected: a, b":          "line 2: \"a, b\" has a comma",
		"contexts:\n  protected: [*prod]":       "quote a value that starts with *",
		"contexts: [prod]":                      "line 1: expected lines of the form",
		"contexts:\n\tprotected: prod":          "line 2",
		strings.Repeat("#\n", maxConfig/2+1000): "limit of 1 MiB",
	} {
		if _, err := readSettings(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", content, err, want)
		}
	}
}

func TestTheDefaultKeysDoNotClash(t *testing.T) {
	keys := keymap.Default()
	for _, binding := range keys {
		if err := keys.Clash(binding.Name); err != nil {
			t.Error(err)
		}
	}
}
