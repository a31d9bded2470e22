package store_test

import (
	"testing"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

func TestAListOfOldTroubleRestsUntilARowWouldChange(t *testing.T) {
	c := newCrowd(t)
	objects := c.workload(1, 1)
	aLittleLater, longAfter := c.now.Add(time.Second), c.now.Add(5*time.Minute)
	for name, test := range map[string]struct {
		shownAt time.Time
		passes  time.Duration
		focus   store.Focus
		change  store.Change
		rests   bool
	}{
		"nothing happens":       {shownAt: longAfter, passes: time.Second, rests: true},
		"its age is in seconds": {shownAt: aLittleLater, passes: time.Second},
		"a minute may turn":     {shownAt: longAfter, passes: 20 * time.Second},
		"it is open":            {shownAt: longAfter, passes: time.Second, focus: store.Focus{Everything: true}},
		"its pod goes":          {shownAt: longAfter, passes: time.Second, change: store.Change{Delete: objects[3].GetUID()}},
		"the link fails":        {shownAt: longAfter, passes: time.Second, change: store.Change{Link: &store.Link{State: store.Stale}}},
	} {
		s := watching()
		s.Focus(test.focus)
		for _, object := range objects {
			s.Apply(store.Change{Put: object})
		}
		shown := settled(s, test.shownAt)
		s.Apply(test.change)
		s.Tick()
		if state := shown.Verdicts[0].State; !state.Failing() || s.StillShows(shown, test.shownAt.Add(test.passes)) != test.rests {
			t.Errorf("%s: a rollout that is %s rests: %t", name, state, !test.rests)
		}
	}
}

func TestAListDoesNotRestWhileADeployIsInFlight(t *testing.T) {
	c := newCrowd(t)
	longAfter := c.now.Add(5 * time.Minute)
	for toolState, rests := range map[model.State]bool{model.Complete: true, model.Progressing: false} {
		s := watching()
		shown := *settled(s, longAfter)
		shown.Releases = []*model.Release{{ToolState: toolState, Since: c.now}}
		if s.StillShows(&shown, longAfter.Add(time.Second)) != rests {
			t.Errorf("with a deploy that is %s, it rests: %t", toolState, !rests)
		}
	}
}
