package diagnose

import (
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

func (f *facts) describeChanges() {
	v := f.verdict
	if v.Undo.Target == nil {
		return
	}
	// In trouble, what matters is the difference from what worked; otherwise, the last step.
	from := v.Undo.Target.Template
	if previous := f.Old[0].Template; !v.State.Failing() && !v.Undo.Verified && previous != nil && !podspec.SameTemplate(previous, f.Template) {
		from = previous
	}
	v.Changes = podspec.Diff(from, f.Template, podspec.Masked)
	if len(f.findings) > 0 {
		cause := f.findings[0]
		slices.SortStableFunc(v.Changes, func(a, b model.Difference) int { return bearing(b, cause) - bearing(a, cause) })
	}
	if len(v.Changes) == 0 {
		return
	}
	// A writer who only removes fields leaves no trace, and the one before would get the blame.
	if author := f.Author(); author.Time.After(f.Old[0].Created()) || f.New != nil && f.New.Created().Sub(author.Time).Abs() <= time.Second {
		v.ChangedBy = author.Program()
	}
	// The annotation stays on the workload, and so is copied to later revisions that it is not about.
	reason := model.ChangeCause(f.Object)
	if reason != "" && (f.Old[0].Object == nil || reason != model.ChangeCause(f.Old[0].Object)) {
		v.ChangedBy = text.Join(" ", v.ChangedBy, `"`+text.Excerpt(mask.Text(reason), 100)+`"`)
	}
}

// bearing scores how likely a change is to be behind a cause.
func bearing(change model.Difference, cause *finding) (score int) {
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
