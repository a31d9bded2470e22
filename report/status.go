package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

// A Cluster is the report on one cluster, with its state.
type Cluster struct {
	Report
	// State is the most urgent in it, counting what could not be seen.
	State model.State
}

// OnCluster returns the report on how a wait ended in a cluster.
func OnCluster(c gate.Cluster, hints wording.Hints) Cluster {
	r := On(c.Snapshot)
	r.Failures = c.Failures
	r.Hints = hints
	r.Closing, r.Untouched, r.Refusal = c.Followed, c.Untouched, c.Refusal
	return Cluster{Report: r, State: c.State}
}

// A Status is the report on one cluster or more.
type Status struct {
	Clusters []Cluster
	// ByCluster gives each cluster's name and state too. Without it there must be exactly one cluster.
	ByCluster bool
}

// State is the most urgent of the clusters' states.
func (s Status) State() model.State {
	for _, state := range model.States {
		if slices.ContainsFunc(s.Clusters, func(c Cluster) bool { return c.State == state }) {
			return state
		}
	}
	return model.Unknown
}

// These types are a promise to scripts, as those of one cluster are.

type jsonStatus struct {
	Version  int           `json:"version"`
	State    model.State   `json:"state"`
	Clusters []jsonCluster `json:"clusters"`
}

type jsonCluster struct {
	State      model.State `json:"state"`
	jsonReport             // The rest is that cluster's own document.
}

// JSON writes each cluster's report as it would be by itself.
func (s Status) JSON(out io.Writer) error {
	if !s.ByCluster {
		return s.Clusters[0].JSON(out)
	}
	document := jsonStatus{Version: 1, State: s.State()}
	for _, c := range s.Clusters {
		document.Clusters = append(document.Clusters, jsonCluster{c.State, c.document()})
	}
	return writeJSON(out, document)
}

// Text begins with an empty line if it follows the log of a wait.
func (s Status) Text() []line.Line {
	lines := s.Clusters[0].Text()
	if s.ByCluster {
		lines = s.textByCluster()
	}
	if len(lines) > 0 && slices.ContainsFunc(s.Clusters, func(c Cluster) bool { return c.Closing }) {
		return slices.Insert(lines, 0, line.Line{})
	}
	return lines
}

// textByCluster gives a row for each rollout, then the whole verdicts of those that are not complete, and ends with a
// row for each cluster.
func (s Status) textByCluster() []line.Line {
	lines := s.Table(s.Rows())
	paragraph := func(more []line.Line) {
		if len(lines) > 0 && len(more) > 0 {
			lines = append(lines, line.Line{})
		}
		lines = append(lines, more...)
	}
	for _, c := range s.Clusters {
		for _, release := range c.notableReleases() {
			if release.State != model.Complete {
				paragraph(c.Release(release))
			}
		}
		for _, v := range c.withoutRepeats(c.Verdicts) {
			if v.State != model.Complete || c.State != model.Complete && len(v.Notes) > 0 {
				paragraph(alone(c.Report, v).Text())
			}
		}
	}
	paragraph(s.summary())
	return lines
}

// alone is a report that tells one verdict and nothing of its release.
func alone(r Report, v *model.Verdict) Report {
	snapshot := *r.Snapshot
	snapshot.Releases = nil
	r.Snapshot, r.Verdicts = &snapshot, []*model.Verdict{v}
	return r
}

// Markdown gives the state of each cluster, and then each one's report.
func (s Status) Markdown() string {
	if !s.ByCluster {
		return s.Clusters[0].Markdown()
	}
	var out strings.Builder
	fmt.Fprintf(&out, "## %s: %s\n\n", strings.ToUpper(string(s.State())), text.Count(len(s.Clusters), "cluster"))
	section(&out, "Clusters", s.summary())
	section(&out, "Rollouts", s.Table(s.Rows()))
	for _, c := range s.Clusters {
		out.WriteString(c.Markdown() + "\n")
	}
	return strings.TrimRight(out.String(), "\n") + "\n"
}

func (s Status) summary() (lines []line.Line) {
	table := line.Table[Cluster]{
		fitted(s.Clusters, 1, func(c Cluster) line.Line { return line.Mark(themes.States[c.State]) }),
		fitted(s.Clusters, 2, func(c Cluster) line.Line { return line.New(themes.Strong, c.Snapshot.Context) }),
		fitted(s.Clusters, 2, func(c Cluster) line.Line { return line.New(themes.States[c.State].Tone, string(c.State)) }),
	}
	for _, c := range s.Clusters {
		lines = append(lines, table.Row(c).Hang().Add(themes.Plain, c.brief()))
	}
	return lines
}

// brief says why a cluster cannot be seen, or else how many of its rollouts are complete.
func (c Cluster) brief() string {
	trouble := c.Snapshot.Link.Problem
	if len(c.Failures) > 0 {
		trouble = c.Failures[0].Err.Error()
	}
	if cause, _, _ := strings.Cut(trouble, "\n"); cause != "" {
		return cause
	}
	complete := 0
	for _, v := range c.Verdicts {
		if v.State == model.Complete {
			complete++
		}
	}
	return text.Join(" ", fmt.Sprintf("%d of %s complete", complete, text.Count(len(c.Verdicts), "rollout")), c.Caveat())
}
