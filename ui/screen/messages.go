package screen

import (
	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// An OpenedMsg is the first message that a screen gets.
type OpenedMsg struct{}

// A SnapshotMsg says that a cluster has a new snapshot. The frame has it.
type SnapshotMsg struct{}

// A KeyMsg is a key press, with what the screens that passed it on know about it.
type KeyMsg struct {
	tea.KeyPressMsg
	// Name is empty for a key that is not bound here.
	Name keymap.Name
	// Selection is what the open pane is about, and Revision is the one under the cursor of the revisions pane.
	Selection *Selection
	Revision  int64
	// Warning says why the key may not have been meant for this rollout.
	Warning string
}

// A ClickMsg is a click, counted from the top left corner of the frame.
type ClickMsg struct{ X, Y int }

// A LeftMsg says that the user has come back from the screen of a rollout or a release.
type LeftMsg struct {
	// Rollout or Release is what that screen showed.
	Rollout   model.Ref
	Release   model.Owner
	Namespace string
	// ScopeBefore is set if the scope was changed on the way.
	ScopeBefore *store.Scope
}

// A ConfirmedMsg tells the screen below a dialog that the action was confirmed.
type ConfirmedMsg struct{}

// An OtherRevisionMsg tells the screen below a dialog that the user wants to choose the revision to go back to.
type OtherRevisionMsg struct{}

// A SuspendMsg says that the user is leaving for the shell.
type SuspendMsg struct{}
