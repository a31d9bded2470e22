package list

import (
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/wording"
)

// changes keeps the last change of each rollout in view from one frame to the next. To compare all their templates
// again would take longer than a key may.
type changes struct {
	lastFrame, thisFrame map[*model.Verdict]history.Entry
}

func (c *changes) nextFrame() {
	c.lastFrame, c.thisFrame = c.thisFrame, map[*model.Verdict]history.Entry{}
}

func (c *changes) latest(v *model.Verdict) history.Entry {
	latest, known := c.lastFrame[v]
	if !known {
		latest = history.Latest(v)
	}
	c.thisFrame[v] = latest
	return latest
}

// recent is what a healthy row says of its last deploy. It is empty if that was long ago.
func (c *changes) recent(e report.Entry, now time.Time) string {
	if v := e.Verdict; v != nil && e.Brief() == "" && wording.ChangedOfLate(v, now) {
		return wording.LastChange(c.latest(v))
	}
	if !e.IsHeading() || e.Release.State != model.Complete || e.Release.Brief != "" {
		return ""
	}
	var changed []history.Entry
	for _, v := range e.Release.Changed {
		if wording.ChangedOfLate(v, now) {
			changed = append(changed, c.latest(v))
		}
	}
	if len(changed) == 0 {
		return ""
	}
	return wording.LastChangeOf(e.Release, changed)
}
