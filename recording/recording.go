package recording

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// A Recording is a recording that has been checked from end to end. It stays compressed in memory.
type Recording struct {
	Context string
	// Start is the first moment with something to show.
	Start, End time.Time
	// Transitions are the moments at which a verdict changed.
	Transitions []Transition
	// Cut says that the recorder did not get to finish the file.
	Cut bool
	// Final is the whole verdict of every rollout at the end.
	Final *store.Snapshot

	packed      []byte
	firstAction *entry
}

// A Transition is a change of a rollout's state or first cause.
type Transition struct {
	Time    time.Time
	Rollout model.Ref
	State   model.State
	Cause   model.CauseID
}

var (
	errNotRecording = errors.New("it is not a rolltop recording.\nMake one with rolltop --record FILE")
	errTooLarge     = fmt.Errorf("it unpacks to more than the limit of %d MiB.\nRecord a shorter time, or a single rollout", MaxUnpacked>>20)
)

// Open reads a recording from a file.
func Open(path string) (*Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot replay: %w.\nCheck the path", err)
	}
	defer file.Close()
	t, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("cannot replay %s: %w", path, err)
	}
	return t, nil
}

// Read reads a recording.
func Read(file io.Reader) (t *Recording, err error) {
	var packed bytes.Buffer
	unpacker, err := gzip.NewReader(io.TeeReader(io.LimitReader(file, MaxUnpacked), &packed))
	if err != nil {
		return nil, errNotRecording
	}
	t = &Recording{}
	lines := bufio.NewReader(unpacker)
	if t.Context, err = readHeader(lines); err != nil {
		return nil, err
	}
	// Measuring first is quick, and spares parsing what would be refused.
	switch size, err := io.Copy(io.Discard, io.LimitReader(lines, MaxUnpacked+1)); {
	case size > MaxUnpacked:
		return nil, errTooLarge
	case errors.Is(err, io.ErrUnexpectedEOF):
		t.Cut = true
	case err != nil:
		return nil, damaged(err)
	}
	t.packed = packed.Bytes()
	// No API server has validated these objects.
	store.CatchPanic(func(error) { err = damaged(errors.New("it holds an object that no cluster would")) }, func() { err = t.survey() })
	if err != nil {
		return nil, err
	}
	return t, nil
}

func damaged(cause error) error {
	return fmt.Errorf("it is damaged (%w).\nCopy it again from where it was recorded, as a binary file", cause)
}

func readHeader(lines *bufio.Reader) (context string, err error) {
	var h header
	line, err := lines.ReadSlice('\n')
	switch {
	case err != nil || json.Unmarshal(line, &h) != nil || h.Format != formatName || h.Version < 1:
		return "", errNotRecording
	case h.Version > Version:
		return "", fmt.Errorf("it has format version %d, and this rolltop reads up to %d.\nUpgrade rolltop", h.Version, Version)
	}
	return h.Context, nil
}

// survey plays the whole recording once.
func (t *Recording) survey() error {
	r := newReader(t)
	told := map[model.Ref]Transition{}
	r.onAction = func(e entry) {
		if t.firstAction == nil {
			t.firstAction = &e
		}
	}
	r.onSnapshot = func(snapshot *store.Snapshot) {
		if t.Start.IsZero() && snapshot.Final() {
			t.Start = snapshot.Now
		}
		for _, v := range snapshot.Verdicts {
			transition := Transition{Rollout: v.Ref, State: v.State}
			if len(v.Causes) > 0 && v.State != model.Progressing {
				transition.Cause = v.Causes[0].ID
			}
			if !v.Provisional && told[v.Ref] != transition {
				told[v.Ref], transition.Time = transition, snapshot.Now
				t.Transitions = append(t.Transitions, transition)
			}
		}
	}
	if err := r.advanceTo(time.UnixMilli(1 << 60)); err != nil {
		return damaged(err)
	}
	if t.End = r.now; t.End.IsZero() {
		return errors.New("it ends before anything was seen of the cluster.\nRecord again")
	}
	r.store.Focus(store.Focus{Everything: true})
	t.Final = r.snapshot(t.End)
	t.Start = model.Earliest(t.Start, t.End)
	t.Final.Playback = &store.Playback{Position: t.End.Sub(t.Start), Length: t.End.Sub(t.Start)}
	return nil
}

// At returns the whole verdict of every rollout at a moment.
func (t *Recording) At(moment time.Time) *store.Snapshot {
	r := newReader(t)
	_ = r.advanceTo(moment) // the survey has read it all
	r.store.Focus(store.Focus{Everything: true})
	snapshot := r.snapshot(moment)
	snapshot.Playback = &store.Playback{Position: moment.Sub(t.Start), Length: t.End.Sub(t.Start)}
	return snapshot
}
