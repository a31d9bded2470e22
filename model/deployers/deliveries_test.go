package deployers_test

import (
	"testing"

	"github.com/rolltop/rolltop/internal/fixtures/deliveries"
)

func TestWhatIsSaidOfEachRecordingOfTheRealControllers(t *testing.T) {
	for _, want := range deliveries.Expectations {
		for _, fault := range deliveries.Faults(t, want, deliveries.Path(want.Name)) {
			t.Errorf("%s: %s", want.Name, fault)
		}
	}
}
