package tape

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

	"github.com/rolltop/rolltop/kube/store"
	"github.com/rolltop/rolltop/model"
)

// A Tape is a recording that has been checked from end to end. It stays compressed in memory.
type Tape struct {
	Context string
	// Start is the first moment with something to show.
	Start, End time.Time
	// Turns are the moments at which a verdict changed.
	Turns []Turn
	// Cut says that the recorder did not get to finish the file.
	Cut bool
	// Final is the whole verdict of every rollout at the end.
	Final *model.Snapshot

	packed      []byte
	firstAction *entry
}

// A Turn is a change of a rollout's state or first cause.
type Turn struct {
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
func Open(path string) (*Tape, error) {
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
func Read(file io.Reader) (t *Tape, err error) {
	var packed bytes.Buffer
	unpacker, err := gzip.NewReader(io.TeeReader(io.LimitReader(file, MaxUnpacked), &packed))
	if err != nil {
		return nil, errNotRecording
	}
	t = &Tape{}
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
	store.Guard(func(error) { err = damaged(errors.New("it holds an object that no cluster would")) }, func() { err = t.survey() })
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

// survey plays the whole tape once.
func (t *Tape) survey() error {
	r := newReel(t)
	told := map[model.Ref]Turn{}
	r.onAction = func(e entry) {
		if t.firstAction == nil {
			t.firstAction = &e
		}
	}
	r.onSnapshot = func(snapshot *model.Snapshot) {
		if t.Start.IsZero() && snapshot.Final() {
			t.Start = snapshot.Now
		}
		for _, v := range snapshot.Verdicts {
			turn := Turn{Rollout: v.Ref, State: v.State}
			if len(v.Causes) > 0 && v.State != model.Progressing {
				turn.Cause = v.Causes[0].ID
			}
			if !v.Provisional && told[v.Ref] != turn {
				told[v.Ref], turn.Time = turn, snapshot.Now
				t.Turns = append(t.Turns, turn)
			}
		}
	}
	if err := r.windTo(time.UnixMilli(1 << 60)); err != nil {
		return damaged(err)
	}
	if t.End = r.now; t.End.IsZero() {
		return errors.New("it ends before anything was seen of the cluster.\nRecord again")
	}
	r.store.Focus(model.Focus{Everything: true})
	t.Final = r.snapshot(t.End)
	t.Start = model.Earliest(t.Start, t.End)
	t.Final.Playback = &model.Playback{Position: t.End.Sub(t.Start), Length: t.End.Sub(t.Start)}
	return nil
}

// At returns the whole verdict of every rollout at a moment.
func (t *Tape) At(moment time.Time) *model.Snapshot {
	r := newReel(t)
	_ = r.windTo(moment) // the survey has read it all
	r.store.Focus(model.Focus{Everything: true})
	snapshot := r.snapshot(moment)
	snapshot.Playback = &model.Playback{Position: moment.Sub(t.Start), Length: t.End.Sub(t.Start)}
	return snapshot
}
