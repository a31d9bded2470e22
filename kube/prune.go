package kube

import "google.golang.org/protobuf/encoding/protowire"

// A pruning leaves fields out of an encoded protobuf message, which costs far less than decoding them. It has a
// rule for some of the fields, by number.
type pruning []fieldRule

// A fieldRule appends what is to be kept of a field. Its value is the end of it, after the tag and the length.
type fieldRule func(to, field, value []byte) []byte

func drop(to, _, _ []byte) []byte { return to }

func dropUnless(wanted func(value []byte) bool) fieldRule {
	return func(to, field, value []byte) []byte {
		if wanted(value) {
			return append(to, field...)
		}
		return to
	}
}

// within prunes a field that is a message itself.
func within(inner pruning) fieldRule {
	return func(to, field, value []byte) []byte {
		_, _, tagSize := protowire.ConsumeTag(field)
		lengthAt, valueAt := len(to)+tagSize, len(to)+len(field)-len(value)
		to = inner.appendRest(append(to, field[:len(field)-len(value)]...), value)
		// The new length is no greater than the old, so it fits in its place.
		return append(protowire.AppendVarint(to[:lengthAt], uint64(len(to)-valueAt)), to[valueAt:]...)
	}
}

// appendRest copies what is kept of a message. Whatever is malformed is left for the decoder to report.
func (p pruning) appendRest(to, message []byte) []byte {
	for len(message) > 0 {
		number, value, size := nextField(message)
		if size < 0 {
			break
		}
		if value != nil && int(number) < len(p) && p[number] != nil {
			to = p[number](to, message[:size], value)
		} else {
			to = append(to, message[:size]...)
		}
		message = message[size:]
	}
	return append(to, message...)
}

// valueOf returns nil if a message does not have the field.
func valueOf(message []byte, wanted protowire.Number) []byte {
	for {
		number, value, size := nextField(message)
		if size < 0 || number == wanted {
			return value
		}
		message = message[size:]
	}
}

// nextField gives a negative size for a malformed field, and a nil value for one that is not a message or a string.
func nextField(message []byte) (number protowire.Number, value []byte, size int) {
	number, wireType, size := protowire.ConsumeField(message)
	if size > 0 && wireType == protowire.BytesType {
		_, _, tagSize := protowire.ConsumeTag(message)
		value, _ = protowire.ConsumeBytes(message[tagSize:])
	}
	return number, value, size
}
