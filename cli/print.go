package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

// An output is a value of -o.
type output string

const (
	textOutput     output = "text"
	jsonOutput     output = "json"
	markdownOutput output = "markdown"
)

func (o *output) String() string { return string(*o) }

func (*output) Type() string { return "FORMAT" }

func (o *output) Set(value string) error {
	*o = output(strings.ToLower(value))
	if *o == "md" {
		*o = markdownOutput
	}
	if !slices.Contains([]output{textOutput, jsonOutput, markdownOutput}, *o) {
		return errors.New("choose text, json or markdown")
	}
	return nil
}

// A printer writes for a command that has no full-screen interface. It decides nothing.
type printer struct {
	theme  themes.Choice
	format output
	// byCluster names the cluster in all that is printed. A script that passes --contexts gets this form even if only
	// one context matches.
	byCluster bool
}

// printer goes by the flags alone, so that a pipeline's status never depends on a config file.
func (g *globalFlags) printer(format output) printer {
	theme := g.theme
	theme.ASCII = g.ascii || asciiTerminal()
	return printer{theme: theme, format: format, byCluster: g.hasContexts()}
}

// tell prints for a person. Standard output stays one document if it is meant for a program.
func (p printer) tell(lines ...line.Line) {
	if p.format == textOutput {
		show(p.theme, lines)
	} else if len(lines) > 0 {
		fmt.Fprintln(os.Stderr, inert(line.Paint(lines, themes.Uncolored(p.theme.ASCII))))
	}
}

// progress prints a line of a wait's log. It is never wrapped, so that it can be searched for.
func (p printer) progress(news gate.Progress) {
	out := io.Writer(&standardOutput)
	if p.format != textOutput {
		out = os.Stderr
	}
	words := news.Text
	if p.byCluster {
		words = text.Join("  ", news.Context, words)
	}
	stamped := line.Plain("%s  %s", news.Time.Local().Format(time.TimeOnly), words)
	fmt.Fprintln(out, inert(stamped.Paint(themes.Uncolored(p.theme.ASCII))))
}

// conclude prints the report on a wait, and why anything could not be seen. It returns the wait's exit code.
func (p printer) conclude(result gate.Result, status report.Status) error {
	if result.Err != nil {
		return exitWith(result, result.Err)
	}
	status.ByCluster = p.byCluster
	if err := p.status(status); err != nil {
		return unknown(err)
	}
	for _, c := range result.Clusters {
		p.problems(c.Snapshot.Context, c.Problems())
		if c.Refusal != nil {
			p.problems(c.Snapshot.Context, []error{c.Refusal})
		}
	}
	return exitWith(result, nil)
}

// concludeAction ends the wait after an action. In JSON, the action's account takes the place of the report.
func (p printer) concludeAction(result gate.Result, hints wording.Hints, account *report.Actions) error {
	var status report.Status
	problems := []error{result.Err}
	for _, c := range result.Clusters {
		status.Clusters = append(status.Clusters, report.OnCluster(c, hints))
		problems = append(append(problems, c.Problems()...), c.Refusal)
	}
	if p.format != jsonOutput {
		return p.conclude(result, status)
	}
	account.State = result.State()
	return exitWith(result, errors.Join(problems...))
}

// status leaves it to standardOutput to report output that was lost, so that all formats end alike.
func (p printer) status(status report.Status) error {
	switch p.format {
	case jsonOutput:
		var document strings.Builder
		if err := status.JSON(&document); err != nil {
			return err
		}
		fmt.Fprint(&standardOutput, document.String())
	case markdownOutput:
		fmt.Fprint(&standardOutput, status.Markdown())
	default:
		show(p.theme, status.Text())
	}
	return nil
}

func (p printer) problems(context string, problems []error) {
	for _, problem := range problems {
		if p.byCluster {
			problem = fmt.Errorf("%s: %w", context, problem)
		}
		complain(problem)
	}
}

// colors takes any NO_COLOR, as the convention asks; the library wants a boolean.
func colors() colorprofile.Profile {
	profile := colorprofile.Detect(os.Stdout, os.Environ())
	if os.Getenv("NO_COLOR") != "" {
		return min(profile, colorprofile.ASCII)
	}
	return profile
}

// show prints lines, wrapped and in colour if they go to a terminal.
func show(choice themes.Choice, lines []line.Line) {
	if len(lines) == 0 {
		return
	}
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		lines = line.Wrap(lines, width)
	}
	// The background is not asked for here, so the terminal's own sixteen colours are the safe ones.
	profile := colors()
	if choice.Adapts() {
		profile = min(profile, colorprofile.ANSI)
	}
	out := &colorprofile.Writer{Forward: &standardOutput, Profile: profile}
	fmt.Fprintln(out, line.Paint(lines, choice.Theme(true)))
}
