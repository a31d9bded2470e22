package screen

import (
	"time"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// Options set up the interface for one cluster. Those that are about the terminal are the same for each.
type Options struct {
	Feed  Feed
	Keys  keymap.Map
	Theme themes.Choice
	// Initial is shown until the feed has something.
	Initial *store.Snapshot
	// Pattern is what chose the clusters, if there are several.
	Pattern string
	// Switcher is nil where there is no other context to go to.
	Switcher Switcher
	// Zone is the one in which times are given.
	Zone *time.Location
	// ReadOnly hides the keys that act.
	ReadOnly bool
	// Protected asks for the workload's name before any action.
	Protected   bool
	Bell, Mouse bool
	// Notice is shown under the header for as long as rolltop runs.
	Notice string
	// WritesRecording says that what is seen goes to a file.
	WritesRecording bool
	// Missing explains a first listing in which nothing matched. An error ends the program.
	Missing func(*store.Snapshot) error
	// Save writes a report and returns its path.
	Save func(name, report string) (string, error)
	// Suspend asks for the process to be stopped, as ctrl+z does in a shell. It must not wait.
	Suspend func()
}

// A Cluster is one context that is being watched.
type Cluster struct {
	Options
	// Snapshot is its newest, and Focus is what its feed was last asked to read.
	Snapshot *store.Snapshot
	Focus    store.Focus
	// HasPeers says that other clusters are watched too, so that this one has to be named.
	HasPeers bool
}
