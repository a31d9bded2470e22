package line

import (
	"cmp"
	"slices"

	"github.com/rolltop/rolltop/themes"
)

// A Column of a table shows one thing about each row.
type Column[Row any] struct {
	Title string
	// Cell is told the width that it has, so that it can choose what to leave out. Anything wider is cut.
	Cell func(row Row, width int) Line
	// Width is zero for a last column that is as wide as its cells. Gap is the space after it.
	Width, Gap int
	AlignRight bool
	// Rank is zero for a column that is always shown. Where room is short, the highest rank goes first.
	Rank int
}

// Measured returns the column as wide as its title and its cells, within bounds.
func (c Column[Row]) Measured(rows []Row, least, most int) Column[Row] {
	c.Width = max(len(c.Title), least)
	for _, row := range rows {
		c.Width = max(c.Width, min(c.Cell(row, most).Width(), most))
	}
	return c
}

// A Table lays rows out in columns.
type Table[Row any] []Column[Row]

// Width counts the gaps between columns, but none after the last.
func (t Table[Row]) Width() (width int) {
	for i, c := range t {
		width += c.Width
		if i < len(t)-1 {
			width += c.Gap
		}
	}
	return width
}

// Within leaves out columns, by rank, until the table is no wider than width or only those that must stay are left.
func (t Table[Row]) Within(width int) Table[Row] {
	t = slices.Clone(t)
	for len(t) > 0 && t.Width() > width {
		last := slices.MaxFunc(t, func(a, b Column[Row]) int { return cmp.Compare(a.Rank, b.Rank) }).Rank
		if last == 0 {
			break
		}
		t = slices.DeleteFunc(t, func(c Column[Row]) bool { return c.Rank == last })
	}
	return t
}

// Widened shares out what is left of a width, and gives no column more than most.
func (t Table[Row]) Widened(width, most int) Table[Row] {
	t = slices.Clone(t)
	spare := max(0, width-t.Width())
	for i := range t {
		remaining := len(t) - i
		share := min((spare+remaining-1)/remaining, most)
		t[i].Width += share
		spare -= share
	}
	return t
}

// Header is the row of titles.
func (t Table[Row]) Header() Line {
	return t.layOut(func(c *Column[Row]) Line { return New(themes.Muted, c.Title) })
}

// Row draws one row.
func (t Table[Row]) Row(row Row) Line {
	return t.layOut(func(c *Column[Row]) Line { return c.Cell(row, c.Width) })
}

func (t Table[Row]) layOut(cellOf func(*Column[Row]) Line) Line {
	row := Line{spans: make([]span, 0, 3*len(t))}
	pad := func(width int) {
		if width > 0 {
			row.spans = append(row.spans, repeated(themes.Plain, " ", width))
		}
	}
	for i := range t {
		c := &t[i]
		cell := cellOf(c)
		if c.Width > 0 {
			cell = cell.Cut(c.Width)
		}
		padding := max(0, c.Width-cell.Width())
		if c.AlignRight {
			pad(padding)
			padding = 0
		}
		row.spans = append(row.spans, cell.spans...)
		pad(padding + c.Gap)
	}
	return row
}
