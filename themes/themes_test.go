package themes

import (
	"image/color"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

func named(t *testing.T, name string) Choice {
	var choice Choice
	if err := choice.SetName(name); err != nil {
		t.Fatal(err)
	}
	return choice
}

func (t *Theme) paint(tone Tone, text string) string { return string(t.Append(nil, tone, text)) }

// luminance and contrast are those of WCAG 2.
func luminance(c color.Color) float64 {
	linear := func(channel uint32) float64 {
		share := float64(channel) / 0xffff
		if share <= 0.04045 {
			return share / 12.92
		}
		return math.Pow((share+0.055)/1.055, 2.4)
	}
	r, g, b, _ := c.RGBA()
	return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
}

func contrast(a, b color.Color) float64 {
	return (max(luminance(a), luminance(b)) + 0.05) / (min(luminance(a), luminance(b)) + 0.05)
}

func TestEveryColourCanBeReadOnItsBackground(t *testing.T) {
	backgrounds := map[string]color.Color{"dark": color.Black, "colorblind": color.Black, "light": color.White}
	for name, background := range backgrounds {
		for toneName, tone := range toneNames {
			least := 4.0
			if tone == Border { // lines, and no words
				least = 3
			}
			if got := contrast(lipgloss.Color(palettes[name][tone]), background); got < least {
				t.Errorf("%s in %s has a contrast of %.1f", toneName, name, got)
			}
		}
	}
}

func TestGoodWarningAndBadDifferInEveryTheme(t *testing.T) {
	for _, name := range Names() {
		theme := named(t, name).Theme(true)
		looks := map[string]bool{}
		for _, tone := range []Tone{Plain, Good, Warning, Bad, Moving, Match} {
			painted := theme.paint(tone, "word")
			if looks[painted] || ansi.Strip(painted) != "word" {
				t.Errorf("%s paints tone %d as %q", name, tone, painted)
			}
			looks[painted] = true
		}
	}
}

func TestAutoFollowsTheBackground(t *testing.T) {
	for name, dark := range map[string]bool{"dark": true, "light": false} {
		if *(Choice{}).Theme(dark) != *named(t, name).Theme(!dark) {
			t.Errorf("on a %s background, auto is not the %[1]s theme", name)
		}
	}
}

func TestAColourOfTheUsersOwnReplacesOnlyThatOne(t *testing.T) {
	choice := named(t, "dark")
	if err := choice.SetColor("Bad", "#ff0001"); err != nil {
		t.Fatal(err)
	}
	own, usual := choice.Theme(true), named(t, "dark").Theme(true)
	if !strings.Contains(own.paint(Bad, "x"), "255;0;1") || strings.Contains(usual.paint(Bad, "x"), "255;0;1") {
		t.Errorf("bad is %q, and otherwise %q", own.paint(Bad, "x"), usual.paint(Bad, "x"))
	}
	if own.paint(Good, "x") != usual.paint(Good, "x") {
		t.Errorf("good is %q", own.paint(Good, "x"))
	}
	for _, bad := range []string{"", "256", "-1", "red", "#ff00", "ff0000"} {
		if choice.SetColor("bad", bad) == nil {
			t.Errorf("%q is taken for a colour", bad)
		}
	}
}

func TestShapesTellStatesApartWithNoColourAndInASCII(t *testing.T) {
	for what, marks := range map[string][]Mark{
		"states": slices.Collect(maps.Values(States)), "grades": slices.Collect(maps.Values(Grades)),
		"pods": Pods[:], "bars": Bars[:], "quiet bars": QuietBars[:],
	} {
		for _, ascii := range []bool{false, true} {
			shapes := map[string]bool{}
			for _, mark := range marks {
				shape := Uncolored(ascii).paint(mark.Tone, mark.Glyph)
				if shapes[shape] || ansi.StringWidth(shape) != 1 {
					t.Errorf("among the %s, %q is used twice or is not one cell wide", what, shape)
				}
				shapes[shape] = true
			}
		}
	}
}

func TestASCIIIsAsWideAsWhatItStandsFor(t *testing.T) {
	for text, want := range map[string]string{"✖ a → b…": "X a > b~", "設定": "????", "e\u0301": "e", "▁▄█": "_-#"} {
		if got := Uncolored(true).paint(Plain, text); got != want {
			t.Errorf("%q is drawn as %q", text, got)
		}
	}
}
