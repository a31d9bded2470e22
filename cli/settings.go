package cli

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/rolltop/rolltop/cli/config"
)

// settings reads the config file, and applies the flags that override it.
func (g *globalFlags) settings() (_ *config.Config, err error) {
	if g.loaded != nil { // the file may be a pipe, which can be read only once
		return g.loaded, nil
	}
	path := g.configFile
	if path == "" {
		if path, err = config.Find(xdgPath("XDG_CONFIG_HOME", ".config", "")); err != nil {
			return nil, exit{exitUsage, err}
		}
	}
	c, err := config.Load(path, sync.OnceValue(g.connection.Contexts))
	if err != nil {
		return nil, exit{exitUsage, err}
	}
	c.Theme.Prefer(g.theme)
	c.Theme.ASCII = c.Theme.ASCII || g.ascii || asciiTerminal()
	g.loaded = c
	return c, nil
}

// asciiTerminal goes by the locale. With none set at all, as in many containers, the terminal is most likely UTF-8.
func asciiTerminal() bool {
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "utf8"))
	isUTF8 := strings.Contains(strings.ReplaceAll(locale, "-", ""), "utf8")
	return !isUTF8 || slices.Contains([]string{"linux", "vt100", "vt220"}, os.Getenv("TERM"))
}
