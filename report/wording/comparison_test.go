package wording_test

import (
	"regexp"
	"testing"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

func TestAComparisonFitsItsWidthAndTellsWhatIsNew(t *testing.T) {
	for name, want := range map[string]string{
		"canary-logs-errors":     `errors a minute +▁+ +0 .* \d\d +✖(?s:.*)Only in new +×\d+ +ERROR cannot save order`,
		"canary-serves-500s":     `5xx of requests +▁+ +0% .* \d\d% +✖`,
		"canary-inherits-errors": `In both +\d\d → \d\d\d +ERROR price lookup timed out`,
		"ready-erroring":         `errors a minute +- (?s:.*)In new (?s:.*)before its old pods have gone`,
		"healthy":                `Logs: not recorded`,
	} {
		_, v := recordings.Final(t, name)
		if said := line.Paint(wording.Comparison(v, 78),
			themes.Uncolored(false)); !regexp.MustCompile(want).MatchString(said) {
			t.Errorf("%s:\n%s", name, said)
		}
		for width := 38; width < 130; width += 7 {
			for _, row := range wording.Comparison(v, width) {
				if row.Width() > width {
					t.Errorf("%s is wider than %d: %s", name, width, row)
				}
			}
		}
	}
}
