package wording

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
)

// ChangedOfLate is true of a healthy rollout whose row has room to say what it changed. It is cheap.
func ChangedOfLate(v *model.Verdict, now time.Time) bool {
	return v.State == model.Complete && len(v.Old) > 0 && !v.Visibility.Reading() && now.Sub(v.Began()) < history.Recent
}

// LastChange gives "v41 → v42, by helm".
func LastChange(latest history.Entry) string {
	switch {
	case latest.Note != nil:
		return Gist(latest) + ", by " + latest.Note.Who()
	case latest.Manager != "":
		return Gist(latest) + ", by " + Tool(latest)
	}
	return Gist(latest)
}

// LastChangeOf gives "v41 → v42 in web", for a release of which some members have changed.
func LastChangeOf(r *model.Release, changed []history.Entry) string {
	gist, first := Gist(changed[0]), changed[0].Target.Name
	switch {
	case len(changed) == 1:
		return gist + " in " + first
	case slices.ContainsFunc(changed[1:], func(e history.Entry) bool { return Gist(e) != gist }):
		return fmt.Sprintf("%s in %s; %d more changed", gist, first, len(changed)-1)
	}
	return fmt.Sprintf("%s in %d of %d", gist, len(changed), len(r.Members))
}
