package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/rolltop/rolltop/cli/config"
)

// settings are the config file, with the flags that override it.
type settings struct {
	*config.Config
	// guard is set once the cluster is known.
	guard config.Guard
}

func (a *app) settings() (_ *settings, err error) {
	path := a.configFile
	if path == "" {
		if path, err = config.Find(xdgPath("XDG_CONFIG_HOME", ".config", "")); err != nil {
			return nil, exit{exitUsage, err}
		}
	}
	c, err := config.Load(path, sync.OnceValue(a.connection.Contexts))
	if err != nil {
		return nil, exit{exitUsage, err}
	}
	c.Theme.Prefer(a.theme)
	c.Theme.ASCII = c.Theme.ASCII || a.ascii || asciiTerminal()
	c.Bell = c.Bell || a.bell
	return &settings{Config: c}, nil
}

// loadPolicy reads the settings and the kubeconfig, and applies what the first says of the cluster that is reached.
func (a *app) loadPolicy() (*settings, error) {
	s, err := a.settings()
	if err != nil {
		return nil, err
	}
	if err := a.load(); err != nil {
		return nil, err
	}
	s.guard = s.GuardFor(a.config.Context, a.config.Redirect)
	a.readOnly = a.readOnly || s.guard.ReadOnly
	if s.guard.Reason != "" {
		complain(errors.New(s.guard.Reason))
	}
	return s, nil
}

// asciiTerminal goes by the locale. With none set at all, as in many containers, the terminal is most likely UTF-8.
func asciiTerminal() bool {
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "utf8"))
	isUTF8 := strings.Contains(strings.ReplaceAll(locale, "-", ""), "utf8")
	return !isUTF8 || slices.Contains([]string{"linux", "vt100", "vt220"}, os.Getenv("TERM"))
}
