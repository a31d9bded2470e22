package logs

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// closingHint tells the reader where to look, and nothing of what went wrong.
	closingHint = regexp.MustCompile(`(?i)^\W*(error: )?((use|try|see|run|pass|re-?run|type)\b.{0,60}(--?help|-h\b|--?(debug|verbose|stacktrace|info))|` +
		`(see|check|read)\b.{0,30}\b(above|logs?|documentation|docs)\b|for (more|further) (info|details|help)|a complete log of this run)`)
	// specific is what sets one failure apart from the next: a code, or what was refused or not found.
	specific = regexp.MustCompile(`(?i)\b(code|status|errno|sqlstate)\W+\w*\d|not authori[sz]ed|caused by`)
)

// takeBlock joins an error with the most specific of the indented lines below it, as Vault and Terraform print them.
// It returns no statement if there is no such block, or if its first lines say it all.
func takeBlock(head string, lines []string) (statement string, rest []string) {
	length := slices.IndexFunc(lines, func(line string) bool { return !indented(line) || inTrace(line) || Read(line).Stated })
	if length < 0 {
		length = len(lines)
	}
	var kept []string
	for _, line := range lines[:length] {
		if line = strings.TrimLeft(line, " \t|*│-"); root.MatchString(line) || specific.MatchString(line) {
			kept = append(kept, strings.TrimSuffix(strings.TrimSpace(line), " Errors:"))
		}
	}
	if length < 3 || len(kept) == 0 {
		return "", lines
	}
	return strings.Join(append([]string{head}, kept[max(0, len(kept)-2):]...), " "), lines[length:]
}

var (
	migrates = regexp.MustCompile(`(?i)\brunning upgrade\b|\b(applying|applied|running|executing) (\d+ )?(migration|change ?set)|` +
		`\bmigrating (schema|to)\b|: migrat(ing|ed)\b|\bapplying \w+\.\d{4}_|\bmigrated (to|from)\b|\bchangeset .* ran successfully`)
	nothingToDo = regexp.MustCompile(`(?i)\b(no|0|zero) (\w+ )?(migrations?|change)|up.to.date|already applied|nothing to|running migrations\W*$`)
)

// AppliedMigration returns the last line in which a tool says that it has changed a schema, if any does.
func AppliedMigration(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if migrates.MatchString(line) && !nothingToDo.MatchString(line) {
			return Read(line).Message
		}
	}
	return ""
}
