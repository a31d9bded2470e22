package ui

import (
	"context"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/store"
)

// A stillFeed has one picture, and counts what is applied to it.
type stillFeed struct{ applied int }

func (*stillFeed) Snapshots() <-chan *store.Snapshot { return nil }
func (*stillFeed) Focus(store.Focus)                 {}
func (*stillFeed) Permits(*plan.Plan) error          { return nil }
func (*stillFeed) Checks(*plan.Plan) []plan.Inquiry  { return nil }

func (f *stillFeed) Apply(_ context.Context, p *plan.Plan, _ []model.Check) model.ActionRecord {
	f.applied++
	return p.Record(nil)
}

type screen struct {
	*Model
	feed *stillFeed
}

func showing(t testing.TB, snapshot *store.Snapshot, width, height int, adjust ...func(*Options)) screen {
	feed := &stillFeed{}
	options := Options{Feed: feed, Keys: keymap.Default(), Initial: &store.Snapshot{}, Zone: time.UTC}
	for _, change := range adjust {
		change(&options)
	}
	s := screen{New(t.Context(), options), feed}
	s.Update(tea.WindowSizeMsg{Width: width, Height: height})
	s.Update(snapshotMsg(snapshot))
	return s
}

// incident is a recorded release that ran out of memory, just before its undo. That file never changes.
func incident(t testing.TB) *store.Snapshot {
	played, err := recording.Open("../recording/testdata/version-1.rolltop")
	if err != nil {
		t.Fatal(err)
	}
	snapshot := played.At(played.DemoStart())
	snapshot.Playback = nil
	return snapshot
}

var namedKeys = map[string]rune{"esc": tea.KeyEscape, "enter": tea.KeyEnter, "tab": tea.KeyTab, "pgdown": tea.KeyPgDown}

func (s screen) press(keys string) screen {
	for key := range strings.FieldsSeq(keys) {
		if code, named := namedKeys[key]; named {
			s.Update(tea.KeyPressMsg{Code: code})
		} else {
			s.Update(tea.KeyPressMsg{Code: rune(key[0]), Text: key})
		}
	}
	return s
}

func (s screen) text() string { return ansi.Strip(s.View().Content) }
