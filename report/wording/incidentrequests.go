package wording

import (
	"slices"

	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/incident"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
)

// comparisonOf returns the last in which a workload was seen not to work, or nil.
func comparisonOf(part *incident.Incident) *compare.Comparison {
	for _, fault := range slices.Backward(part.Faults) {
		if fault.Comparison != nil {
			return fault.Comparison
		}
	}
	return nil
}

// Requests tells what became of them, for each workload whose requests were seen while it failed.
func (in Incident) Requests(width int) (lines []line.Line) {
	for _, part := range in.Parts {
		c := comparisonOf(part)
		if c == nil || c.New.Requests.Total == 0 {
			continue
		}
		if len(lines) > 0 {
			lines = append(lines, line.Line{})
		}
		outcome := c.Failure.Outcome()
		lines = append(lines, line.Plain("%s: %s %s of %s, as counted in %s. That is a sample of up to two minutes, and not all of the incident.",
			part.Verdict.Name, text.Percent(outcome.ShareOf(c.New.Requests)), outcome.Label, text.Count(c.New.Requests.Total, "request"), c.Witness))
		if len(c.Routes) > 0 {
			lines = append(lines, Routes(c.Routes, width)...)
		}
	}
	return lines
}

// Trace is one whole stack trace, of the workload that failed first.
func (in Incident) Trace() (lines []line.Line) {
	for _, part := range in.Parts {
		if c := comparisonOf(part); c != nil && len(lines) == 0 {
			for _, written := range c.Failure.Trace {
				lines = append(lines, line.Plain("%s", written))
			}
		}
	}
	return lines
}
