package podlog

import (
	"slices"
	"strings"
	"testing"

	"github.com/rolltop/rolltop/model"
)

func TestAHugeLineIsCutAndTheNextIsKept(t *testing.T) {
	var lines []string
	err := eachLine(strings.NewReader("first\r\n"+strings.Repeat("x", 1<<20)+"\n\xfflast"), func(line string) { lines = append(lines, line) })
	if want := []string{"first", strings.Repeat("x", model.MaxLogLineBytes) + "…", "�last"}; err != nil || !slices.Equal(lines, want) {
		t.Errorf("%v: %.20q", err, lines)
	}
}

// The kubelet counts a long line as several, so such a tail has fewer lines than were asked for and still lacks some.
func TestATailWithLongLinesIsNotTakenForTheWholeLog(t *testing.T) {
	const stamp, asked = "2026-01-02T15:00:00Z ", 10
	for length, lacksStart := range map[int]bool{20: false, 20_000: true} {
		log := strings.Repeat(stamp+"ERROR no table\n", asked-2) + stamp + strings.Repeat("x", length) + "\n"
		tail, err := parseTimedTail(strings.NewReader(log), asked)
		if err != nil || len(tail.lines) != asked-1 || tail.lacksStart != lacksStart {
			t.Errorf("with a line of %d bytes: %d lines, lacksStart %t, %v", length, len(tail.lines), tail.lacksStart, err)
		}
	}
}
