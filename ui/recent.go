package ui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/wording"
)

// recentChanges is what the healthy rows near the cursor say of their last deploy. A command works it out, since
// comparing the templates of a screenful would hold up a key. It is never changed once made.
type recentChanges map[changeKey]string

// A changeKey is a rollout's present revision, and for a release, how many have changed with it.
type changeKey struct {
	cluster    *cluster
	rollout    model.Ref
	generation int64
	began      time.Time
	members    int
}

// A recentChange is a row's last deploy, not yet put into words.
type recentChange struct {
	key  changeKey
	tell func() string
}

// recentChangeOf returns false for a row that is not healthy, or whose last deploy is long ago.
func recentChangeOf(f frame, e report.Entry) (change recentChange, ok bool) {
	isRecent := func(v *model.Verdict) bool { return wording.ChangedOfLate(v, f.now) }
	keyOf := func(v *model.Verdict, members int) changeKey {
		return changeKey{f.cluster, v.Ref, v.Object.GetGeneration(), v.Began(), members}
	}
	if v := e.Verdict; v != nil && v.Brief == "" && isRecent(v) {
		return recentChange{keyOf(v, 0), func() string { return wording.LastChange(v) }}, true
	}
	if !e.IsHeading() || e.Release.State != model.Complete || e.Release.Brief != "" {
		return change, false
	}
	changed := slices.DeleteFunc(slices.Clone(e.Release.Changed), func(v *model.Verdict) bool { return !isRecent(v) })
	if len(changed) == 0 {
		return change, false
	}
	tell := func() string { return wording.LastChangeOf(e.Release, changed) }
	return recentChange{keyOf(changed[0], len(changed)), tell}, true
}

// of returns nothing for a row that has no recent change, or none that has been worked out yet.
func (known recentChanges) of(f frame, e report.Entry) string {
	change, _ := recentChangeOf(f, e)
	return known[change.key]
}

// changesNearCursor covers every row that can be in sight.
func (r *rows) changesNearCursor(f frame) (changes []recentChange) {
	for i := max(0, r.cursor.at-f.height); i < min(len(r.entries), r.cursor.at+f.height); i++ {
		if change, ok := recentChangeOf(f.in(r.origin(i)), r.entries[i]); ok {
			changes = append(changes, change)
		}
	}
	return changes
}

// tellRecentChanges returns a command that ends in recentChanges, or nil if those in sight are known.
func (m *Model) tellRecentChanges() tea.Cmd {
	inSight, hasRows := m.screens.visible()[0].(interface{ changesNearCursor(frame) []recentChange })
	if !hasRows {
		return nil
	}
	changes, known := inSight.changesNearCursor(m.frame()), m.recent
	isNew := func(change recentChange) bool {
		_, told := known[change.key]
		return !told
	}
	if !slices.ContainsFunc(changes, isNew) {
		return nil
	}
	return func() tea.Msg {
		told := recentChanges{}
		for _, change := range changes {
			told[change.key] = known[change.key]
			if isNew(change) {
				told[change.key] = change.tell()
			}
		}
		return told
	}
}
