package logs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Progress is what the end of a log says of a program that has yet to finish starting.
type Progress int

// The degrees of progress.
const (
	NoProgress Progress = iota
	Moving              // it keeps telling of new work
	Counting            // it counts towards an end
)

var (
	share = regexp.MustCompile(`(?:^|[\s(\[=])(\d+)(?:(?: of | ?/ ?)(\d+)|(?:\.\d+)? ?%)(?:$|[\s)\],:;]|\.\s|\.$)`)
	// Trying again is counted too, and gets nowhere.
	treadsWater = regexp.MustCompile(`(?i)\b(attempts?|(re)?tr(y|ies|ying)|sleep(ing)?|wait(s|ing)?|` +
		`not (yet )?(ready|up|available)|unavailable|unreachable|connecting|reconnect\w*|poll(ing)?|heartbeat|ping|still)\b`)
	preparation = regexp.MustCompile(`(?i)\b((pre|down|re)?load|warm|migrat|(re)?index|replay|recover|restor|` +
		`(re)?sync|compil|initiali[sz]|appl(y|ied)|import|catch(ing)? up|(re)?build|cop(y|ied)|extract|unpack|seed|` +
		`fetch|install|upgrad|creat|prepar|prim(ing|ed)|bootstrap|deploy|scann?)(e|ed|ing|ion|ions|ation|y|up)?\b`)
)

// TreadsWater reports whether a line tells of waiting or of trying again.
func TreadsWater(line string) bool { return treadsWater.MatchString(Read(line).Message) }

// ReadProgress judges by the last few lines that are not about requests, such as the probe's own.
func ReadProgress(lines []string) Progress {
	const few = 5
	var said []string
	for _, line := range slices.Backward(lines) {
		if IsRequest(line) || inTrace(line) {
			continue
		}
		entry := Read(line)
		if len(said) == few || entry.Level == Error || Trouble(entry.Message) > 0 || treadsWater.MatchString(entry.Message) {
			break
		}
		said = append(said, entry.Message)
	}
	switch {
	case len(said) < 2 || len(Listening(said[:1])) > 0:
		return NoProgress
	case countsUp(said):
		return Counting
	case tellsOfNewWork(said):
		return Moving
	}
	return NoProgress
}

// ShowsFault reports whether the log of a program that is not ready says that it will not be: it ends in an error,
// keeps failing or trying again, or has said that it listens, so that its start is over.
func ShowsFault(lines []string) bool {
	const few, repeatedly = 10, 3
	said := statements(slices.DeleteFunc(slices.Clone(lines), IsRequest))
	said = said[max(0, len(said)-few):]
	if len(said) == 0 {
		return false
	}
	isError := func(line string) bool { return Read(line).Level == Error || Trouble(line) > 1 }
	getsOn := func(line string) bool { return !isError(line) && Trouble(line) == 0 && !TreadsWater(line) }
	last := said[len(said)-1]
	return isError(last) || len(Listening([]string{last})) > 0 ||
		!getsOn(last) && len(slices.DeleteFunc(said, getsOn)) >= repeatedly
}

// tellsOfNewWork wants two different lines about getting ready. A server that is merely busy logs other things.
func tellsOfNewWork(said []string) bool {
	work := slices.DeleteFunc(slices.Clone(said), func(line string) bool { return !preparation.MatchString(line) })
	return slices.ContainsFunc(work, func(line string) bool { return line != work[0] })
}

// countsUp takes the latest line first. It wants a share, such as "3 of 8" or "40%", that grows.
func countsUp(said []string) bool {
	var shares []float64
	for _, line := range said {
		if m := share.FindStringSubmatch(line); m != nil {
			part, _ := strconv.ParseFloat(m[1], 64) // digits
			whole, err := strconv.ParseFloat(m[2], 64)
			if err != nil {
				whole = 100
			}
			shares = append(shares, part/whole)
		}
	}
	slices.Reverse(shares)
	return len(shares) >= 2 && slices.IsSorted(shares) && shares[0] < shares[len(shares)-1] && shares[len(shares)-1] <= 1
}

// IsRequest reports whether a line only says that a request was answered.
func IsRequest(line string) bool {
	return Read(line).Status != 0 || strings.Contains(line, "kube-probe")
}
