package keymap

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rolltop/rolltop/model/text"
)

// Keys that do the same in every terminal program.
const (
	Interrupt = "ctrl+c"
	Suspend   = "ctrl+z"
)

var (
	namedKey = regexp.MustCompile(`^((ctrl|alt|shift)\+)*(up|down|left|right|pgup|pgdown|home|end|tab|enter|esc|space|backspace|delete|insert|f[1-9]|f1[0-2])$|^((ctrl|alt)\+)+.$`)
	spelling = strings.NewReplacer("ctrl-", "ctrl+", "alt-", "alt+", "shift-", "shift+", "escape", "esc", "return", "enter", "pageup", "pgup", "pagedown", "pgdown")
)

// Rebind gives a binding other keys, and returns its proper name.
func (m Map) Rebind(typed string, keys []string) (Name, error) {
	name := Name(strings.ReplaceAll(strings.ToLower(typed), "_", "-"))
	i := m.index(name)
	if i < 0 {
		var names []string
		for _, b := range m {
			names = append(names, string(b.Name))
		}
		if near := text.Nearest(typed, names); len(near) > 0 {
			return "", fmt.Errorf("there is no binding %q: did you mean %s?", typed, near[0])
		}
		return "", fmt.Errorf("there is no binding %q: choose from %s", typed, strings.Join(names, ", "))
	}
	if len(keys) == 0 {
		return "", fmt.Errorf("%s has no key: give it one", name)
	}
	keys = slices.Clone(keys)
	for k, pressed := range keys {
		if utf8.RuneCountInString(pressed) == 1 && pressed != " " {
			continue // a letter's case is part of the key
		}
		keys[k] = spelling.Replace(strings.ToLower(pressed))
		if letter, shifted := strings.CutPrefix(keys[k], "shift+"); shifted && len(letter) == 1 {
			keys[k] = strings.ToUpper(letter)
		} else if !namedKey.MatchString(keys[k]) {
			return "", fmt.Errorf("%q is not a key: write one character, or a name such as ctrl+u, enter or f2", pressed)
		}
		if keys[k] == Interrupt || keys[k] == Suspend {
			return "", fmt.Errorf("%s belongs to the terminal: choose another key", keys[k])
		}
	}
	m[i].SetKeys(keys...)
	return name, nil
}

// Clash reports a key that a binding shares with another in the same place.
func (m Map) Clash(name Name) error {
	b := m[m.index(name)]
	for _, other := range m {
		for _, pressed := range b.Keys() {
			if other.Name != name && other.Places&b.Places != 0 && slices.Contains(other.Keys(), pressed) {
				return fmt.Errorf("%q is bound to both %s and %s: give one of them another key", pressed, name, other.Name)
			}
		}
	}
	return nil
}
