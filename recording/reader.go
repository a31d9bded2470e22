package recording

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// judgeEvery is about as often as a live session judges in a storm.
const judgeEvery = 20 * time.Millisecond

// A reader feeds a recording's entries to a store. It moves only forwards.
type reader struct {
	store       *store.Store
	lines       *bufio.Scanner
	number      int
	next        *entry
	now, judged time.Time

	onSnapshot func(*store.Snapshot)
	onAction   func(entry)
}

func newReader(t *Recording) *reader {
	unpacker, _ := gzip.NewReader(bytes.NewReader(t.packed)) // Read has opened it before
	r := &reader{store: store.NewReplay(t.Context), lines: bufio.NewScanner(unpacker), number: 1}
	r.lines.Buffer(nil, maxLine)
	r.lines.Split(wholeLines)
	r.lines.Scan() // the header
	return r
}

// wholeLines drops a last line that was cut short.
func wholeLines(data []byte, _ bool) (advance int, line []byte, err error) {
	return bufio.ScanLines(data, false)
}

func (r *reader) advanceTo(moment time.Time) error {
	for {
		if r.next == nil {
			if !r.lines.Scan() {
				break
			}
			r.number++
			e, err := decode(r.lines.Bytes())
			if err != nil {
				return fmt.Errorf("line %d: %w", r.number, err)
			}
			r.next = &e
		}
		at := r.now
		if r.next.Millis != 0 {
			at = model.Latest(at, time.UnixMilli(r.next.Millis)) // the estimate of the server's clock can step back
		}
		if at.After(moment) {
			return nil
		}
		if !r.now.IsZero() && at.After(r.now) && at.Sub(r.judged) >= judgeEvery {
			r.snapshot(r.now)
		}
		r.now = at
		r.apply(*r.next)
		r.next = nil
	}
	if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is over %d MiB", r.number+1, maxLine>>20)
	}
	return nil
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
	r.store.Apply(e.Change)
}

func (r *reader) snapshot(now time.Time) *store.Snapshot {
	r.judged = now
	snapshot := r.store.Snapshot(now)
	if r.onSnapshot != nil {
		r.onSnapshot(snapshot)
	}
	return snapshot
}
