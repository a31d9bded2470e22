package podspec

import (
	"regexp"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

var (
	checksumName = regexp.MustCompile(`(?i)checksum|(config|secret|env|values).*(hash|sha|digest)|(hash|sha\d*)/`)
	digest       = regexp.MustCompile(`^((sha\d+:)?[0-9a-f]{32,128}|\[masked:\w+])$`)
)

// IsChecksum reports whether a difference is in an annotation that a chart computes from config, so that the pods
// roll when it changes.
func IsChecksum(c model.Difference) bool {
	isAnnotation := len(c.Path) == 3 && c.Path[1] == "annotations"
	return isAnnotation && checksumName.MatchString(c.Path[2]) && digest.MatchString(c.From) && digest.MatchString(c.To)
}

// IsRestart reports whether a difference is in the stamp that a restart leaves.
func IsRestart(c model.Difference) bool { return c.Path[len(c.Path)-1] == RestartAnnotation }

// Values returns the two sides, without the registry or repository that two images share.
func Values(c model.Difference) (from, to string) {
	i, j := strings.LastIndex(c.From, ":"), strings.LastIndex(c.To, ":")
	if c.Path.IsImage() && i > 0 && i == j && c.From[:i] == c.To[:j] && !strings.Contains(c.From[i:], "/") {
		return c.From[i+1:], c.To[j+1:]
	}
	if folder := c.From[:strings.LastIndex(c.From, "/")+1]; c.Path.IsImage() && strings.HasPrefix(c.To, folder) {
		return c.From[len(folder):], c.To[len(folder):]
	}
	return c.From, c.To
}

// Describe gives "memory limit 256Mi → 64Mi", with long values cut.
func Describe(c model.Difference) string {
	const longest = 70
	if IsChecksum(c) {
		return "config changed (" + c.Path[2] + ")"
	}
	from, to := Values(c)
	from, to = Shorten(from, to, longest)
	switch {
	case c.Path == nil && from+to == "": // it is no part of a template, and its Field says it all
		return c.Field
	case from == "":
		return "+ " + c.Field + " " + to
	case to == "":
		return "- " + c.Field
	}
	return c.Field + " " + from + " → " + to
}

// Shorten cuts two values to some length, so that they still show where they differ.
func Shorten(from, to string, room int) (string, string) {
	from, to = fromFirstDifference(from, to, room)
	return text.Excerpt(from, room), text.Excerpt(to, room)
}

// fromFirstDifference drops a shared beginning that is so long that a cut would hide the change.
func fromFirstDifference(from, to string, room int) (string, string) {
	a, b := []rune(from), []rune(to)
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if max(len(a), len(b)) <= room || shared < room/2 {
		return from, to
	}
	start := shared - room/4
	return "…" + string(a[start:]), "…" + string(b[start:])
}

// Summarize joins changes into one sentence, naming each container once in a row.
func Summarize(changes []model.Difference) string {
	var sentence strings.Builder
	for i, c := range changes {
		switch {
		case i > 0 && changes[i-1].Container == c.Container:
			sentence.WriteString(", ")
		case i > 0:
			sentence.WriteString("; ")
			fallthrough
		default:
			if c.Container != "" {
				sentence.WriteString(c.Container + ": ")
			}
		}
		sentence.WriteString(Describe(c))
	}
	return sentence.String()
}
