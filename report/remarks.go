package report

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/wording"
)

// A Remark is one line for a CI system to show beside a run.
type Remark struct {
	Text string
	// Fails is false of a doubt.
	Fails bool
}

// mostRemarks is as many as GitHub shows for a step.
const mostRemarks = 10

// Remarks tell each cause once, and then each doubt.
func (s Status) Remarks() (remarks []Remark) {
	for _, c := range s.Clusters {
		add := func(fails bool, subject, words string) {
			if s.ByCluster {
				subject = text.Join(" ", c.Snapshot.Context, subject)
			}
			remarks = append(remarks, Remark{text.Join(": ", subject, words), fails})
		}
		for _, release := range c.Releases() {
			if i := slices.IndexFunc(release.Causes, func(c model.ReleaseCause) bool { return len(c.Members) == 0 }); i == 0 && release.ToolState.Failing() {
				add(true, release.Target(), release.Causes[i].Account())
			}
		}
		for _, v := range c.withoutRepeats(c.Verdicts) {
			if v.State.Failing() {
				add(true, fmt.Sprintf("%s is %s", v.Ref, v.State), v.Causes[0].Account())
			} else if v.Health == model.Suspect {
				add(false, v.String()+" is suspect", wording.Suspicion(v.Grounds))
			}
		}
		for _, failure := range c.Failures {
			add(true, "", failure.Err.Error())
		}
		if c.Refusal != nil {
			add(true, "", c.Refusal.Error())
		}
	}
	return remarks[:min(len(remarks), mostRemarks)]
}
