package main

import (
	"fmt"
	"html"
	"image/color"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
)

func hex(c color.Color, otherwise string) string {
	if c == nil {
		return otherwise
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

// A frame is one screen, and how long a moving picture stays on it.
type frame struct {
	rows          string
	width, height int
	lasts         time.Duration
}

func colours() (paper, ink string) {
	if *theme == "light" {
		return "#ffffff", "#1c1e21"
	}
	return "#16181d", "#dcdfe4"
}

// frameOf gives every character its own place, so that the grid holds in any font.
// Each row is one text, spaces included, so that it can be searched and read aloud.
func frameOf(screen *vt.Emulator) frame {
	_, ink := colours()
	var out strings.Builder
	for y := range screen.Height() {
		if runs := runsOf(screen, y); len(runs) > 0 {
			fmt.Fprintf(&out, `<text y="%d" xml:space="preserve">`, margin+y*cellHeight+baseline)
			for _, r := range runs {
				out.WriteString(r.svg(ink))
			}
			out.WriteString("</text>\n")
		}
	}
	return frame{rows: out.String(), width: screen.Width(), height: screen.Height()}
}

// svg shows one frame, or several in a loop.
func svg(frames ...frame) string {
	paper, _ := colours()
	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" xml:space="preserve" `,
		frames[0].width*cellWidth+2*margin, frames[0].height*cellHeight+2*margin)
	fmt.Fprintln(&out, `font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="15">`)
	fmt.Fprintf(&out, `<rect width="100%%" height="100%%" rx="6" fill="%s"/>`+"\n", paper)
	if len(frames) == 1 {
		return out.String() + frames[0].rows + "</svg>\n"
	}
	var whole, at time.Duration
	for _, f := range frames {
		whole += f.lasts
	}
	for _, f := range frames {
		fmt.Fprintf(&out, `<g visibility="hidden"><animate attributeName="visibility" values="hidden;visible;hidden" `+
			`keyTimes="0;%.4f;%.4f" dur="%.1fs" calcMode="discrete" repeatCount="indefinite"/>`+"\n%s</g>\n",
			at.Seconds()/whole.Seconds(), (at+f.lasts).Seconds()/whole.Seconds(), whole.Seconds(), f.rows)
		at += f.lasts
	}
	return out.String() + "</svg>\n"
}

const cellWidth, cellHeight, baseline, margin = 9, 18, 14, 12

// A run is characters of one style, and the place of each.
type run struct {
	style  uv.Style
	text   string
	places []string
}

// runsOf returns a row up to its last word.
func runsOf(screen *vt.Emulator, y int) (runs []*run) {
	end := screen.Width()
	for end > 0 && strings.TrimSpace(screen.CellAt(end-1, y).Content) == "" {
		end--
	}
	for x := range end {
		cell := screen.CellAt(x, y)
		if cell.Content == "" {
			continue
		}
		isSpace := cell.Content == " "
		if len(runs) == 0 || !isSpace && !cell.Style.Equal(&runs[len(runs)-1].style) {
			runs = append(runs, &run{style: cell.Style})
		}
		last := runs[len(runs)-1]
		last.text += cell.Content
		last.places = append(last.places, fmt.Sprint(margin+x*cellWidth))
	}
	return runs
}

func (r *run) svg(ink string) string {
	weight := ""
	if r.style.Attrs&uv.AttrBold != 0 {
		weight = ` font-weight="bold"`
	}
	return fmt.Sprintf(`<tspan x="%s" fill="%s"%s>%s</tspan>`,
		strings.Join(r.places, " "), hex(r.style.Fg, ink), weight, html.EscapeString(r.text))
}
