package line

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/rolltop/rolltop/themes"
)

func TestAnyTextFitsAndWrappingLosesNone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{
		"a", "team-budget", " ", " ", "設定", "e\u0301", "👩\u200d💻", "\x1b[31m", "\t", "→", strings.Repeat("x", 30),
	}
	for range 5000 {
		var l Line
		for range random.IntN(12) {
			l = l.Add(themes.Tone(random.IntN(3)), pieces[random.IntN(len(pieces))]+pieces[random.IntN(len(pieces))])
			if random.IntN(8) == 0 {
				l = l.Hang()
			}
		}
		width := 4 + random.IntN(40)
		for _, theme := range []*themes.Theme{themes.Choice{}.Theme(true), themes.Uncolored(true)} {
			if got := ansi.StringWidth(l.Fit(width).Paint(theme)); got != width {
				t.Fatalf("%q fitted to %d is %d wide", l, width, got)
			}
		}
		rows := l.Wrap(width)
		for _, row := range rows {
			if ansi.StringWidth(row.String()) > width {
				t.Fatalf("%q wrapped to %d has the row %q", l, width, row)
			}
		}
		squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
		if got := Paint(rows, themes.Uncolored(false)); squeeze(got) != squeeze(l.String()) {
			t.Fatalf("%q wrapped to %d is %q", l, width, got)
		}
	}
}

func TestAWrappedCommandCanStillBePasted(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	const command = `printf '%s|' --to-revision=7 'two words' 'it'\''s' last`
	wrapped := Paint(Space(2).Hang().Command(themes.Plain, command).Wrap(24), themes.Uncolored(false))
	got, _ := exec.Command("sh", "-c", wrapped).Output()
	if string(got) != "--to-revision=7|two words|it's|last|" || !strings.Contains(wrapped, "\n") {
		t.Errorf("%s\nprints %s", wrapped, got)
	}
}

func TestALongNameKeepsItsEnd(t *testing.T) {
	if got := Name("payments-gateway-worker-eu-west-1", 16); got != "payme…-eu-west-1" {
		t.Error(got)
	}
}
