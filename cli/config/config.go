// Package config reads the config file, and says which clusters it guards. Any mistake in the file is an error,
// because a config that is half read could leave a context unguarded.
package config

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/themes"
)

// A Config is what the file says, with defaults for the rest.
type Config struct {
	Theme       themes.Choice
	Keys        keymap.Map
	Bell, Mouse bool
	// Scrape lets the metrics that pods declare be read.
	Scrape bool

	readOnly, protected patterns
	// contexts returns the names in the kubeconfig.
	contexts func() []string
}

func defaults(contexts func() []string) *Config {
	return &Config{Keys: keymap.Default(), Scrape: true, Mouse: true, contexts: contexts}
}

// Load reads a config file. An empty path gives the defaults. contexts returns the names in the kubeconfig, and is
// called only when a guard needs them.
func Load(path string, contexts func() []string) (*Config, error) {
	c := defaults(contexts)
	if path == "" {
		return c, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w.\nCheck the path and its permissions", err)
	}
	defer file.Close()
	if err := c.read(file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// Find returns the path of the config file in a folder, or "" if there is none.
func Find(folder string) (found string, err error) {
	if folder == "" {
		return "", nil
	}
	for _, name := range []string{"config.yaml", "config.yml"} {
		path := filepath.Join(folder, name)
		if _, err := os.Stat(path); err != nil {
			if link := brokenLinkIn(path); link != "" {
				return "", fmt.Errorf("cannot read the config: the link %s leads nowhere.\nMend it or remove it", link)
			}
			continue
		}
		if found != "" {
			return "", fmt.Errorf("%s has both config.yaml and config.yml.\n"+
				"Copy the contexts of config.yml into config.yaml, and remove config.yml", folder)
		}
		found = path
	}
	return found, nil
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
