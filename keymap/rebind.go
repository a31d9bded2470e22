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

const keyNames = `up|down|left|right|pgup|pgdown|home|end|tab|enter|esc|space|backspace|delete|insert|f[1-9]|f1[0-2]`

var (
	namedKey       = regexp.MustCompile(`^((ctrl|alt|shift)\+)*(` + keyNames + `)$|^((ctrl|alt)\+)+.$`)
	otherSpellings = strings.NewReplacer(
		"ctrl-", "ctrl+", "alt-", "alt+", "shift-", "shift+",
		"escape", "esc", "return", "enter", "pageup", "pgup", "pagedown", "pgdown",
	)
)

// Rebind gives a binding other keys, and returns its proper name.
func (m Map) Rebind(typedName string, typedKeys []string) (Name, error) {
	name := Name(strings.ReplaceAll(strings.ToLower(typedName), "_", "-"))
	i := m.index(name)
	if i < 0 {
		return "", m.noSuchBinding(typedName)
	}
	if len(typedKeys) == 0 {
		return "", fmt.Errorf("%s has no key: give it one", name)
	}
	var keys []string
	for _, typed := range typedKeys {
		key, err := parseKey(typed)
		if err != nil {
			return "", err
		}
		keys = append(keys, key)
	}
	m[i].Keys, m[i].yields = keys, false
	m.yieldTo(m[i])
	return name, nil
}

func (m Map) noSuchBinding(typed string) error {
	var names []string
	for _, b := range m {
		names = append(names, string(b.Name))
	}
	if near := text.Nearest(typed, names); len(near) > 0 {
		return fmt.Errorf("there is no binding %q: did you mean %s?", typed, near[0])
	}
	return fmt.Errorf("there is no binding %q: choose from %s", typed, strings.Join(names, ", "))
}

// parseKey returns a key as the terminal library spells it.
func parseKey(typed string) (string, error) {
	if utf8.RuneCountInString(typed) == 1 && typed != " " {
		return typed, nil // a letter's case is part of the key
	}
	key := otherSpellings.Replace(strings.ToLower(typed))
	letter, shifted := strings.CutPrefix(key, "shift+")
	switch {
	case shifted && len(letter) == 1:
		return strings.ToUpper(letter), nil
	case !namedKey.MatchString(key):
		return "", fmt.Errorf("%q is not a key: write one character, or a name such as ctrl+u, enter or f2", typed)
	case key == Interrupt || key == Suspend:
		return "", fmt.Errorf("%s belongs to the terminal: choose another key", key)
	}
	return key, nil
}

// yieldTo takes the keys of a user's binding from the defaults that give way.
func (m Map) yieldTo(own Binding) {
	for i, b := range m {
		if b.yields && b.Places&own.Places != 0 {
			m[i].Keys = slices.DeleteFunc(b.Keys, func(key string) bool { return slices.Contains(own.Keys, key) })
		}
	}
}

// Clash reports a key that a binding shares with another in the same place.
func (m Map) Clash(name Name) error {
	b := m[m.index(name)]
	for _, other := range m {
		if other.Name == name || other.Places&b.Places == 0 {
			continue
		}
		for _, key := range b.Keys {
			if slices.Contains(other.Keys, key) {
				return fmt.Errorf("%q is bound to both %s and %s: give one of them another key", key, name, other.Name)
			}
		}
	}
	return nil
}
