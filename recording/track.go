package recording

import (
	"time"

	"github.com/rolltop/rolltop/store"
)

// A track is a recording and the position in it.
type track struct {
	recording *Recording
	reader    *reader
	position  time.Time
	// stop is where playing halts: the end, or in the demo the moment before the action that the user is to take.
	stop time.Time
}

func newTrack(t *Recording) *track {
	return &track{recording: t, reader: t.readerFor(t.Start), position: t.Start, stop: t.End}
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
