package wording

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// A LogView draws a log for reading: fields as time, level and message, with repeats, libraries' frames and probes
// folded away. It remembers the lines that it last drew, since a followed log brings few new ones at a time.
type LogView struct {
	ErrorsOnly bool
	// Raw shows every line as it was written.
	Raw     bool
	Secrecy podspec.Secrecy
	gists   map[string]*logs.Gist
}

// OfOnePod gives a container's log the shape of a merged one.
func OfOnePod(lines []mask.Line) (merged []model.SideLine) {
	for _, l := range lines {
		merged = append(merged, model.SideLine{Text: l})
	}
	return merged
}

// A statement is a line of a log, with the stack trace that follows it.
type statement struct {
	model.SideLine
	*logs.Gist
	written string
	frames  []string
	times   int
}

func (s statement) failed() bool { return s.Failure || s.Failed() || len(s.frames) > 0 }

func (s statement) repeats(other statement) bool {
	return s.Message == other.Message && s.Level == other.Level && slices.Equal(s.frames, other.frames)
}

// Lines draws a log. originOf names where a line is from, or gives nothing.
func (v *LogView) Lines(logged []model.SideLine, originOf func(model.SideLine) string, now time.Time) (lines []line.Line) {
	statements, probes := v.fold(v.read(logged))
	shownTraces := map[string]bool{}
	for _, s := range slices.Backward(statements) { // the last of several equal traces is the one in view
		drawn := []line.Line{v.statement(s, originOf(s.SideLine), now)}
		switch trace := strings.Join(s.frames, "\n"); {
		case v.Raw || !shownTraces[trace]:
			drawn, shownTraces[trace] = append(drawn, v.trace(s.frames)...), true
		case len(s.frames) > 0:
			drawn = append(drawn, line.New(themes.Muted, "  … the same trace as below"))
		}
		slices.Reverse(drawn)
		lines = append(lines, drawn...)
	}
	if probes > 0 {
		lines = append(lines, line.New(themes.Muted, "("+text.Count(probes, "probe")+" hidden)"))
	}
	slices.Reverse(lines)
	return lines
}

func (v *LogView) read(logged []model.SideLine) (statements []statement) {
	gists := make(map[string]*logs.Gist, len(logged))
	lastOf := map[string]int{} // by pod, since the traces of several may be mixed
	for _, l := range logged {
		written := logText(l.Text, v.Secrecy)
		gist := v.gists[written]
		if gist == nil {
			gist = new(logs.GistOf(written))
		}
		gists[written] = gist
		last, hasLast := lastOf[l.Pod]
		if hasLast && (gist.Frame || len(statements[last].frames) > 0 && strings.HasPrefix(written, " ")) {
			statements[last].frames = append(statements[last].frames, written)
			continue
		}
		s := statement{SideLine: l, Gist: gist, written: written, times: 1}
		if !v.Raw {
			s.frames = slices.Clip(gist.Trace)
		}
		lastOf[l.Pod], statements = len(statements), append(statements, s)
	}
	v.gists = gists
	return statements
}

func (v *LogView) fold(all []statement) (kept []statement, probes int) {
	for _, s := range all {
		last := len(kept) - 1
		switch {
		case v.ErrorsOnly && !s.failed():
		case v.Raw:
			kept = append(kept, s)
		case s.Probe && !s.failed() && s.Status < 400:
			probes++
		case last >= 0 && s.repeats(kept[last]):
			s.times += kept[last].times
			kept[last] = s
		default:
			kept = append(kept, s)
		}
	}
	return kept, probes
}

// ownStamp matches the time with which a line begins, and the client before it in an access log. Half a window has no
// room to tell the time twice.
var ownStamp = regexp.MustCompile(`^(\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[\d.,]*(Z| ?[+-]\d\d:?\d\d)?\]?|\S+ - \S+ \[[^\]]+\]) +`)

var levelTones = map[logs.Level]themes.Tone{logs.Error: themes.Bad, logs.Warning: themes.Warning}

func (v *LogView) statement(s statement, origin string, now time.Time) (l line.Line) {
	at, asFields := s.SideLine.Time, s.Structured && !v.Raw
	if at.IsZero() && asFields {
		at = s.Gist.Time
	}
	if !at.IsZero() {
		l = l.Add(themes.Muted, Clock(at, now)+" ")
	}
	if origin != "" {
		l = l.Add(themes.Accent, origin+" ")
	}
	tone, words := levelTones[s.Level], s.written
	if !at.IsZero() && !v.Raw {
		words = ownStamp.ReplaceAllString(words, "")
	}
	if s.Failed() {
		tone = themes.Bad
	}
	if asFields {
		l, words = l.Add(max(tone, themes.Muted), fmt.Sprintf("%-5s ", strings.ToUpper(string(s.Level)))), s.Message
	}
	if l = l.Hang().Add(tone, words); s.times > 1 {
		l = l.Add(themes.Accent, fmt.Sprintf("  ×%d", s.times))
	}
	return l
}

func (v *LogView) trace(frames []string) (lines []line.Line) {
	for len(frames) > 0 {
		length, count := logs.LibraryFrames(frames)
		if v.Raw || length < 2 {
			lines, frames = append(lines, line.New(themes.Plain, frames[0])), frames[1:]
			continue
		}
		lines, frames = append(lines, line.New(themes.Muted, "  … "+text.Count(count, "library frame"))), frames[length:]
	}
	return lines
}

// LogEnding says why a log has no lines, or what became of it. drawn counts the lines that are shown of it.
func LogEnding(answer model.Answer, drawn int) []line.Line {
	var remark string
	switch {
	case answer.Status != model.Present:
		return []line.Line{unavailable("Log", answer)}
	case answer.Error != "":
		remark = answer.Error
	case drawn > 0:
		return nil
	case len(answer.Lines)+len(answer.SideLines) > 0:
		remark = "no errors in what has been read"
	default:
		remark = "the log is empty"
	}
	return []line.Line{line.New(themes.Muted, "("+remark+")")}
}

// PodSuffix names where a line is from by the end of its pod's name, in which alone the pods of a revision differ.
func PodSuffix(l model.SideLine) string { return l.Pod[strings.LastIndex(l.Pod, "-")+1:] }
