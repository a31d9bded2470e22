package kube

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// A protobuf list is this prefix, and then an envelope whose second field holds the list's metadata and its items.
const (
	protobufPrefix = "k8s\x00"
	envelopeBody   = 2
	listMetadata   = 1
	listItem       = 2
)

var errNotAList = errors.New("the reply is not a list")

// readPage hands over a page's position and then its objects, each as soon as it has arrived. client-go's decoder
// would wait for the whole page, and hold it in memory three times over.
func readPage(body io.Reader, kind model.Kind, position func(metav1.ListMeta), each func(model.Object)) error {
	in := &fieldReader{Reader: bufio.NewReader(body)}
	if prefix, _ := in.Peek(len(protobufPrefix)); string(prefix) != protobufPrefix { // a proxy that speaks only JSON
		return readWholePage(in, position, each)
	}
	if _, err := in.Discard(len(protobufPrefix)); err != nil {
		return err
	}
	size, err := in.enter(envelopeBody)
	if err != nil {
		return err
	}
	for end := in.read + size; in.read < end; {
		number, value, err := in.field()
		switch {
		case err != nil:
			return err
		case number == listMetadata:
			var metadata metav1.ListMeta
			if err := metadata.Unmarshal(value); err != nil {
				return err
			}
			position(metadata)
		case number == listItem:
			object, err := decodeItem(kind, value)
			if err != nil {
				return err
			}
			each(object)
		}
	}
	_, err = io.Copy(io.Discard, in) // for the checksum, and so that the connection can be used again
	return err
}

func decodeItem(kind model.Kind, encoded []byte) (model.Object, error) {
	object, err := kinds.NewObject(kind)
	message, ok := object.(interface{ Unmarshal([]byte) error })
	if !ok {
		return nil, errors.Join(err, errNotAList)
	}
	return object, message.Unmarshal(encoded)
}

func readWholePage(body io.Reader, position func(metav1.ListMeta), each func(model.Object)) error {
	encoded, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	decoded, err := runtime.Decode(codecs.UniversalDeserializer(), encoded)
	page, ok := decoded.(metav1.ListInterface)
	if err != nil || !ok {
		return errNotAList
	}
	position(metav1.ListMeta{ResourceVersion: page.GetResourceVersion(), Continue: page.GetContinue()})
	return meta.EachListItemWithAlloc(decoded, func(item runtime.Object) error {
		if object, ok := item.(model.Object); ok {
			each(object)
		}
		return nil
	})
}

// A fieldReader reads protobuf fields from a stream. Those of an envelope and a list all have a length.
type fieldReader struct {
	*bufio.Reader
	read  uint64
	value bytes.Buffer
}

func (r *fieldReader) ReadByte() (byte, error) {
	r.read++
	return r.Reader.ReadByte()
}

func (r *fieldReader) header() (number, size uint64, err error) {
	const typeBits, lengthDelimited = 3, 2
	tag, err := binary.ReadUvarint(r)
	if err == nil && tag&(1<<typeBits-1) != lengthDelimited {
		err = errNotAList
	}
	if err == nil {
		size, err = binary.ReadUvarint(r)
	}
	return tag >> typeBits, size, err
}

// enter skips to the start of a field's value.
func (r *fieldReader) enter(wanted uint64) (size uint64, err error) {
	for {
		number, size, err := r.header()
		if err != nil || number == wanted {
			return size, err
		}
		if _, err := r.take(size); err != nil {
			return 0, err
		}
	}
}

// field returns the next one. Its value lasts until the next call.
func (r *fieldReader) field() (number uint64, value []byte, err error) {
	number, size, err := r.header()
	if err == nil {
		value, err = r.take(size)
	}
	return number, value, err
}

func (r *fieldReader) take(size uint64) ([]byte, error) {
	r.read += size
	r.value.Reset()
	_, err := io.CopyN(&r.value, r.Reader, int64(min(size, math.MaxInt64)))
	return r.value.Bytes(), err
}
