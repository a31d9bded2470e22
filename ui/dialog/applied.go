package dialog

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/ui/screen"
)

// An AppliedMsg says what came of each plan of a confirmed order.
type AppliedMsg struct {
	Context string
	order   Order
	batch   *plan.Batch
	records []model.ActionRecord
}

// Failed reports whether any plan was not carried out.
func (msg AppliedMsg) Failed() bool {
	return slices.ContainsFunc(msg.records, func(r model.ActionRecord) bool { return !r.Outcome.Succeeded() })
}

// Reply is a notice or a screen that tells what came of it. boxIsOpen says that the user is busy with another box.
func (msg AppliedMsg) Reply(f screen.Frame, boxIsOpen bool) screen.Reply {
	switch {
	case msg.order.isForOneRollout():
		return msg.replyForOne(f, boxIsOpen)
	case len(msg.records) == 1 && msg.records[0].Outcome == model.Outdated && !boxIsOpen:
		return screen.Reply{Open: &planner{order: msg.order, again: true}}
	case msg.Failed():
		return screen.Reply{Open: newOutcomeBox(msg.records, msg.Context)}
	case len(msg.records) == 1:
		return screen.Reply{Notice: screen.NewNotice(model.Passed, wording.Outcome(msg.records[0]).Text)}
	default:
		done := fmt.Sprintf("%s: done for %s", msg.batch.Action, text.Count(len(msg.records), "workload"))
		return screen.Reply{Notice: screen.NewNotice(model.Passed, done)}
	}
}

func (msg AppliedMsg) replyForOne(f screen.Frame, boxIsOpen bool) screen.Reply {
	record, open := msg.records[0], f.Verdict
	watching := open != nil && open.Is(record.Target) && msg.Context == f.Context
	summaryFollowsIt := watching && record.Outcome == model.Applied && record.Detail == ""
	switch {
	case record.Outcome == model.Outdated && watching && !boxIsOpen:
		return screen.Reply{Open: &planner{order: msg.order, again: true, outdated: msg.batch.Plans[0].From}}
	case !record.Outcome.Succeeded():
		return screen.Reply{Notice: screen.NewNotice(model.Fails, record.String())}
	case !summaryFollowsIt:
		return screen.Reply{Notice: screen.NewNotice(model.Passed, wording.Outcome(record).Text)}
	}
	return screen.Reply{}
}
