package recording

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// judgeEvery is about as often as a live session judges in a storm.
const judgeEvery = 20 * time.Millisecond

// A place is all that is needed to go on playing from somewhere in a recording.
type place struct {
	store *store.Store
	// offset and number are the bytes after the header, and the lines, that have been read.
	offset, number int
	// next has been read, but is not due yet.
	next        *entry
	now, judged time.Time
}

func startOf(context string) place { return place{store: store.NewReplay(context), number: 1} }

func (p place) clone() place {
	p.store = p.store.Clone()
	return p
}

// A reader feeds a recording's entries to a store. It moves only forwards.
type reader struct {
	place
	lines *bufio.Scanner

	// These may be nil.
	onSnapshot func(*store.Snapshot)
	onAction   func(entry)
}

// newReader takes the lines that follow a place.
func newReader(from place, lines io.Reader) *reader {
	r := &reader{place: from, lines: bufio.NewScanner(lines)}
	r.lines.Buffer(nil, maxLine)
	r.lines.Split(func(data []byte, _ bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, false) // a last line that was cut short is dropped
		r.offset += advance
		return advance, line, err
	})
	return r
}

func (r *reader) advanceTo(moment time.Time) error {
	for {
		if err := r.readAhead(); err != nil || r.next == nil {
			return err
		}
		at := r.now
		if r.next.Millis != 0 {
			at = model.Latest(at, time.UnixMilli(r.next.Millis)) // the estimate of the server's clock can step back
		}
		if at.After(moment) {
			return nil
		}
		timeMovesOn := !r.now.IsZero() && at.After(r.now)
		if timeMovesOn && at.Sub(r.judged) >= judgeEvery {
			r.snapshot(r.now)
		}
		r.now = at
		r.apply(*r.next)
		r.next = nil
	}
}

// readAhead leaves next nil only at the end.
func (r *reader) readAhead() error {
	if r.next != nil {
		return nil
	}
	if !r.lines.Scan() {
		if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
			return r.errLongLine()
		}
		return nil
	}
	r.number++
	e, err := decode(r.lines.Bytes())
	if err != nil {
		return fmt.Errorf("line %d: %w", r.number, err)
	}
	r.next = &e
	return nil
}

func (r *reader) errLongLine() error {
	return fmt.Errorf("line %d is over %d MiB", r.number+1, maxLine>>20)
}

func (r *reader) apply(e entry) {
	forgotten := e.Query != nil && e.Answer == nil
	switch {
	case e.Change == (store.Change{}):
		r.store.Tick()
	case forgotten && e.Query.Source != model.IndexWatch && e.Query.Source != model.ObjectWatch:
		return // what a pane once showed stays there to be read
	case e.Action != nil && r.onAction != nil:
		r.onAction(e)
	}
	for _, change := range r.migrate(e.Change) {
		r.store.Apply(change)
	}
}

func (r *reader) snapshot(now time.Time) *store.Snapshot {
	r.judged = now
	snapshot := r.store.Snapshot(now)
	if r.onSnapshot != nil {
		r.onSnapshot(snapshot)
	}
	return snapshot
}
