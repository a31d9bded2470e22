package recording

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/rolltop/rolltop/store"
)

var (
	errNotRecording = errors.New("it is not a rolltop recording.\nMake one with rolltop --record FILE")
	errTooLarge     = fmt.Errorf(
		"it unpacks to more than the limit of %d MiB.\nRecord a shorter time, or a single rollout", MaxUnpacked>>20)
	// errCrashed is rolltop's own fault, unless the file was edited into something that no cluster would hold.
	errCrashed = errors.New("rolltop has failed on it")
)

func damaged(cause error) error {
	return fmt.Errorf("it is damaged (%w).\nCopy it again from where it was recorded, as a binary file", cause)
}

// Read reads a whole recording.
func Read(file io.Reader) (*Recording, error) { return read(context.Background(), file, nil) }

// Open reads a whole recording from a file.
func Open(path string) (*Recording, error) { return open(context.Background(), path, nil) }

// progress is how much of a recording has been read, or why no more can be.
type progress struct {
	recording *Recording
	err       error
}

// Begin opens a file for Replay. Of a long one it returns the first part, and reads the rest while that plays.
func Begin(ctx context.Context, path string) (*Recording, error) {
	newest := make(chan progress, 1)
	tell := func(t *Recording, err error) {
		select {
		case <-newest:
		default:
		}
		newest <- progress{t, err}
	}
	go func() { tell(open(ctx, path, func(part *Recording) { tell(part, nil) })) }()
	first := <-newest
	if first.err == nil && first.recording.Final == nil {
		first.recording.rest = newest
	}
	return first.recording, first.err
}

func open(ctx context.Context, path string, onPart func(*Recording)) (*Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot replay: %w.\nCheck the path", err)
	}
	defer file.Close()
	t, err := read(ctx, file, onPart)
	if err != nil {
		return nil, fmt.Errorf("cannot replay %s: %w", path, err)
	}
	return t, nil
}

// read gives onPart, unless that is nil, ever longer parts of the recording on the way.
func read(ctx context.Context, file io.Reader, onPart func(*Recording)) (*Recording, error) {
	var packed bytes.Buffer
	file = io.LimitReader(file, MaxUnpacked)
	h, _, err := unpack(io.TeeReader(file, &packed))
	if err != nil {
		return nil, err
	}
	if _, err := packed.ReadFrom(file); err != nil {
		return nil, damaged(err)
	}

	// Measuring is many times quicker than parsing, so it soon stops the survey of a file that will be refused.
	ctx, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)
	cut := make(chan bool)
	go func() {
		wasCut, err := measure(packed.Bytes())
		if err != nil {
			refuse(err)
		}
		cut <- wasCut
	}()

	_, lines, _ := unpack(bytes.NewReader(packed.Bytes())) // it has opened before
	lines = cancellable{ctx, io.LimitReader(lines, MaxUnpacked)}
	var t *Recording
	store.CatchPanic(
		func(crash error) {
			err = fmt.Errorf("%w.\nUnless the file was edited, that is an %w", errCrashed, crash)
		},
		func() {
			if len(h.Contexts) > 1 {
				t, err = surveyEach(ctx, h.Contexts, lines, onPart != nil)
				return
			}
			s := newSurvey(h.Contexts[0], onPart)
			t, err = &s.recording, s.run(lines)
		})
	wasCut := <-cut
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, err
	}
	for _, cluster := range t.Clusters() {
		cluster.Cut = wasCut
	}
	return t, nil
}

// unpack reads the header, and returns the lines that follow.
func unpack(file io.Reader) (h header, lines io.Reader, err error) {
	unpacker, err := gzip.NewReader(file)
	if err != nil {
		return h, nil, errNotRecording
	}
	buffered := bufio.NewReaderSize(unpacker, maxHeader)
	line, err := buffered.ReadSlice('\n')
	switch {
	case err != nil || json.Unmarshal(line, &h) != nil || h.Format != formatName || h.Version < 1:
		return h, nil, errNotRecording
	case h.Version > Version:
		return h, nil, fmt.Errorf("it has format version %d, and this rolltop reads up to %d.\nUpgrade rolltop",
			h.Version, Version)
	}
	h = migrateHeader(h)
	if len(h.Contexts) == 0 || len(h.Contexts) > MaxClusters {
		return h, nil, damaged(fmt.Errorf("it names %d clusters, not 1 to %d", len(h.Contexts), MaxClusters))
	}
	return h, buffered, nil
}

// measure checks the size and the checksum of a file whose header has been read before.
func measure(packed []byte) (cut bool, err error) {
	_, lines, _ := unpack(bytes.NewReader(packed))
	size, err := io.Copy(io.Discard, io.LimitReader(lines, MaxUnpacked+1))
	switch {
	case size > MaxUnpacked:
		return false, errTooLarge
	case errors.Is(err, io.ErrUnexpectedEOF):
		return true, nil
	case err != nil:
		return false, damaged(err)
	}
	return false, nil
}

type cancellable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.reader.Read(p)
}
