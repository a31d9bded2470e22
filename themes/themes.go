// Package themes gives colours and glyphs by meaning.
package themes

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"
)

// A Tone is what a piece of text means. Shape and words carry every state; a tone only adds to them.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Strong
	Muted
	Border
	Good
	Warning
	Bad
	Moving
	Accent
	Match
	tones
)

// The config file's names for the tones that have a colour.
var toneNames = map[string]Tone{
	"muted": Muted, "border": Border, "good": Good, "warning": Warning, "bad": Bad, "moving": Moving, "accent": Accent,
}

// Auto picks dark or light by the terminal's background.
const Auto = "auto"

// A palette has ANSI colour numbers. high-contrast keeps to the terminal's own sixteen and dims nothing.
type palette map[Tone]string

var palettes = map[string]palette{
	"dark":          {Muted: "246", Border: "243", Good: "77", Warning: "220", Bad: "203", Moving: "75", Accent: "80"},
	"light":         {Muted: "241", Border: "245", Good: "28", Warning: "130", Bad: "160", Moving: "26", Accent: "30"},
	"high-contrast": {Good: "10", Warning: "11", Bad: "9", Moving: "14", Accent: "14"},
	"colorblind":    {Muted: "245", Border: "243", Good: "33", Warning: "178", Bad: "202", Moving: "175", Accent: "38"},
}

// Names lists the themes.
func Names() []string { return append([]string{Auto}, slices.Sorted(maps.Keys(palettes))...) }

// A Choice is what the user has asked for.
type Choice struct {
	name   string
	colors palette
	// ASCII replaces every other character.
	ASCII bool
}

// SetName chooses a theme.
func (c *Choice) SetName(name string) error {
	otherSpellings := strings.NewReplacer("colour", "color", "-blind", "blind", "_", "-", " ", "-")
	c.name = otherSpellings.Replace(strings.ToLower(name))
	if !slices.Contains(Names(), c.name) {
		return fmt.Errorf("there is no theme %q: choose %s", name, strings.Join(Names(), ", "))
	}
	return nil
}

// Prefer takes another choice's theme, if it names one.
func (c *Choice) Prefer(other Choice) { c.name = cmp.Or(other.name, c.name) }

var hexColor = regexp.MustCompile(`^#([0-9a-fA-F]{3}){1,2}$`)

// SetColor overrides the colour of one tone.
func (c *Choice) SetColor(name, color string) error {
	tone, ok := toneNames[strings.ToLower(name)]
	if !ok {
		names := strings.Join(slices.Sorted(maps.Keys(toneNames)), ", ")
		return fmt.Errorf("there is no colour named %q: choose %s", name, names)
	}
	if _, err := strconv.ParseUint(color, 10, 8); err != nil && !hexColor.MatchString(color) {
		return fmt.Errorf(`%q is not a colour: write a number from 0 to 255, or "#rrggbb" with the quotes`, color)
	}
	if c.colors == nil {
		c.colors = palette{}
	}
	c.colors[tone] = color
	return nil
}

// Adapts reports whether the theme depends on the terminal's background.
func (c Choice) Adapts() bool { return c.name == "" || c.name == Auto }

// A Theme paints text.
type Theme struct {
	// around is each tone's escape sequences, worked out once because a frame has hundreds of spans.
	around [tones]struct{ before, after string }
	ascii  bool
}

// Theme resolves the choice.
func (c Choice) Theme(darkBackground bool) *Theme {
	colors := palettes[c.name]
	if c.Adapts() && darkBackground {
		colors = palettes["dark"]
	} else if c.Adapts() {
		colors = palettes["light"]
	}
	colors = maps.Clone(colors)
	maps.Copy(colors, c.colors)
	t := &Theme{ascii: c.ASCII}
	for tone := range tones {
		style := lipgloss.NewStyle().Bold(tone == Strong || tone == Bad || tone == Accent).Reverse(tone == Match)
		if color, ok := colors[tone]; ok {
			style = style.Foreground(lipgloss.Color(color))
		}
		t.around[tone].before, t.around[tone].after, _ = strings.Cut(style.Render("\x00"), "\x00")
	}
	return t
}

// Uncolored is for a pipe or a file.
func Uncolored(ascii bool) *Theme { return &Theme{ascii: ascii} }

// Append adds text in a tone.
func (t *Theme) Append(painted []byte, tone Tone, text string) []byte {
	if t.ascii {
		text = toASCII(text)
	}
	painted = append(painted, t.around[tone].before...)
	painted = append(painted, text...)
	return append(painted, t.around[tone].after...)
}
