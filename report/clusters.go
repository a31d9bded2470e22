package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

// A Row is an entry in a list of one cluster or more.
type Row struct {
	Entry
	// Cluster is the place of its cluster among them.
	Cluster int
}

// Counterpart is what a workload has in common with itself in other clusters. Since each context has a namespace of
// its own, that counts only where the scope has several.
func Counterpart(ref model.Ref, scope store.Scope) model.Ref {
	if ref.Namespace == scope.Namespace {
		ref.Namespace = ""
	}
	return ref
}

// A rowGroup is the rows of one workload or one release's heading, in every cluster that has it.
type rowGroup struct {
	subject model.Ref
	rows    []Row
	// urgency is the place in model.States of the worst state, and began the start of the latest rollout.
	urgency int
	began   time.Time
	// members are the groups under a release's heading, and folded its rows of healthy members.
	members []*rowGroup
	folded  []Row
}

func (b *rowGroup) note(e Entry) {
	state, since := e.State()
	if e.Verdict != nil {
		since = e.Verdict.Began()
	}
	b.urgency, b.began = min(b.urgency, slices.Index(model.States, state)), model.Latest(b.began, since)
}

func compareGroups(a, b *rowGroup) int {
	return cmp.Or(a.urgency-b.urgency, b.began.Compare(a.began), a.subject.Compare(b.subject))
}

// Join makes one list of the outlines of some clusters, trouble first. The rows of one workload stand together,
// in the order of the clusters, and so do those of one release.
func Join(snapshots []*store.Snapshot, outlines [][]Entry, drift Drift) []Row {
	if len(outlines) == 1 { // it is in order already, and sorting thousands of rows for each snapshot would be felt
		rows := make([]Row, len(outlines[0]))
		for i, e := range outlines[0] {
			rows[i].Entry = e
		}
		return rows
	}
	groups := map[model.Ref]*rowGroup{}
	groupOf := func(subject model.Ref, cluster int) *rowGroup {
		subject = Counterpart(subject, snapshots[cluster].Scope)
		if groups[subject] == nil {
			groups[subject] = &rowGroup{subject: subject, urgency: len(model.States)}
		}
		return groups[subject]
	}
	headings := map[*rowGroup]*rowGroup{}
	for cluster, outline := range outlines {
		for _, e := range outline {
			e.SameCause = false // the row above is another cluster's
			var own, heading *rowGroup
			if r := e.Release; r != nil {
				heading = groupOf(model.Ref{Namespace: r.Namespace, Name: r.Target()}, cluster)
				heading.note(e)
			}
			switch {
			case e.IsHeading():
				heading.rows = append(heading.rows, Row{e, cluster})
			case e.Verdict == nil:
				heading.folded = append(heading.folded, Row{e, cluster})
			default:
				own = groupOf(e.Verdict.Ref, cluster)
				own.rows = append(own.rows, Row{drift.noted(e, snapshots[cluster].Scope), cluster})
				own.note(e)
				headings[own] = cmp.Or(headings[own], heading)
			}
		}
	}
	var top []*rowGroup
	for _, b := range groups {
		if heading := headings[b]; heading != nil {
			heading.members, heading.urgency = append(heading.members, b), min(heading.urgency, b.urgency)
		} else {
			top = append(top, b)
		}
	}
	return flatten(top)
}

func flatten(groups []*rowGroup) (rows []Row) {
	slices.SortFunc(groups, compareGroups)
	for _, b := range groups {
		rows = append(rows, b.rows...)
		rows = append(rows, flatten(b.members)...)
		rows = append(rows, b.folded...)
	}
	return rows
}

// AsKnown returns an entry of a cluster whose link is down as unknown, so that it cannot pass for one that is live.
func AsKnown(e Entry, s *store.Snapshot) Entry {
	if s.Link.State != store.Stale {
		return e
	}
	state, _ := e.State()
	was := "was " + string(state)
	if state != model.Complete {
		was = text.Join(": ", was, e.Brief())
	}
	switch {
	case e.Verdict != nil:
		v := *e.Verdict
		v.State, v.Since, v.Brief = model.Unknown, s.AsOf(), was
		e.Verdict = &v
	case e.IsHeading():
		r := *e.Release
		r.State, r.Since, r.Brief = model.Unknown, s.AsOf(), was
		e.Release = &r
	}
	return e
}
