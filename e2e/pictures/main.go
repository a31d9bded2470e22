// Pictures runs the demo of a freshly built rolltop in a terminal, and saves screens of it as SVG.
package main

import (
	"errors"
	"flag"
	"fmt"
	"html"
	"image/color"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"

	"github.com/rolltop/rolltop/internal/terminal"
)

var (
	folder        = flag.String("to", "docs/pictures", "the folder to write to")
	theme         = flag.String("theme", "dark", "dark or light")
	width, height = flag.Int("width", 80, "columns"), flag.Int("height", 24, "rows")
	every         = flag.Bool("all", false, "every screen, not only those that the docs show")
)

// A picture is taken once rolltop has been started with some arguments, has got the keys, and shows a pattern.
type picture struct{ name, arguments, keys, shows string }

const badRelease = "demo bad-release"

func main() {
	flag.Parse()
	pictures := []picture{
		{"list", "demo", "", "complete"}, {"rollout", badRelease, "", "STUCK"}, {"undo", badRelease, "u", "╰ y undo"},
	}
	if *every {
		pictures = append(pictures, []picture{
			{"progress", "demo in-progress", "\r", "PROGRESSING"}, {"pair", "demo rolling-update", "", "STUCK"},
			{"release", "demo", "\r", "release/"}, {"history", "demo", "h", "─ History"},
			{"degraded", "demo ready-but-broken", "", "(?i)degraded"},
			{"comparison", "demo ready-but-broken", "o", "─ Old against new"}, {"canary", "demo canary", "", "HELD"},
			{"clusters", "replay recording/testdata/version-2.rolltop", strings.Repeat("]", 10), "prod-eu stuck"},
		}...)
		for key, title := range map[string]string{
			"w": "Why", "d": "Describe", "t": "Last", "e": "Events", "l": "Logs",
			"y": "YAML", "z": "Revisions", "?": "Help",
		} {
			pictures = append(pictures, picture{strings.ToLower(title), badRelease, key, "─ " + title})
		}
	}
	if err := takeAll(pictures); err != nil {
		log.Fatal(err)
	}
}

func takeAll(pictures []picture) error {
	scratch, err := os.MkdirTemp("", "rolltop-pictures")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "rolltop")
	if out, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	for _, p := range pictures {
		err = errors.Join(err, p.take(binary))
	}
	return err
}

func (p picture) take(binary string) error {
	command := exec.Command(binary, strings.Fields(p.arguments+" --theme "+*theme)...)
	command.Env = []string{"TERM=xterm-256color", "TZ=UTC"}
	t, err := terminal.Start(command, *width, *height)
	if err != nil {
		return err
	}
	defer t.Stop()
	for _, step := range [][2]string{{"", `(?s)(rev \d|OLD|NEW).*\? help`}, {p.keys, p.shows}} {
		if _, err := t.TTY.WriteString(step[0]); err != nil {
			return err
		}
		select {
		case <-t.When(step[1]):
		case <-time.After(time.Minute):
			return fmt.Errorf("%s never showed %q:\n%s", p.name, step[1], t.View().Text)
		}
	}
	for written := 0; written != t.View().Bytes; time.Sleep(150 * time.Millisecond) { // until the frame is whole
		written = t.View().Bytes
	}
	var drawing string
	t.Look(func(screen *vt.Emulator) { drawing = svg(screen) })
	return os.WriteFile(filepath.Join(*folder, p.name+".svg"), []byte(drawing), 0o644)
}

func hex(c color.Color, otherwise string) string {
	if c == nil {
		return otherwise
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

// svg gives every character its own place, so that the grid holds in any font.
// Each row is one text, spaces included, so that it can be searched and read aloud.
func svg(screen *vt.Emulator) string {
	paper, ink := "#16181d", "#dcdfe4"
	if *theme == "light" {
		paper, ink = "#ffffff", "#1c1e21"
	}
	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" xml:space="preserve" `,
		screen.Width()*cellWidth+2*margin, screen.Height()*cellHeight+2*margin)
	fmt.Fprintln(&out, `font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="15">`)
	fmt.Fprintf(&out, `<rect width="100%%" height="100%%" rx="6" fill="%s"/>`+"\n", paper)
	for y := range screen.Height() {
		if runs := runsOf(screen, y); len(runs) > 0 {
			fmt.Fprintf(&out, `<text y="%d" xml:space="preserve">`, margin+y*cellHeight+baseline)
			for _, r := range runs {
				out.WriteString(r.svg(ink))
			}
			out.WriteString("</text>\n")
		}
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
