package recording

import (
	"bytes"
	"compress/flate"
	"io"
	"slices"
)

// blockSize is the most that has to be unpacked in vain to start reading somewhere.
const blockSize = 256 << 10

// content is a recording's lines, compressed in blocks. Unlike the file, it can be read from any place. A copy of it
// stays as it is while the original is added to.
type content struct {
	blocks [][]byte
	// tail is what does not yet fill a block.
	tail []byte
}

// A contentWriter adds to content.
type contentWriter struct {
	content
	packer *flate.Writer
}

func (w *contentWriter) Write(p []byte) (int, error) {
	w.tail = append(w.tail, p...)
	for len(w.tail) >= blockSize {
		var block bytes.Buffer
		if w.packer == nil {
			w.packer, _ = flate.NewWriter(&block, flate.BestSpeed) // the level is valid
		}
		w.packer.Reset(&block)
		_, _ = w.packer.Write(w.tail[:blockSize]) // into memory
		_ = w.packer.Close()
		w.blocks = append(w.blocks, bytes.Clone(block.Bytes()))
		w.tail = slices.Clone(w.tail[blockSize:])
	}
	return len(p), nil
}

// from reads from an offset to the end.
func (c content) from(offset int) io.Reader {
	r := &contentReader{content: c, block: offset / blockSize}
	_, _ = io.CopyN(io.Discard, r, int64(offset%blockSize)) // the offset is one that has been read up to
	return r
}

type contentReader struct {
	content
	// block is the next to open. The tail comes after the last.
	block int
	open  io.Reader
}

func (r *contentReader) Read(p []byte) (int, error) {
	for {
		if r.open != nil {
			if n, _ := r.open.Read(p); n > 0 || len(p) == 0 { // memory has no errors but its end
				return n, nil
			}
		}
		switch {
		case r.block < len(r.blocks):
			r.open = flate.NewReader(bytes.NewReader(r.blocks[r.block]))
		case r.block == len(r.blocks):
			r.open = bytes.NewReader(r.tail)
		default:
			return 0, io.EOF
		}
		r.block++
	}
}
