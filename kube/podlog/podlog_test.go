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
