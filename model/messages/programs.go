package messages

import "regexp"

// A Contention is something that a program says another process has.
type Contention int

// The kinds of contention.
const (
	NoContention Contention = iota
	// PoolFull is a limit on connections, sessions or seats.
	PoolFull
	// OnlyOneMayRun is another instance, or one of a version that this one cannot work with.
	OnlyOneMayRun
	Lock
)

var (
	poolFull = regexp.MustCompile(`(?i)too many (\w+ )?(connections|clients|sessions)|connection (slots|limit)|` +
		`max(imum)?[ _](\w+[ _]){0,3}(connections|clients|sessions|seats)\b|no (more |free )?(licen[sc]es|seats) (are )?(available|left)`)
	onlyOneMayRun = regexp.MustCompile(`(?i)another (instance|process|server|node|\w+ instance)|already (running|registered|active|in use by)|` +
		`\bis active for pid|exclusive (consumer|use|access)|(incompatible|mismatch\w*|different|mixed) (\w+ )?version.{0,40}(cluster|peer|member|node)|` +
		`(cluster|peer|member)s?\b.{0,40}(incompatible|different|mismatch\w*) (\w+ )?version`)
	locked = regexp.MustCompile(`(?i)\block(ed|s|file)?\b|\bflock\b`)
)

// ReadContention reads a line of a log.
func ReadContention(line string) Contention {
	switch {
	case poolFull.MatchString(line):
		return PoolFull
	case locked.MatchString(line) && ReadSystemError(line) != NotPermitted:
		return Lock
	case onlyOneMayRun.MatchString(line):
		return OnlyOneMayRun
	}
	return NoContention
}

// IsRefusedByRBAC reports whether a line has the API server's refusal of a pod's own account.
func IsRefusedByRBAC(line string) bool {
	return containsAny(line, "system:serviceaccount:") && containsAny(line, "forbidden", "cannot ")
}

// LacksRequest reports whether an autoscaler says that a container has no request for the resource that it goes by.
func LacksRequest(message string) bool { return containsAny(message, "missing request for") }
