package recording

import (
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// A track is a recording and the position in it.
type track struct {
	recording *Recording
	reader    *reader
	position  time.Time
	// stop is where playing halts: the end, or in the demo the moment before the action that the user is to take.
	stop time.Time
	// The demo shows all its tracks as one cluster, by the focus and the snapshots of the first.
	focus     store.Focus
	snapshots chan *store.Snapshot
}

func newTrack(t *Recording) *track {
	return &track{
		recording: t, reader: t.readerFor(t.Start), position: t.Start, stop: t.End,
		snapshots: make(chan *store.Snapshot, 1),
	}
}

// extend takes a longer part of the same recording.
func (t *track) extend(longer *Recording) {
	t.recording, t.stop = longer, longer.End
	t.reader = longer.readerFrom(t.reader.place)
}

func (t *track) snapshot(focus store.Focus) *store.Snapshot {
	checkpoint := t.recording.checkpointBefore(t.position)
	canSkipAhead := checkpoint != nil && checkpoint.now.After(t.reader.now)
	if canSkipAhead || t.position.Before(t.reader.now) {
		t.reader = t.recording.readerFor(t.position)
	}
	t.reader.store.Focus(focus)
	_ = t.reader.advanceTo(t.position) // the survey has read this far
	return t.reader.snapshot(t.position)
}

// untilNext is how far ahead the next change of verdict is, or else the stop. The zero rollout stands for all.
func (t *track) untilNext(rollout model.Ref) time.Duration {
	target := t.stop
	for _, transition := range t.recording.Transitions {
		if transition.concerns(rollout) && transition.Time.After(t.position) {
			target = model.Earliest(target, transition.Time)
		}
	}
	return target.Sub(t.position)
}

// sincePrevious is how far back the last change of verdict is, or else the start.
func (t *track) sincePrevious(rollout model.Ref) time.Duration {
	target := t.recording.Start
	for _, transition := range t.recording.Transitions {
		if transition.concerns(rollout) && transition.Time.Before(t.position) {
			target = model.Latest(target, transition.Time)
		}
	}
	return t.position.Sub(target)
}

func (t Transition) concerns(rollout model.Ref) bool {
	return rollout == model.Ref{} || t.Rollout == rollout
}
