package ui

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/model"
)

var everyKey = strings.Fields(`j j j k g G tab enter esc esc / n N w d t e l p y z m x u r P ? pgdown
	a o L E b m H space`)

// state writes out every field of the interface's own types that can be reached from a value.
func state(out *strings.Builder, v reflect.Value) {
	ours := func(t reflect.Type) bool { return strings.HasPrefix(t.PkgPath(), reflect.TypeFor[Model]().PkgPath()) }
	switch {
	case v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer && ours(v.Type().Elem()):
		if !v.IsNil() {
			state(out, v.Elem())
		}
	case v.Kind() == reflect.Pointer:
		fmt.Fprintln(out, v.Pointer())
	case v.Kind() == reflect.Struct && ours(v.Type()):
		for i := range v.NumField() {
			state(out, v.Field(i))
		}
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			state(out, v.Index(i))
		}
	default:
		fmt.Fprintln(out, v)
	}
}

func TestViewChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	snapshot := crowded(t, 30)
	releases := shop(t)
	snapshot.Scope, snapshot.Releases = releases.Scope, releases.Releases
	snapshot.Verdicts = slices.Concat(snapshot.Verdicts, many(t, 30).Verdicts[1:], releases.Verdicts)
	s := showing(t, snapshot, 80, 24)
	for range 600 {
		switch random.IntN(10) {
		case 0:
			s.Update(tea.WindowSizeMsg{Width: 60 + random.IntN(60), Height: 15 + random.IntN(20)})
		case 1:
			snapshot = reversed(snapshot)
			s.receives(snapshot)
		default:
			s.press(everyKey[random.IntN(len(everyKey))])
		}
		var before, after strings.Builder
		state(&before, reflect.ValueOf(s.screens))
		drawn := s.text()
		state(&after, reflect.ValueOf(s.screens))
		if before.String() != after.String() {
			t.Fatalf("drawing this changed a screen:\n%s", drawn)
		}
	}
}

func TestEscGoesBackOneScreenAtATime(t *testing.T) {
	s := showing(t, many(t, 2), 80, 24)
	s.press("enter z u").shows("Undo deployment/checkout", "─ History")
	s.press("esc").lacks("Undo deployment").shows("─ History")
	s.press("e").lacks("─ History").shows("─ Events")
	s.press("/ B a c k enter").shows("/Back 1 of")
	s.press("esc").lacks("/Back").shows("─ Events")
	s.press("esc").shows("STUCK")
	s.press("esc").shows("ROLLOUT STATE")
}

func TestOnlyWhatIsOpenIsRead(t *testing.T) {
	s := showing(t, many(t, 2), 80, 24)
	for _, step := range []struct {
		key, rollout string
		sources      []model.Source
	}{
		{"l", "checkout", []model.Source{model.Metrics, model.LogStream}},
		{"y", "checkout", []model.Source{model.Metrics, model.Manifest}},
		{"y", "checkout", []model.Source{model.Metrics}},
		{"esc", "", nil},
		{"n", "", []model.Source{model.ObjectWatch}},
	} {
		var sources []model.Source
		for _, need := range s.press(step.key).feed.focus.Needs {
			if need.Source != model.Permission {
				sources = append(sources, need.Source)
			}
		}
		if s.feed.focus.Rollout.Name != step.rollout || !reflect.DeepEqual(sources, step.sources) {
			t.Errorf("after %s it reads %v of %q", step.key, sources, s.feed.focus.Rollout)
		}
	}
}

func TestAKeyWaitsForTheWholeVerdictUnlessAnotherFollows(t *testing.T) {
	brief := many(t, 2)
	brief.Verdicts[0].Detailed = false
	showing(t, brief, 80, 24).press("u").lacks("Undo").receives(many(t, 2)).shows("Undo deployment/checkout")
	showing(t, brief, 80, 24).press("u j").receives(many(t, 2)).lacks("Undo deployment")
}
