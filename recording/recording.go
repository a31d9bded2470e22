package recording

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// A Recording is of one cluster, and has been checked from its start to End. It stays compressed in memory, and is
// never changed.
type Recording struct {
	Context string
	// Start is the first moment with something to show.
	Start, End time.Time
	// Transitions are the moments at which a verdict changed.
	Transitions []Transition
	// Cut says that the recorder did not get to finish the file.
	Cut bool
	// Final is the whole verdict of every rollout at the end. It is nil while the rest is still being read.
	Final *store.Snapshot

	content     content
	firstAction *entry
	// checkpoints are places to seek to, earliest first.
	checkpoints []place
	// rest brings longer versions of a recording that is still being read.
	rest <-chan progress
	// others are the further clusters in the file.
	others []*Recording
}

// A Transition is a change of a rollout's state or first cause.
type Transition struct {
	Time    time.Time
	Rollout model.Ref
	State   model.State
	Cause   model.CauseID
}

// checkpointBefore returns the last checkpoint that is not after a moment, or nil.
func (t *Recording) checkpointBefore(moment time.Time) *place {
	for i, checkpoint := range slices.Backward(t.checkpoints) {
		if !checkpoint.now.After(moment) {
			return &t.checkpoints[i]
		}
	}
	return nil
}

func (t *Recording) readerFrom(from place) *reader {
	return newReader(from, t.content.from(from.offset))
}

// readerFor starts as shortly before a moment as it can.
func (t *Recording) readerFor(moment time.Time) *reader {
	if checkpoint := t.checkpointBefore(moment); checkpoint != nil {
		return t.readerFrom(checkpoint.clone())
	}
	return t.readerFrom(startOf(t.Context))
}

// At returns the whole verdict of every rollout at a moment.
func (t *Recording) At(moment time.Time) *store.Snapshot {
	r := t.readerFor(moment)
	_ = r.advanceTo(moment) // the survey has read it all
	r.store.Focus(store.Focus{Everything: true})
	snapshot := r.snapshot(moment)
	snapshot.Playback = &store.Playback{Position: moment.Sub(t.Start), Length: t.End.Sub(t.Start)}
	return snapshot
}

// DemoStart is just before the action that the user is to take. A case in which nothing changes starts at its end,
// by when everything that its panes show has been read.
func (t *Recording) DemoStart() time.Time {
	switch {
	case t.firstAction != nil:
		return t.firstAction.Action.Time.Add(-time.Millisecond)
	case !t.hasSecondTransition():
		return t.End
	}
	return t.Start
}

func (t *Recording) hasSecondTransition() bool {
	seen := map[model.Ref]bool{}
	for _, transition := range t.Transitions {
		if seen[transition.Rollout] {
			return true
		}
		seen[transition.Rollout] = true
	}
	return false
}
