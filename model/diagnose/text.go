package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
)

// A Text is how a finding is told. No logic reads its sentences.
type Text struct {
	// Brief fits a row of the list.
	Brief string
	// Summary is the main sentence, without its full stop. More are whole sentences.
	Summary string
	More    []string
	// Log is a line of the program's own.
	Log      string
	Fix      string
	Commands []model.Command
	// Caveat is what to know before an undo.
	Caveat    string
	Evidence  []Citation
	logQuotes []string
}

// QuoteLog is Quote for a line of a log that goes into a sentence, so that it can be withheld from that.
func (out *Text) QuoteLog(line string) string {
	out.logQuotes = append(slices.Clip(out.logQuotes), Quote(line))
	return Quote(line)
}

// A Citation is the cluster's own words.
type Citation struct {
	source, words string
	// eventReason is empty unless they are an event's.
	eventReason string
}

// Add appends a whole sentence.
func (out *Text) Add(format string, arguments ...any) {
	out.More = append(out.More, fmt.Sprintf(format, arguments...))
}

// Suggest appends kubectl commands for the user to run.
func (out *Text) Suggest(commands ...model.Command) { out.Commands = append(out.Commands, commands...) }

// Cite keeps the cluster's own words as evidence, unless they are empty.
func (out *Text) Cite(source, words string) {
	if words != "" {
		out.Evidence = append(out.Evidence, Citation{source: source, words: words})
	}
}

// CiteFirst puts some words of the cluster's before those that are cited already.
func (out *Text) CiteFirst(source, words string) {
	out.Evidence = slices.Insert(out.Evidence, 0, Citation{source: source, words: words})
}

// CiteEvent cites an event's message. It takes nil for none.
func (out *Text) CiteEvent(e *model.Event) {
	if e != nil && e.Message != "" {
		source := fmt.Sprintf("event %s (×%d) on %s/%s", e.Reason, e.Count, e.Kind.Lower(), e.Name)
		out.Evidence = append(out.Evidence, Citation{source: source, words: e.Message, eventReason: e.Reason})
	}
}

// Quote fits the cluster's words into a sentence. A long error has its subject first and its cause last, so it loses
// its middle.
func Quote(words string) string {
	const head, tail = 130, 90
	runes := []rune(text.Excerpt(messages.WithoutBoilerplate(mask.Text(words)), 2*model.MaxLogLineBytes))
	if len(runes) > head+tail {
		runes = slices.Concat(runes[:head], []rune("…"), runes[len(runes)-tail:])
	}
	return strings.TrimSuffix(string(runes), ".")
}
