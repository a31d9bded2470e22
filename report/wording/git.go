package wording

import (
	"fmt"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
)

// reversion says what Argo CD or Flux will do about an undo, and what lasts.
func reversion(v *model.Verdict) string {
	switch r := v.Undo.Reversion; r.Likelihood {
	case model.Will:
		return fmt.Sprintf("%s will put it back unless it is held (%s). %s", v.Owner(), r.Because, lastingFix(v))
	case model.May:
		return fmt.Sprintf("%s may put it back. %s", v.Owner(), lastingFix(v))
	case model.WillNot:
		return fmt.Sprintf("%s will not put it back for now. %s", v.Owner(), lastingFix(v))
	}
	return ""
}

// lastingFix owns that a deploy can bring several commits, of which the tool names only the last.
func lastingFix(v *model.Verdict) string {
	commit := timeline.FirstCommit(v)
	if commit == "" {
		return "For a lasting fix, revert it in Git."
	}
	words := "For a lasting fix: " + gitRevert(commit)
	if before := timeline.CommitBefore(v.Delivery, commit); before != "" {
		words += " (or whichever commit after " + before.Short() + " brought it)"
	}
	return words + "."
}

// gitRevert names the first parent, so that it works for a merge too.
func gitRevert(commit model.Commit) string {
	return text.Command("git", "revert", "-m", "1", commit.Short())
}

// afterTheFix leads up to lifting a hold. v is a workload that was undone under it, or nil.
func afterTheFix(v *model.Verdict, lift string) string {
	if v != nil && v.StandingUndo() != nil && timeline.ShippedCommit(v).Is(v.Delivery.Newest) {
		return lastingFix(v) + " Once that is pushed, " + lift
	}
	return "Once Git has the fix, " + lift
}
