package ui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// A screen is one layer of the interface: the list, a rollout, a pane or a box. Only Update changes it.
type screen interface {
	// Update gets keys and pastes while the screen is on top, and every other message wherever it is.
	// Its first message is an openedMsg.
	Update(frame, tea.Msg) reply
	View(frame) picture
	// Needs is what has to be read from the cluster for it.
	Needs(frame) []model.Need
	// Hints are the keys for the footer, those that matter most first.
	Hints(frame) []hint
	Role() role
}

// A role is what the root has to know about a screen at this moment.
type role struct {
	// place says which bindings work in it.
	place keymap.Place
	// box says that it covers only part of the screen below, and takes every key.
	box bool
	// typing is the prompt to show in the footer, while that takes every key.
	typing *prompt
	// verdict or release is set by a screen that shows one. gone says that it no longer exists.
	verdict *model.Verdict
	release *model.Release
	gone    bool
	// detailed are rollouts whose whole verdicts it wants, in order to plan or advise.
	detailed []model.Ref
}

// A reply is what a screen asks of the root. The root does these in the order in which they stand here.
type reply struct {
	// close takes the screen off the stack, with any above it.
	close bool
	open  screen
	// in is the cluster that open is about, if that could be another than the frame's.
	in     *cluster
	notice notice
	// passOn goes to the screen that was opened, or else to the one below.
	passOn  tea.Msg
	command tea.Cmd
	// writes says that the command changes the cluster, and ends in an appliedMsg.
	writes bool
}

// A picture is a screen as drawn.
type picture struct {
	rows []line.Line
	// answerHeight counts the rows at the top that a box should leave in view. With none, a box goes at the foot.
	answerHeight int
}

type (
	openedMsg   struct{}
	snapshotMsg *store.Snapshot
)

// A keyMsg is a key press, with what the screens that passed it on know about it.
type keyMsg struct {
	tea.KeyPressMsg
	// name is empty for a key that is not bound here.
	name keymap.Name
	// selection is what the open pane is about, and revision is the one under the cursor of the history.
	selection *selection
	revision  int64
	// warning says why the key may not have been meant for this rollout.
	warning string
}

// A frame is all that a screen knows of the world: the cluster, the options, and the room between header and footer.
type frame struct {
	*store.Snapshot
	// verdict or release is what the topmost screen of one shows. Both are nil over the list.
	verdict       *model.Verdict
	release       *model.Release
	now           time.Time
	width, height int
	theme         *themes.Theme
	keys          keymap.Map
	options       *Options
	ctx           context.Context
	// terminalAnswers says that the terminal has answered a query, and so will answer the next.
	terminalAnswers bool
	// cluster is the one that all this is about, among the clusters that are watched.
	cluster  *cluster
	clusters []*cluster
}

// keyNames are for sentences that tell the user what to press.
func (f frame) keyNames() wording.Hints {
	names := wording.Hints{TerminationKey: f.keys.Key(keymap.Termination), SaveKey: f.keys.Key(keymap.Save)}
	if !f.options.ReadOnly {
		names.UndoKey, names.ResumeKey = f.keys.Key(keymap.Undo), f.keys.Key(keymap.Pause)
		names.LiftKey, names.RetryKey = f.keys.Key(keymap.LiftHold), f.keys.Key(keymap.Retry)
		names.PromoteKey, names.PromoteFullyKey = f.keys.Key(keymap.Promote), f.keys.Key(keymap.PromoteFully)
	}
	return names
}

func (f frame) actsOnSeveral() bool {
	_, can := f.options.Feed.(BatchFeed)
	return can && !f.options.ReadOnly
}
