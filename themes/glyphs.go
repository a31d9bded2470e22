package themes

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/rolltop/rolltop/model"
)

// A Mark is a glyph and its tone.
type Mark struct {
	Glyph string
	Tone  Tone
}

// Marks for states and checks.
var (
	States = map[model.State]Mark{
		model.Stuck: {"✖", Bad}, model.Degraded: {"▲", Bad}, model.Unknown: {"?", Warning},
		model.Progressing: {"◐", Moving}, model.Held: {"■", Warning}, model.Complete: {"●", Good},
	}
	Pods = [model.PodStates]Mark{
		model.PodFailing: {"✖", Bad}, model.PodPending: {"○", Warning}, model.PodStarting: {"◐", Moving},
		model.PodReady: {"◕", Moving}, model.PodTerminating: {"◌", Muted}, model.PodAvailable: {"●", Good},
	}
	// Bars are the cells of a revision's bar.
	Bars = BarMarks{
		model.PodFailing: {"✖", Bad}, model.PodPending: {"○", Warning}, model.PodStarting: {"▒", Moving},
		model.PodReady: {"▓", Moving}, model.PodTerminating: {"░", Muted}, model.PodAvailable: {"█", Good},
	}
	// QuietBars are for a list, where healthy pods must not draw the eye from failing ones.
	QuietBars = BarMarks{
		model.PodFailing: {"✖", Bad}, model.PodPending: {"○", Warning}, model.PodStarting: {"▒", Moving},
		model.PodReady: {"▓", Moving}, model.PodTerminating: {"░", Muted}, model.PodAvailable: {"▪", Muted},
	}
	// SolidBars leave it to the colours.
	SolidBars = solid(Bars, "█")
	// SolidQuietBars are thin, so that the rows of a list do not run together.
	SolidQuietBars = solid(QuietBars, "━")
	// ReadyAndFailing marks a pod that Kubernetes takes for healthy.
	ReadyAndFailing = Mark{"▲", Bad}
	Grades          = map[model.Grade]Mark{model.Passed: {"✔", Good}, model.Caution: {"!", Warning}, model.Fails: {"✖", Bad}}
)

// BarMarks has the cell of a bar for each state of a pod.
type BarMarks [model.PodStates]Mark

func solid(marks BarMarks, glyph string) BarMarks {
	for state := range marks {
		marks[state].Glyph = glyph
	}
	marks[model.PodAvailable].Tone = Good
	return marks
}

// Each stand-in is as wide as what it stands for, so a layout needs no thought for ASCII.
var standIns = map[rune]byte{
	'✖': 'X', '▲': '!', '◐': '~', '■': '=', '●': '*', '○': 'o', '◕': '+', '◌': '-', '✔': '+', '▸': '>',
	'█': '#', '▪': '#', '▓': '=', '▒': '~', '░': '-', '·': '.',
	'…': '~', '→': '>', '›': '>', '×': 'x', '↑': '^', '↓': 'v',
	'▁': '_', '▂': '.', '▃': ',', '▄': '-', '▅': '~', '▆': '=', '▇': '+',
	'─': '-', '┊': ':', '│': '|', '╭': '+', '╮': '+', '╰': '+', '╯': '+',
}

func toASCII(text string) string {
	var ascii strings.Builder
	for text != "" {
		cluster, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
		first, _ := utf8.DecodeRuneInString(cluster)
		switch standIn, ok := standIns[first]; {
		case ok && width == 1:
			ascii.WriteByte(standIn)
		case first < utf8.RuneSelf && width == 1:
			ascii.WriteRune(first)
		default:
			ascii.WriteString(strings.Repeat("?", width))
		}
		text = text[len(cluster):]
	}
	return ascii.String()
}
