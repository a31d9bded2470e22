package compare

import (
	"fmt"
	"testing"
	"time"

	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/requests"
)

func TestAReleasesRequestsAreCountedOnceAndOnlyAsFarAsAllWereSampled(t *testing.T) {
	course := func(slots, total, failed int) (course []Slot) {
		for i := range slots {
			course = append(course, Slot{release.Add(time.Duration(i) * logs.SlotLength), requests.Counts{Total: total, Failed: failed}})
		}
		return course
	}
	whole := Together([]string{"api", "web", "cart"}, map[string]Comparison{
		"api":  {Course: course(3, 10, 5), Witness: Witness{Caller: "web"}},
		"web":  {Course: course(2, 30, 5)},
		"cart": {Course: course(3, 20, 0)},
	})
	var got string
	for _, slot := range whole.Course {
		got += fmt.Sprint(slot.Failed, "/", slot.Total, " ")
	}
	if got != "5/50 5/50 " {
		t.Errorf("the course is %s", got)
	}
}
