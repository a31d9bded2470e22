package withheld_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/internal/fixtures/shop"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/store/withheld"
)

func wordsOf(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) })
}

func everyOutput(t *testing.T, s *store.Snapshot) string {
	t.Helper()
	r := report.Report{Snapshot: s, Verdicts: s.Verdicts}
	var out strings.Builder
	if err := r.JSON(&out); err != nil {
		t.Fatal(err)
	}
	return strings.Join(wordsOf(out.String()+r.Markdown()), " ")
}

func loggedIn(s *store.Snapshot) (lines []string) {
	for _, answer := range s.Answers {
		lines = append(lines, answer.Log()...)
	}
	for _, v := range s.Verdicts {
		if v.Comparison != nil {
			for _, pattern := range v.Comparison.Patterns {
				lines = append(lines, pattern.Example)
			}
		}
	}
	return lines
}

// isElsewhere is true of words that are also in a pod's own command or in an event, and are shown as a part of that.
func isElsewhere(s *store.Snapshot, phrase string) bool {
	has := func(text string) bool { return strings.Contains(strings.Join(wordsOf(text), " "), phrase) }
	return slices.ContainsFunc(s.Verdicts, func(v *model.Verdict) bool {
		return has(v.Template.String()) || slices.ContainsFunc(v.AllEvents(), func(e *model.Event) bool { return has(e.Message) })
	})
}

func check(t *testing.T, judged *store.Snapshot) (quoted int) {
	t.Helper()
	const run = 5
	before, without := everyOutput(t, judged), *judged
	withheld.Remove(&without)
	after := everyOutput(t, &without)
	for _, line := range loggedIn(judged) {
		for words := wordsOf(line); len(words) >= run; words = words[1:] {
			phrase := strings.Join(words[:run], " ")
			if strings.Contains(before, phrase) {
				quoted++
			}
			if strings.Contains(after, phrase) && !isElsewhere(judged, phrase) {
				t.Errorf("%q is still there: %s", phrase, after[max(0, strings.Index(after, phrase)-80):][:160])
				break
			}
		}
	}
	if everyOutput(t, judged) != before {
		t.Error("the store's own verdicts were changed")
	}
	return quoted
}

func TestNoLogOfAnyRecordingIsQuoted(t *testing.T) {
	quoted := 0
	for _, want := range recordings.Expectations(t) {
		t.Run(want.Name, func(t *testing.T) { quoted += check(t, recordings.Open(t, want.Name).Final) })
	}
	for _, want := range shop.Expectations {
		t.Run(want.Name, func(t *testing.T) { quoted += check(t, shop.Open(t, want.Name).Final) })
	}
	if quoted == 0 {
		t.Error("no log is quoted without the flag either, so this shows nothing")
	}
}
