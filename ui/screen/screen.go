// Package screen is what the screens of the interface share: the interface that each implements, the frame that it
// is given, and the replies and messages by which it talks to the root.
package screen

import (
	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
)

// A Screen is one layer of the interface: the list, a rollout, a pane or a box. Only Update changes it.
type Screen interface {
	// Update gets keys and pastes while the screen is on top, and every other message wherever it is.
	// Its first message is an OpenedMsg.
	Update(Frame, tea.Msg) Reply
	View(Frame) Drawing
	// Needs is what has to be read from the cluster for it.
	Needs(Frame) []model.Need
	// Hints are the keys for the footer, those that matter most first.
	Hints(Frame) []Hint
	Role() Role
}

// A Role is what the root has to know about a screen at this moment.
type Role struct {
	// Place says which bindings work in it.
	Place keymap.Place
	// Box says that it covers only part of the screen below, and takes every key.
	Box bool
	// Typing is the prompt to show in the footer, while that takes every key.
	Typing *Prompt
	// Verdict or Release is set by a screen that shows one. Gone says that it no longer exists.
	Verdict *model.Verdict
	Release *model.Release
	Gone    bool
	// Detailed are rollouts whose whole verdicts it wants, in order to plan or advise.
	Detailed []model.Ref
}

// A Reply is what a screen asks of the root. The root does these in the order in which they stand here.
type Reply struct {
	// Close takes the screen off the stack, with any above it.
	Close bool
	Open  Screen
	// In is the cluster that Open is about, if that could be another than the frame's.
	In     *Cluster
	Notice Notice
	// PassOn goes to the screen that was opened, or else to the one below.
	PassOn  tea.Msg
	Command tea.Cmd
	// Writes says that the command changes the cluster, and ends in a dialog.AppliedMsg.
	Writes bool
}

// A Drawing is the rows of a screen.
type Drawing struct {
	Rows []line.Line
	// AnswerHeight counts the rows at the top that a box should leave in view. With none, a box goes at the foot.
	AnswerHeight int
}
