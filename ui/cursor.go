package ui

import "github.com/rolltop/rolltop/keymap"

// step is how far a movement key goes among count rows. ok is false for any other key.
func step(name keymap.Name, count, page int) (rows int, ok bool) {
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

// A cursor is a position among rows, of which a window shows some.
type cursor struct{ at, top int }

// goTo moves to a row, or as near to it as there is one.
func (c *cursor) goTo(row, count int) { c.at = max(0, min(row, count-1)) }

// window returns the rows to show: those that were shown, moved as little as keeps the cursor among them.
func (c cursor) window(count, height int) (from, to int) {
	from = max(0, min(max(c.top, c.at-height+1), c.at, count-height))
	return from, min(count, from+height)
}

// move goes by some rows, and takes the window along.
func (c *cursor) move(rows, count, height int) {
	c.top, _ = c.window(count, height)
	c.goTo(c.at+rows, count)
	c.top, _ = c.window(count, height)
}
