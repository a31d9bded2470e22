package panes

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
)

// A historyPane is one rollout's changes, as far back as they are kept.
type historyPane struct {
	defaults
	memo history.Memo
	log  report.ClusterHistory
}

func (p *historyPane) follow(f screen.Frame) {
	p.defaults.follow(f)
	p.log = screen.ReportOn(f.Snapshot, f.Verdict).History(0, &p.memo)
}

func (p *historyPane) needs(screen.Frame) []model.Need { return p.log.Needs }

func (p *historyPane) content(f screen.Frame, _ podspec.Secrecy) content {
	body := wording.History(p.log.Entries, f.Time)
	for _, unseen := range p.log.Unseen {
		body = append(body, line.New(themes.Warning, wording.UnseenChanges(unseen)))
	}
	return content{title: line.New(themes.Strong, "History").Add(themes.Muted, "  newest first"), body: body}
}
