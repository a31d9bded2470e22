// Package panes has the screens of text that open over a rollout, such as its logs. Each has a file of its own.
package panes

import (
	"maps"
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/ui/screen"
)

// all has every pane, under the key that opens it.
var all = map[keymap.Name]func(defaults) source{
	keymap.Help:          func(d defaults) source { return &helpPane{d} },
	keymap.Why:           func(d defaults) source { return &whyPane{d} },
	keymap.Events:        func(d defaults) source { return &eventsPane{d} },
	keymap.Describe:      func(d defaults) source { return &objectPane{defaults: d} },
	keymap.YAML:          func(d defaults) source { return &objectPane{defaults: d, asYAML: true} },
	keymap.Termination:   func(d defaults) source { return &terminationPane{defaults: d} },
	keymap.Logs:          logsOf(thisPod, false),
	keymap.PreviousLogs:  logsOf(previousRun, false),
	keymap.SideLogs:      logsOf(thisSide, false),
	keymap.ErrorsOnly:    logsOf(thisSide, true),
	keymap.OldAgainstNew: func(d defaults) source { return &comparisonPane{d} },
	keymap.History:       func(d defaults) source { return &historyPane{defaults: d} },
}

// Has reports whether a key opens a pane.
func Has(key keymap.Name) bool { return all[key] != nil }

// Keys returns those that open a pane.
func Keys() []keymap.Name { return slices.Sorted(maps.Keys(all)) }

// New returns the pane that a key opens, which Has must know.
func New(key keymap.Name, about screen.Selection) screen.Screen {
	return &pane{key: key, source: all[key](defaults{about}), search: screen.NewPrompt()}
}
