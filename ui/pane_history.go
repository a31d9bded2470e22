package ui

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

// A historyPane is one rollout's changes, as far back as they are kept.
type historyPane struct {
	paneDefaults
	memo history.Memo
	log  report.ClusterHistory
}

func (p *historyPane) follow(f frame) {
	p.paneDefaults.follow(f)
	p.log = reportOn(f.Snapshot, f.verdict).History(0, &p.memo)
}

func (p *historyPane) needs(frame) []model.Need { return p.log.Needs }

func (p *historyPane) content(f frame, _ podspec.Secrecy) paneContent {
	body := wording.History(p.log.Entries, f.now)
	for _, unseen := range p.log.Unseen {
		body = append(body, line.New(themes.Warning, wording.UnseenChanges(unseen)))
	}
	return paneContent{title: line.New(themes.Strong, "History").Add(themes.Muted, "  newest first"), body: body}
}
