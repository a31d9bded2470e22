package widget

import "github.com/rolltop/rolltop/keymap"

// Step is how far a movement key goes among count rows. ok is false for any other key.
func Step(name keymap.Name, count, page int) (rows int, ok bool) {
	switch name {
	case keymap.Up:
		return -1, true
	case keymap.Down:
		return 1, true
	case keymap.PageUp:
		return -page, true
	case keymap.PageDown:
		return page, true
	case keymap.Top:
		return -count, true
	case keymap.Bottom:
		return count, true
	default:
		return 0, false
	}
}

// A Cursor is a position among rows, of which a window shows some.
type Cursor struct{ At, top int }

// GoTo moves to a row, or as near to it as there is one.
func (c *Cursor) GoTo(row, count int) { c.At = max(0, min(row, count-1)) }

// Window returns the rows to show: those that were shown, moved as little as keeps the cursor among them.
func (c Cursor) Window(count, height int) (from, to int) {
	from = max(0, min(max(c.top, c.At-height+1), c.At, count-height))
	return from, min(count, from+height)
}

// Move goes by some rows, and takes the window along.
func (c *Cursor) Move(rows, count, height int) {
	c.top, _ = c.Window(count, height)
	c.GoTo(c.At+rows, count)
	c.top, _ = c.Window(count, height)
}
