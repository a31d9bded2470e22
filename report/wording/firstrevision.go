package wording

import "github.com/rolltop/rolltop/model"

// forwardFromFirst says how to go on from a first revision that has never worked. It is empty for any other.
func forwardFromFirst(v *model.Verdict) string {
	isFirst := v.New != nil && v.New.Number == 1 && len(v.Old) == 0
	if !isFirst || v.State != model.Stuck || v.Blame.IsExternal() {
		return ""
	}
	const again = "If the fix is in its manifest, deploy that again"
	if v.Strategy.Ordered || v.Strategy.Type == model.OnDelete {
		return again + ", and then delete the failing pod, which will not be replaced by itself."
	}
	return again + "."
}
