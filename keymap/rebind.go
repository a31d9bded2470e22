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
	separators     = strings.NewReplacer("-", "", "_", "")
	otherSpellings = strings.NewReplacer(
		"ctrl-", "ctrl+", "alt-", "alt+", "shift-", "shift+",
		"escape", "esc", "return", "enter", "pageup", "pgup", "pagedown", "pgdown",
	)
)

// Rebind gives a binding the user's keys, and takes them from any default that has them in the same place. So a new
// default never makes a config invalid. The name may be in any letter case, with or without its hyphens.
func (m Map) Rebind(typedName string, typedKeys []string) error {
	i := slices.IndexFunc(m, func(b Binding) bool {
		return strings.EqualFold(separators.Replace(string(b.Name)), separators.Replace(typedName))
	})
	if i < 0 {
		return m.noSuchBinding(typedName)
	}
	if len(typedKeys) == 0 {
		return fmt.Errorf("%s has no key: give it one", m[i].Name)
	}
	var keys []string
	for _, typed := range typedKeys {
		key, err := parseKey(typed)
		if err != nil {
			return err
		}
		keys = append(keys, key)
	}
	m[i].Keys, m[i].rebound = keys, true
	return m.takeKeys(m[i])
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

// takeKeys leaves a user's binding alone on its keys. It fails if another of the user's has one of them.
func (m Map) takeKeys(own Binding) error {
	isTaken := func(key string) bool { return slices.Contains(own.Keys, key) }
	for i, other := range m {
		shared := slices.IndexFunc(other.Keys, isTaken)
		switch {
		case shared < 0 || other.Name == own.Name || other.Places&own.Places == 0:
		case other.rebound:
			return fmt.Errorf("%q is bound to both %s and %s: give one of them another key",
				other.Keys[shared], own.Name, other.Name)
		default:
			m[i].Keys = slices.DeleteFunc(other.Keys, isTaken)
		}
	}
	return nil
}
