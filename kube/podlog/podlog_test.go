package podlog

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/logs"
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

func TestTheRateOfABusyLogIsRightWhereverItsBurstsFall(t *testing.T) {
	random, start := rand.New(rand.NewPCG(1, 2)), time.Date(2026, 1, 2, 15, 0, 0, 0, time.UTC)
	for range 200 {
		burst := 1 + random.IntN(120)
		perSecond := 50 + random.IntN(500)
		period := time.Duration(burst) * time.Second / time.Duration(perSecond)
		var lines []logs.Line
		for i := range (1 + sampleLines/burst) * burst {
			at := start.Add(time.Duration(i/burst)*period + time.Duration(i%burst)*time.Microsecond)
			lines = append(lines, logs.Line{Time: at, Text: "ERROR cannot save"})
		}
		// It is read at any point of a pause, or by a clock that is behind the node's.
		now := lines[len(lines)-1].Time.Add(time.Duration((1.2*random.Float64() - 0.25) * float64(period)))
		sample := timedTail{lines: lines[len(lines)-sampleLines:], lacksStart: true}.sample(start, start, now)
		counted := 0
		for _, count := range sample.Patterns[0].Counts {
			counted += count
		}
		if rate := float64(counted) / sample.To.Sub(sample.From).Seconds(); !sample.Partial || math.Abs(rate/float64(perSecond)-1) > 0.01 {
			t.Errorf("%d lines a second in bursts of %d are taken for %.0f, partial %t", perSecond, burst, rate, sample.Partial)
		}
	}
}
