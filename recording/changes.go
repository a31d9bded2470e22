package recording

import "github.com/rolltop/rolltop/store"

// Changes returns all that was recorded, in order.
func (t *Recording) Changes() (changes []store.Change) {
	r := t.readerFrom(startOf(t.Context))
	for r.readAhead() == nil && r.next != nil { // the survey has read it all without an error
		changes, r.next = append(changes, r.next.Change), nil
	}
	return changes
}
