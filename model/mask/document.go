package mask

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// A Document is a whole object as JSON. However it is printed or encoded, it shows only what Known.Document has made
// of it, and nothing before that.
type Document struct{ raw, masked []byte }

// RawDocument holds JSON that has yet to be masked.
func RawDocument(raw []byte) Document { return Document{raw: raw} }

// Document hides the known values, and what Tree hides. It learns the document's own credentials. One that is not
// valid JSON stays hidden as a whole.
func (k *Known) Document(d Document) Document {
	d.masked, _ = k.document(d.raw) // nil with an error
	return d
}

// Object encodes an object, and masks it as Document does.
func (k *Known) Object(object any) Document {
	encoded, _ := json.Marshal(object) // API types always encode
	return k.Document(RawDocument(encoded))
}

// JSON is the masked document.
func (d Document) JSON() []byte { return d.masked }

// Unmasked is only for a pane in which the user has asked to see credentials.
func (d Document) Unmasked() []byte { return d.raw }

// IsZero reports whether there is no document.
func (d Document) IsZero() bool { return d.raw == nil }

func (d Document) String() string { return string(d.masked) }

// GoString keeps %#v from printing the fields.
func (d Document) GoString() string { return fmt.Sprintf("%q", d.masked) }

// MarshalJSON gives the masked document, or null.
func (d Document) MarshalJSON() ([]byte, error) { return json.RawMessage(d.masked).MarshalJSON() }

// UnmarshalJSON gives a document that has yet to be masked, since a file can hold anything.
func (d *Document) UnmarshalJSON(encoded []byte) error {
	*d = RawDocument(bytes.Clone(encoded))
	return nil
}
