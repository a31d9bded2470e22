package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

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
	// contexts lists the names in the kubeconfig.
	contexts func() []string
	// policy is set once the cluster is known.
	policy policy
}

func newSettings(contexts func() []string) *settings {
	return &settings{keys: keymap.Default(), contexts: contexts}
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
	paths, err := a.configPaths()
	if err != nil {
		return nil, err
	}
	s := newSettings(sync.OnceValue(a.connection.Contexts))
	for i, path := range paths {
		read := newSettings(s.contexts)
		if err := read.readFile(path); err != nil {
			return nil, err
		}
		if i == 0 {
			s = read
			continue
		}
		// Where both spellings exist the first has its way, but no guard is lost.
		s.readOnly = append(s.readOnly, read.readOnly...)
		s.protected = append(s.protected, read.protected...)
	}
	s.theme.Prefer(a.theme)
	s.theme.ASCII = s.theme.ASCII || a.ascii || asciiTerminal()
	s.bell = s.bell || a.bell
	return s, nil
}

// configPaths returns the file that was named, or else the usual ones that exist.
func (a *app) configPaths() (paths []string, err error) {
	if a.configFile != "" {
		return []string{a.configFile}, nil
	}
	for _, name := range []string{"config.yaml", "config.yml"} {
		path := xdgPath("XDG_CONFIG_HOME", ".config", name)
		if _, err := os.Stat(path); err == nil {
			paths = append(paths, path)
		} else if link := brokenLinkIn(path); link != "" {
			return nil, usage("cannot read the config: the link %s leads nowhere.\nMend it or remove it", link)
		}
	}
	return paths, nil
}

// brokenLinkIn returns the file or folder in a path that is a link to nothing, if there is one.
func brokenLinkIn(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		_, notALink := os.Readlink(path)
		if _, unreachable := os.Stat(path); notALink == nil && unreachable != nil {
			return path
		}
	}
	return ""
}

// asciiTerminal goes by the locale. With none set at all, as in many containers, the terminal is most likely UTF-8.
func asciiTerminal() bool {
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "utf8"))
	isUTF8 := strings.Contains(strings.ReplaceAll(locale, "-", ""), "utf8")
	return !isUTF8 || slices.Contains([]string{"linux", "vt100", "vt220"}, os.Getenv("TERM"))
}

func (s *settings) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return usage("cannot read the config: %w.\nCheck the path and its permissions", err)
	}
	defer file.Close()
	if err := s.read(file); err != nil {
		return usage("%s: %w", path, err)
	}
	return nil
}

func (s *settings) read(file io.Reader) error {
	content, err := readText(file, maxConfig)
	if err != nil {
		return err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			const advice = "Indent with spaces, and quote a value that starts with * or #"
			return fmt.Errorf("%s.\n%s", withLine(content, err), advice)
		}
		if err := eachField(document.Content[0], s.set); err != nil {
			return err
		}
	}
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

func (s *settings) setKeys(mapping *yaml.Node) error {
	var rebound []keymap.Name
	err := eachField(mapping, func(typed string, value *yaml.Node) error {
		items, err := scalars(value)
		if err != nil {
			return err
		}
		var keys []string
		for _, item := range items {
			keys = append(keys, item.Value)
		}
		name, err := s.keys.Rebind(typed, keys)
		rebound = append(rebound, name)
		return err
	})
	if err != nil {
		return err
	}
	// Clashes are looked for last, since two keys may be swapped.
	for i, name := range rebound {
		if err := s.keys.Clash(name); err != nil {
			return at(mapping.Content[2*i], err)
		}
	}
	return nil
}
