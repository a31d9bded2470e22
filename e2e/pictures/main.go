// Pictures runs the demo of a freshly built rolltop in a terminal, and saves screens of it as SVG.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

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
		{"list", "demo all", "", "complete"}, {"rollout", badRelease, "", "STUCK"}, {"undo", badRelease, "u", "╰ y undo"},
	}
	if *every {
		pictures = append(pictures, []picture{
			{"progress", "demo in-progress", "\r", "PROGRESSING"}, {"pair", "demo rolling-update", "", "STUCK"},
			{"release", "demo all", "\r", "release/"}, {"changes", "demo all", "h", "─ History"},
			{"degraded", "demo ready-but-broken", "", "(?i)degraded"},
			{"comparison", "demo ready-but-broken", "o", "─ Old against new"}, {"canary", "demo canary", "", "HELD"},
			{"clusters", "replay recording/testdata/version-2.rolltop", strings.Repeat("]", 10), "prod-eu stuck"},
		}...)
		for key, title := range map[string]string{
			"w": "Why", "d": "Describe", "t": "Last", "e": "Events", "l": "Logs",
			"y": "YAML", "h": "History", "?": "Help",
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
	return errors.Join(err, film(binary))
}

// A viewing is a running rolltop that is looked at and typed to.
type viewing struct{ *terminal.Terminal }

func start(binary, arguments string, width, height int) (viewing, error) {
	command := exec.Command(binary, strings.Fields(arguments+" --theme "+*theme)...)
	command.Env = []string{"TERM=xterm-256color", "TZ=UTC"}
	t, err := terminal.Start(command, width, height)
	return viewing{t}, err
}

// frameAfter types some keys, and takes the screen once it shows a pattern.
func (v viewing) frameAfter(keys, pattern string) (taken frame, err error) {
	if _, err := v.TTY.WriteString(keys); err != nil {
		return taken, err
	}
	select {
	case <-v.When(pattern):
	case <-time.After(2 * time.Minute):
		return taken, fmt.Errorf("it never showed %q:\n%s", pattern, v.View().Text)
	}
	for written := 0; written != v.View().Bytes; time.Sleep(150 * time.Millisecond) { // until the frame is whole
		written = v.View().Bytes
	}
	v.Look(func(screen *vt.Emulator) { taken = frameOf(screen) })
	return taken, nil
}

func save(name string, frames ...frame) error {
	return os.WriteFile(filepath.Join(*folder, name+".svg"), []byte(svg(frames...)), 0o644)
}

func (p picture) take(binary string) error {
	v, err := start(binary, p.arguments, *width, *height)
	if err != nil {
		return err
	}
	defer v.Stop()
	if _, err := v.frameAfter("", `(?s)(rev \d|OLD|NEW).*\? help`); err != nil {
		return err
	}
	taken, err := v.frameAfter(p.keys, p.shows)
	if err != nil {
		return err
	}
	return save(p.name, taken)
}

// film follows the shop from its deploy to its recovery. It also saves the failure as a still picture.
func film(binary string) error {
	v, err := start(binary, "demo", 120, 30)
	if err != nil {
		return err
	}
	defer v.Stop()
	var frames []frame
	for _, scene := range []struct {
		keys, shows string
		seconds     time.Duration
	}{
		{"", "COMPLETE", 2}, {"", "PROGRESSING", 1}, {"", `(?s)COMPLETE.*rev 2`, 1}, {"", `COMPLETE 1\ds`, 1},
		{"", "DEGRADED", 1}, {"", `DEGRADED 4\ds`, 5}, {"u", "╰ y undo", 4}, {"y", "YOU", 1},
		{"", `COMPLETE 1\ds`, 1}, {"", `COMPLETE 2\ds`, 1}, {"", "recovered", 5},
	} {
		taken, err := v.frameAfter(scene.keys, scene.shows)
		if err != nil {
			return err
		}
		taken.lasts = scene.seconds * time.Second
		frames = append(frames, taken)
	}
	const failure = 5
	return errors.Join(save("demo", frames...), save("large", frames[failure]))
}
