package ui

import (
	"context"
	"fmt"
	"slices"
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
	"github.com/rolltop/rolltop/ui/screen"
)

// A stillFeed has no pictures of its own, and notes what is asked of it.
type stillFeed struct {
	inquiries []plan.Inquiry
	applied   []*plan.Plan
	focus     store.Focus
	scopes    []store.Scope
	// refused names a workload whose write fails.
	refused string
	// writeTime is how long a batch takes.
	writeTime time.Duration
}

func (*stillFeed) Snapshots() <-chan *store.Snapshot  { return nil }
func (f *stillFeed) Focus(focus store.Focus)          { f.focus = focus }
func (f *stillFeed) SetScope(scope store.Scope)       { f.scopes = append(f.scopes, scope) }
func (*stillFeed) Permits(*plan.Plan) error           { return nil }
func (f *stillFeed) Checks(*plan.Plan) []plan.Inquiry { return f.inquiries }

func (f *stillFeed) Apply(_ context.Context, p *plan.Plan, _ []model.Check) model.ActionRecord {
	f.applied = append(f.applied, p)
	record := p.Record(nil)
	record.Outcome = model.Applied
	return record
}

func (*stillFeed) PlanRelease(ctx context.Context, request plan.Request, r *model.Release) (*plan.Batch, error) {
	withoutHelm := *r
	withoutHelm.Tool = model.ArgoCD
	return plan.ForRelease(ctx, nil, request, &withoutHelm, r.Since)
}

func (f *stillFeed) ApplyAll(ctx context.Context, b *plan.Batch, checks [][]model.Check) []model.ActionRecord {
	var records []model.ActionRecord
	time.Sleep(f.writeTime)
	for i, p := range b.Plans {
		if p.From.Name == f.refused {
			records = append(records, p.Record(nil))
			records[i].Outcome = model.Refused
		} else {
			records = append(records, f.Apply(ctx, p, checks[i]))
		}
	}
	return records
}

// A session is the interface with no program around it, so its commands are not run.
type session struct {
	*Model
	t    testing.TB
	feed *stillFeed
}

func showing(t testing.TB, snapshot *store.Snapshot, width, height int, adjust ...func(*screen.Options)) session {
	feed := &stillFeed{}
	options := screen.Options{Feed: feed, Keys: keymap.Default(), Initial: &store.Snapshot{}, Zone: time.UTC}
	options.Suspend = func() {}
	for _, change := range adjust {
		change(&options)
	}
	s := session{New(t.Context(), options), t, feed}
	s.Update(tea.WindowSizeMsg{Width: width, Height: height})
	return s.receives(snapshot)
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

// many is the incident, with copies of its rollout under the names svc-1 and on.
func many(t testing.TB, count int) *store.Snapshot {
	snapshot := incident(t)
	snapshot.Scope = store.Scope{}
	for i := 1; i < count; i++ {
		v, r := *snapshot.Verdicts[0], *snapshot.Verdicts[0].Rollout
		v.Rollout, r.Name = &r, fmt.Sprint("svc-", i)
		snapshot.Verdicts = append(snapshot.Verdicts, &v)
	}
	return snapshot
}

func reversed(snapshot *store.Snapshot) *store.Snapshot {
	changed := *snapshot
	changed.Verdicts = slices.Clone(snapshot.Verdicts)
	slices.Reverse(changed.Verdicts)
	return &changed
}

var namedKeys = map[string]tea.KeyPressMsg{
	"backspace": {Code: tea.KeyBackspace},
	"esc":       {Code: tea.KeyEscape}, "enter": {Code: tea.KeyEnter}, "tab": {Code: tea.KeyTab},
	"pgdown": {Code: tea.KeyPgDown}, "space": {Code: tea.KeySpace, Text: " "}, "ctrl+z": {Code: 'z', Mod: tea.ModCtrl},
}

func keyPress(key string) tea.KeyPressMsg {
	if named, ok := namedKeys[key]; ok {
		return named
	}
	return tea.KeyPressMsg{Code: rune(key[0]), Text: key}
}

func (s session) press(keys string) session {
	for key := range strings.FieldsSeq(keys) {
		s.Update(keyPress(key))
	}
	return s
}

func (s session) receives(snapshot *store.Snapshot) session {
	s.Update(arrivalMsg{s.current, snapshot})
	return s
}

func (s session) text() string { return ansi.Strip(s.View().Content) }

// shows takes runs of spaces and line ends as one space.
func (s session) shows(phrases ...string) session {
	s.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(squeezed(s.text()), squeezed(phrase)) {
			s.t.Errorf("no %q in:\n%s", phrase, s.text())
		}
	}
	return s
}

func (s session) lacks(phrases ...string) session {
	s.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(squeezed(s.text()), squeezed(phrase)) {
			s.t.Errorf("%q is in:\n%s", phrase, s.text())
		}
	}
	return s
}

func squeezed(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "│", " ")), " ")
}

func refsOf(verdicts []*model.Verdict) (refs []model.Ref) {
	for _, v := range verdicts {
		refs = append(refs, v.Ref)
	}
	return refs
}
