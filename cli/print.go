package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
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

// conclude prints a report and returns its exit code.
func (a *app) conclude(result report.Report, format output) error {
	if err := a.print(result, format); err != nil {
		return unknown(err)
	}
	for _, complaint := range complaintsOf(result) {
		complain(complaint)
	}
	return exitFor(stateOf(result))
}

// complaintsOf says once why each thing could not be seen.
func complaintsOf(result report.Report) (complaints []error) {
	for _, failure := range result.Failures {
		same := func(told error) bool { return told.Error() == failure.Err.Error() }
		if !slices.ContainsFunc(complaints, same) {
			complaints = append(complaints, failure.Err)
		}
	}
	// What may not be listed could be anything.
	if s := result.Snapshot; len(s.Unseen) > 0 && len(s.Scope.Targets) == 0 && len(complaints) == 0 {
		return []error{fmt.Errorf("some kinds are unseen, as you may not list them: %v", s.Unseen)}
	}
	return complaints
}

// stateOf is the most urgent state in a report, where what could not be seen is unknown.
func stateOf(result report.Report) model.State {
	states := []model.State{model.Complete}
	for _, v := range result.Verdicts {
		states = append(states, v.State)
	}
	for _, release := range result.Releases() {
		states = append(states, release.State)
		if release.Provisional && release.Helm.Exists() && len(result.Snapshot.Scope.Releases) > 0 {
			states = append(states, model.Unknown) // Helm's record did not come in time
		}
	}
	if len(complaintsOf(result)) > 0 || result.Snapshot.Link.State == store.Stale {
		states = append(states, model.Unknown)
	}
	return model.States[slices.IndexFunc(model.States, func(s model.State) bool { return slices.Contains(states, s) })]
}

// plainTheme goes by the flags alone, so that a pipeline's status never depends on a config file.
func (a *app) plainTheme() themes.Choice {
	choice := a.theme
	choice.ASCII = a.ascii || asciiTerminal()
	return choice
}

// A document is a report on one cluster or on several.
type document interface {
	Text() []line.Line
	JSON(io.Writer) error
	Markdown() string
}

func (a *app) print(result document, format output) (err error) {
	switch format {
	case jsonOutput:
		err = result.JSON(os.Stdout)
	case markdownOutput:
		_, err = os.Stdout.WriteString(result.Markdown())
	default:
		show(a.plainTheme(), result.Text())
	}
	return err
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
