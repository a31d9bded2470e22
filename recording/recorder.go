package recording

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"
)

const (
	flushInterval = 500 * time.Millisecond
	// maxBacklog is how far a slow disk may fall behind.
	maxBacklog = 16 << 20
)

// A Recorder compresses into memory and writes from another goroutine, so a slow or failing disk never holds up
// the watch.
type Recorder struct {
	// ClusterRecorder is that of the first cluster, which is usually the only one.
	*ClusterRecorder
	name          string
	file          io.WriteCloser
	stop, stopped chan struct{}

	mu       sync.Mutex
	backlog  bytes.Buffer
	packer   *gzip.Writer
	unpacked int
	fresh    bool
	trouble  error
}

// Create starts a recording in a new file that only the user can read.
func Create(path string, contexts ...string) (*Recorder, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s already exists, and a recording never overwrites.\n"+
			"Choose another name, or remove that file", path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot record: %w.\nChoose a place that you can write to", err)
	}
	return NewRecorder(file, path, contexts...), nil
}

// NewRecorder starts a recording in an open file.
func NewRecorder(file io.WriteCloser, name string, contexts ...string) *Recorder {
	r := &Recorder{name: name, file: file, stop: make(chan struct{}), stopped: make(chan struct{})}
	r.packer = gzip.NewWriter(&r.backlog)
	r.ClusterRecorder = r.Cluster(0)
	r.add(json.Marshal(header{Format: formatName, Version: Version, Contexts: contexts}))
	go func() {
		defer close(r.stopped)
		r.keepFlushing()
	}()
	return r
}

func (r *Recorder) keepFlushing() {
	for r.flush(false) {
		select {
		case <-time.After(flushInterval):
		case <-r.stop:
			r.flush(true)
			return
		}
	}
}

func (r *Recorder) add(line []byte, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unpacked += len(line) + 1
	switch {
	case err != nil:
		r.fail(err)
	case r.unpacked > MaxUnpacked || len(line) >= maxLine:
		r.fail(fmt.Errorf("it has reached its limit of %d MiB unpacked", MaxUnpacked>>20))
	case r.backlog.Len() > maxBacklog:
		r.fail(errors.New("the disk is too slow"))
	default:
		_, _ = r.packer.Write(append(line, '\n')) // into memory; it fails only once closed
		r.fresh = true
	}
}

func (r *Recorder) fail(err error) {
	if r.trouble == nil {
		r.trouble = fmt.Errorf("recording to %s has stopped: %w", r.name, err)
	}
}

// flush ends a block, so that the file opens up to here whatever happens next. It reports whether the disk took it.
func (r *Recorder) flush(last bool) bool {
	r.mu.Lock()
	if last {
		_ = r.packer.Close() // into memory
	} else if r.fresh {
		_ = r.packer.Flush()
	}
	block := bytes.Clone(r.backlog.Bytes())
	r.backlog.Reset()
	r.fresh = false
	r.mu.Unlock()
	if len(block) == 0 {
		return true
	}
	_, err := r.file.Write(block)
	if err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.fail(err)
	}
	return err == nil
}

// Trouble says why recording has stopped, if it has.
func (r *Recorder) Trouble() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.trouble
}

// Close finishes the file.
func (r *Recorder) Close() error {
	close(r.stop)
	<-r.stopped
	return errors.Join(r.Trouble(), r.file.Close())
}
