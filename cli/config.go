package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"go.yaml.in/yaml/v3"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/themes"
)

const maxConfig = 1 << 20

// settings are the config file, and the flags that override it.
type settings struct {
	theme               themes.Choice
	keys                keymap.Map
	bell                bool
	readOnly, protected patterns
}

type patterns []*regexp.Regexp

func (p patterns) match(context string) bool {
	return slices.ContainsFunc(p, func(pattern *regexp.Regexp) bool { return pattern.MatchString(context) })
}

// xdgPath returns a path in one of the XDG folders, or nothing if there is no home to put it in.
func xdgPath(variable, inHome, name string) string {
	if folder := os.Getenv(variable); filepath.IsAbs(folder) {
		return filepath.Join(folder, "rolltop", name)
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, inHome, "rolltop", name)
	}
	return ""
}

// settings fails on any mistake: a config that is half read could leave a context unprotected.
func (a *app) settings() (*settings, error) {
	s := &settings{keys: keymap.Default()}
	path := cmp.Or(a.configFile, xdgPath("XDG_CONFIG_HOME", ".config", "config.yaml"))
	file, err := os.Open(path)
	_, unreachable := os.Stat(path)
	switch {
	case a.configFile == "" && (errors.Is(unreachable, fs.ErrNotExist) || errors.Is(unreachable, fs.ErrPermission) || errors.Is(unreachable, syscall.ENOTDIR)):
	case err != nil:
		return nil, usage("cannot read the config: %w.\nCheck the path and its permissions", err)
	default:
		defer file.Close()
		if err := s.read(file); err != nil {
			return nil, usage("%s: %w", path, err)
		}
	}
	s.theme.Prefer(a.theme)
	s.theme.ASCII, s.bell = s.theme.ASCII || a.ascii || asciiTerminal(), s.bell || a.bell
	return s, nil
}

// asciiTerminal goes by the locale. With none set at all, as in many containers, the terminal is most likely UTF-8.
func asciiTerminal() bool {
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "utf8"))
	return !strings.Contains(strings.ReplaceAll(locale, "-", ""), "utf8") || slices.Contains([]string{"linux", "vt100", "vt220"}, os.Getenv("TERM"))
}

func (s *settings) read(file io.Reader) error {
	content, err := readText(file, maxConfig)
	if err != nil {
		return err
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s.\nIndent with spaces, and quote a value that starts with * or #", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if err := eachField(document.Content[0], s.set); err != nil {
			return err
		}
	}
}

type placedError struct{ error }

func at(node *yaml.Node, err error) error {
	if _, placed := errors.AsType[placedError](err); err == nil || placed {
		return err
	}
	return placedError{fmt.Errorf("line %d: %w", node.Line, err)}
}

func eachField(mapping *yaml.Node, set func(name string, value *yaml.Node) error) error {
	if mapping.Kind != yaml.MappingNode && mapping.Tag != "!!null" {
		return at(mapping, errors.New("expected lines of the form name: value"))
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		name := strings.TrimSpace(pair[0].Value)
		if earlier, repeated := seen[fold(name)]; repeated {
			return at(pair[0], fmt.Errorf("%s is set on line %d too: keep one", name, earlier))
		}
		seen[fold(name)] = pair[0].Line
		if err := set(name, cmp.Or(pair[1].Alias, pair[1])); err != nil {
			return at(pair[0], err)
		}
	}
	return nil
}

func fold(name string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "", "colour", "color").Replace(strings.ToLower(name))
}

func (s *settings) set(name string, value *yaml.Node) error {
	switch fold(name) {
	case "theme":
		return s.theme.SetName(strings.TrimSpace(value.Value))
	case "ascii":
		return readSwitch(value, &s.theme.ASCII)
	case "bell":
		return readSwitch(value, &s.bell)
	case "colors":
		return eachField(value, func(tone string, color *yaml.Node) error {
			return s.theme.SetColor(tone, strings.TrimSpace(color.Value))
		})
	case "keys":
		return s.setKeys(value)
	case "contexts":
		return eachField(value, s.setContexts)
	}
	return fmt.Errorf("there is no setting %q: there are theme, colors, ascii, bell, keys and contexts", name)
}

func readSwitch(value *yaml.Node, on *bool) error {
	value.Value, value.Tag, value.Style = strings.ToLower(strings.TrimSpace(value.Value)), "", 0
	if value.Decode(on) != nil {
		return fmt.Errorf("%q is neither true nor false", value.Value)
	}
	return nil
}

// scalars takes one value or a list of them.
func scalars(node *yaml.Node) (values []string, err error) {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	for _, item := range items {
		if item.Kind != yaml.ScalarNode {
			return nil, at(item, errors.New("expected a value, or a list such as [a, b]"))
		}
		if item.Value != "" {
			values = append(values, item.Value)
		}
	}
	return values, nil
}

func (s *settings) setKeys(mapping *yaml.Node) error {
	var rebound []keymap.Name
	err := eachField(mapping, func(typed string, value *yaml.Node) error {
		keys, err := scalars(value)
		if err != nil {
			return err
		}
		name, err := s.keys.Rebind(typed, keys)
		rebound = append(rebound, name)
		return err
	})
	// Clashes are looked for last, since two keys may be swapped.
	for i := 0; err == nil && i < len(rebound); i++ {
		err = at(mapping.Content[2*i], s.keys.Clash(rebound[i]))
	}
	return err
}

func (s *settings) setContexts(name string, value *yaml.Node) error {
	list, ok := map[string]*patterns{"readonly": &s.readOnly, "protected": &s.protected}[fold(name)]
	if !ok {
		return fmt.Errorf("there is no setting contexts.%s: there are read-only and protected", name)
	}
	globs, err := scalars(value)
	for _, glob := range globs {
		if strings.Contains(glob, ",") {
			return fmt.Errorf("%q has a comma in it: write several patterns as [a, b]", glob)
		}
		// Unlike a shell's, this star also matches a slash, which cloud providers put in context names.
		expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.TrimSpace(glob)))
		*list = append(*list, regexp.MustCompile("(?i)^"+expression+"$"))
	}
	return err
}
