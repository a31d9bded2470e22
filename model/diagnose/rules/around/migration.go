package around

import (
	"fmt"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/podspec"
)

// Migration finds an init container of the new revision whose log says that it has changed a schema, before the
// program beside it failed. Many migration tools refuse to start on a schema that is newer than they know.
func Migration(pass *diagnose.Pass, x *diagnose.Finding) {
	previous := pass.PreviousTemplate()
	if x.Effect != diagnose.Blocks || previous == nil || len(x.Pods) == 0 || !pass.IsNew(x.Pods[0]) {
		return
	}
	first := x.Pods[0] // only the first to run had anything to do
	for _, pod := range pass.New.Pods {
		if pod.Created.Before(first.Created) {
			first = pod
		}
	}
	for i := range first.Containers {
		c := &first.Containers[i]
		now, before := podspec.Container(&pass.Template.Spec, c.Name), podspec.Container(&previous.Spec, c.Name)
		if !c.Done() || now == nil || before != nil && before.Image == now.Image {
			continue
		}
		line := logs.AppliedMigration(pass.Ask(model.NeedLog(model.ExitLog, pass.Namespace, first, c)).Log())
		if line == "" {
			continue
		}
		x.Add("Before that, %s migrated the schema: %s.", c, x.QuoteLog(line))
		x.Around = append(x.Around, model.ChangeSummary{
			Changes: []model.Difference{{Field: c.String() + " ran a migration"}}, ChangedAt: c.State.Terminated.FinishedAt.Time,
		})
		if before != nil {
			x.DoubtUndo(fmt.Sprintf("Undo may not help: it leaves the new schema, on which the old %s may refuse to start.", c))
		} else {
			x.QuestionUndo("An undo leaves the new schema, and nothing shows that the old version can start on it.")
		}
		return
	}
}
