package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

// An Entry is a row of a list in which the rollouts of a release stand together.
// It is a rollout, a release's heading, or the healthy members that have no rows of their own.
type Entry struct {
	// Release is nil for a rollout that has no heading above it.
	Release *model.Release
	Verdict *model.Verdict
	Folded  []*model.Verdict
	// SameCause says that the row above has told this rollout's cause.
	SameCause bool
}

// IsHeading reports whether the entry stands for a whole release.
func (e Entry) IsHeading() bool { return e.Verdict == nil && len(e.Folded) == 0 }

// State returns the entry's state, and since when it has had it.
func (e Entry) State() (state model.State, since time.Time) {
	switch {
	case e.Verdict != nil:
		return e.Verdict.State, e.Verdict.Since
	case e.IsHeading():
		return e.Release.State, e.Release.Since
	}
	for _, v := range e.Folded {
		since = model.Latest(since, v.Since)
	}
	return model.Complete, since
}

// Mark shows the state, and the health of what has changed in the last hour. An older rollout needs no word on that.
func (e Entry) Mark(now time.Time) themes.Mark {
	state, since := e.State()
	health := model.Verified
	switch {
	case e.Verdict != nil:
		health = e.Verdict.Health
	case e.IsHeading():
		health = e.Release.Health
	}
	if health == model.Unchecked && now.Sub(since) >= history.Recent {
		health = model.Verified
	}
	return wording.StateMark(state, health)
}

// Figure is a rollout's available pods, or how many of a release's rollouts are not complete.
func (e Entry) Figure() string {
	if v := e.Verdict; v != nil {
		return fmt.Sprintf("%d/%d", v.Available, v.Wanted)
	}
	members := e.Folded
	if e.IsHeading() {
		members = e.Release.Members
	}
	var available, wanted int32
	for _, v := range members {
		available, wanted = available+v.Available, wanted+v.Wanted
	}
	if len(members) == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", available, wanted)
}

// Brief is the last column.
func (e Entry) Brief() string {
	switch {
	case e.SameCause:
		return "the same"
	case e.Verdict != nil && e.Verdict.Health == model.Suspect:
		return "suspect: " + cmp.Or(e.Verdict.Brief, wording.Suspicion(e.Verdict.Grounds))
	case e.Verdict != nil:
		return e.Verdict.Brief
	case !e.IsHeading():
		return ""
	case e.Release.Brief == "" && e.Release.State == model.Complete:
		return whatChanged(e.Release)
	}
	return e.Release.Brief
}

// whatChanged is for a healthy release, which may have only this row.
func whatChanged(r *model.Release) string {
	size := text.Count(len(r.Members), "rollout")
	switch changed := r.CountChanged(); {
	case changed == 0 || changed == len(r.Members):
		return size
	case changed == 1 && len(r.Changed) == 1 && r.Changed[0].Brief != "":
		return size + "; " + r.Changed[0].Name + ": " + r.Changed[0].Brief
	default:
		return fmt.Sprintf("%s, %d changed", size, changed)
	}
}

// Outline lists rollouts, trouble first, with those of each release under its heading.
// The members that folds picks share one row, or with the heading if that is all of them.
func Outline(verdicts []*model.Verdict, releases []*model.Release, folds func(*model.Verdict) bool) []Entry {
	releases = slices.DeleteFunc(slices.Clone(releases), func(r *model.Release) bool { return !deservesHeading(r) })
	members := 0
	for _, r := range releases {
		members += len(r.Members)
	}
	grouped := make(map[model.Ref]bool, members)
	for _, r := range releases {
		for _, v := range r.Members {
			grouped[v.Ref] = true
		}
	}
	entries := make([]Entry, 0, len(verdicts)+len(releases))
	for _, v := range verdicts {
		if grouped[v.Ref] {
			continue
		}
		for len(releases) > 0 && comesBefore(releases[0], v) {
			entries, releases = append(entries, ReleaseOutline(releases[0], folds)...), releases[1:]
		}
		entries = append(entries, Entry{Verdict: v})
	}
	for _, r := range releases {
		entries = append(entries, ReleaseOutline(r, folds)...)
	}
	return entries
}

// deservesHeading is false where a heading would only repeat its one member.
func deservesHeading(r *model.Release) bool {
	return r.Tool != model.Selection && (len(r.Members) > 1 || r.ToolState != model.Complete)
}

func comesBefore(r *model.Release, v *model.Verdict) bool {
	if r.State != v.State {
		return slices.Index(model.States, r.State) < slices.Index(model.States, v.State)
	}
	return len(r.Members) == 0 || model.CompareVerdicts(r.Members[0], v) < 0
}

// ReleaseOutline is a release's heading and its members. Those that fail for one cause stand together.
func ReleaseOutline(r *model.Release, folds func(*model.Verdict) bool) []Entry {
	entries := []Entry{{Release: r}}
	listed := map[model.Ref]bool{}
	for i, cause := range r.Causes {
		toldByHeading := i == 0 && len(cause.Members) > 1
		for j, v := range cause.Members {
			if !listed[v.Ref] {
				listed[v.Ref] = true
				entries = append(entries, Entry{Release: r, Verdict: v, SameCause: toldByHeading || j > 0})
			}
		}
	}
	var folded []*model.Verdict
	for _, v := range r.Members {
		switch {
		case listed[v.Ref]:
		case folds(v):
			folded = append(folded, v)
		default:
			entries = append(entries, Entry{Release: r, Verdict: v})
		}
	}
	switch allIsWell := r.State == model.Complete && len(entries) == 1; {
	case allIsWell || len(folded) == 0:
		return entries
	case len(folded) == 1:
		return append(entries, Entry{Release: r, Verdict: folded[0]})
	}
	return append(entries, Entry{Release: r, Folded: folded})
}

// NeverFolds gives every member a row.
func NeverFolds(*model.Verdict) bool { return false }
