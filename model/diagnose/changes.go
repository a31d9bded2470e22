package diagnose

import (
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/text"
)

func (f *facts) describeChanges() {
	v := f.verdict
	if v.Undo.Target == nil {
		return
	}
	v.Changes = model.Diff(v.Undo.Target.Template, f.Template, model.Masked)
	if len(f.findings) > 0 {
		cause := f.findings[0]
		slices.SortStableFunc(v.Changes, func(a, b model.Change) int { return bearing(b, cause) - bearing(a, cause) })
	}
	if len(v.Changes) == 0 {
		return
	}
	v.ChangedBy = f.Author().Program()
	// The annotation stays on the workload, and so is copied to later revisions that it is not about.
	reason := model.ChangeCause(f.Object)
	if reason != "" && (f.Old[0].Object == nil || reason != model.ChangeCause(f.Old[0].Object)) {
		v.ChangedBy = text.Join(" ", v.ChangedBy, `"`+text.Excerpt(mask.Text(reason), 100)+`"`)
	}
}

// bearing scores how likely a change is to be behind a cause.
func bearing(change model.Change, cause *finding) (score int) {
	if containsAny(change.Field, cause.topics...) {
		score += 2
	}
	told := strings.ToLower(cause.summary + " " + cause.log)
	for word := range strings.FieldsFuncSeq(strings.ToLower(change.Field+" "+change.To), func(r rune) bool { return strings.ContainsRune(" :/=", r) }) {
		if len(word) > 3 && change.Field != "image" && strings.Contains(told, word) && !strings.Contains(strings.ToLower(change.From), word) {
			return score + 3
		}
	}
	return score
}
