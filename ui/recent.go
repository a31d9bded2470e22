package ui

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/wording"
)

// recentChanges remembers what the rows that have been drawn say of their last change, since comparing two templates
// is too slow for every frame. It is only a cache: what is drawn never depends on it.
type recentChanges map[changeKey]string

// A changeKey is a rollout's present revision, and for a release, how many more have changed with it.
type changeKey struct {
	rollout    model.Ref
	generation int64
	began      time.Time
	members    int
}

// mostRemembered is several screens of rows.
const mostRemembered = 500

// of returns what a healthy row's last deploy changed, or nothing if that is long ago.
func (known *recentChanges) of(e report.Entry, now time.Time) string {
	if v := e.Verdict; v != nil && v.Brief == "" && wording.ChangedOfLate(v, now) {
		return known.remember(keyOf(v), func() string { return wording.LastChange(v) })
	}
	if !e.IsHeading() || e.Release.State != model.Complete || e.Release.Brief != "" {
		return ""
	}
	changed := slices.DeleteFunc(slices.Clone(e.Release.Changed), func(v *model.Verdict) bool {
		return !wording.ChangedOfLate(v, now)
	})
	if len(changed) == 0 {
		return ""
	}
	key := keyOf(changed[0])
	key.members = len(changed)
	return known.remember(key, func() string { return wording.LastChangeOf(e.Release, changed) })
}

func keyOf(v *model.Verdict) changeKey {
	return changeKey{rollout: v.Ref, generation: v.Object.GetGeneration(), began: v.Began()}
}

func (known *recentChanges) remember(key changeKey, tell func() string) string {
	if _, ok := (*known)[key]; !ok {
		if *known == nil || len(*known) >= mostRemembered {
			*known = recentChanges{}
		}
		(*known)[key] = tell()
	}
	return (*known)[key]
}
