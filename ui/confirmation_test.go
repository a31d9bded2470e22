package ui

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/ui/screen"
)

// writes checks how often each story applies a plan, on a terminal that answers queries and on one that does not.
func writes(t *testing.T, stories map[string]int, adjust ...func(*screen.Options)) {
	snapshot := incident(t)
	for story, want := range stories {
		for _, mute := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				p := running(showing(t, snapshot, 80, 24, adjust...), mute).lives(story + " 3s")
				if got := len(p.feed.applied); got != want {
					t.Errorf("%q applies it %d times (a terminal that answers: %v)", story, got, !mute)
				}
			})
		}
	}
}

func TestOnlyADeliberateKeyConfirms(t *testing.T) {
	writes(t, map[string]int{
		"u 600ms y":                            1,
		"u 400ms y":                            0,
		"u 400ms y 800ms y":                    1,
		"u 400ms j 400ms y":                    0,
		"u 600ms y 300ms l":                    1,
		"u 600ms y 300ms esc":                  0,
		"u 600ms paste:y":                      0,
		"u 600ms paste:x 100ms y":              0,
		"u 600ms burst:yes":                    0,
		"u 600ms esc 600ms y":                  0,
		"u 600ms n 600ms y":                    0,
		"u 600ms N 600ms y":                    0,
		"u 600ms ctrl+z 600ms y":               0,
		"u y 500ms repeat:y":                   0,
		"u y 660ms repeat:y":                   0,
		"u y 500ms y 500ms y 500ms y":          0,
		"u 600ms y 250ms repeat:y":             0,
		"u 600ms y 500ms repeat:y":             0,
		"u 600ms y 660ms repeat:y":             0,
		"u stall y 2s resume":                  0,
		"u 100ms stall y 2s resume":            0,
		"u 100ms stall y 450ms resume":         0,
		"u 100ms stall 2s resume 100ms y":      1,
		"u 600ms y stall repeat:y 1s resume":   0,
		"u 600ms shrink y":                     0,
		"u shrink 2s enlarge 50ms y":           0,
		"u 600ms shrink 2s enlarge 50ms y":     0,
		"u 600ms shrink 2s enlarge 600ms y":    1,
		"u 600ms y 100ms shrink 1s enlarge 1s": 0,
	})
}

func TestAKeyTypedAheadOnASlowLinkDoesNotConfirm(t *testing.T) {
	snapshot := incident(t)
	for story, want := range map[string]int{"u 900ms y": 0, "u 1200ms y": 0, "u 2600ms y": 1} {
		synctest.Test(t, func(t *testing.T) {
			p := running(showing(t, snapshot, 80, 24), false).lives("lag:1s " + story + " 5s")
			if got := len(p.feed.applied); got != want {
				t.Errorf("%q applies it %d times", story, got)
			}
		})
	}
}

func TestAProtectedContextWantsTheNameTyped(t *testing.T) {
	writes(t, map[string]int{
		"u 600ms type:checkout enter":              1,
		"u 600ms y":                                0,
		"u 600ms type:checkou enter":               0,
		"u 600ms burst:checkout enter":             0,
		"u 600ms burst:checkout 200ms enter":       0,
		"u 600ms burst:checkout enter enter enter": 0,
		"u 600ms burst:checkout 600ms enter":       1,
		"u 600ms paste:checkout 600ms enter":       0,
		"u 600ms n type:checkout enter":            0,
	}, func(o *screen.Options) { o.Protected = true })
}

func TestEveryWayOutOfADialogCancelsItsChecks(t *testing.T) {
	snapshot := incident(t)
	for _, wayOut := range []string{"esc", "n", "z", "ctrl+z"} {
		synctest.Test(t, func(t *testing.T) {
			s, cancelled := showing(t, snapshot, 80, 24), false
			s.feed.inquiries = []plan.Inquiry{{About: "the dry run", Ask: func(ctx context.Context) model.Check {
				<-ctx.Done()
				cancelled = true
				return model.Check{}
			}}}
			p := running(s, false).lives("u 600ms")
			p.shows("checking the dry run")
			p.lives(wayOut + " 1s").lacks("Undo deployment")
			if !cancelled {
				t.Errorf("after %s the check still runs", wayOut)
			}
		})
	}
}
