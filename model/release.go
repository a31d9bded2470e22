package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/text"
)

// Selection stands in for the tool of a release that is only what the user has selected, by labels or by name.
const Selection Tool = "selection"

// A Release is rollouts that are deployed together, and what rolltop has to say of them as one.
type Release struct {
	Owner
	// Members has trouble first. It is empty for a Helm release that failed before it made a workload.
	Members []*Verdict
	// Changed are the members that got their present template from the latest deploy.
	Changed []*Verdict
	// Scaled are the members to which it gave other replicas.
	Scaled []ScaledMember
	// Edited are the members' config, Services and routes that it edited. They are found only if it was asked for.
	Edited []Ref
	// State is the most urgent of the members' states and ToolState.
	State State
	// Health and Grounds are as a verdict's.
	Health  Health
	Grounds []Ground
	// ToolState is how the deploy itself went, whatever the members do. It is Complete if nothing is known against it.
	ToolState State
	Since     time.Time
	// Provisional says that the tool's own record is still being read.
	Provisional bool
	// Partial says that Members are only those that are being watched. It is for a release that is to be planned.
	Partial bool
	// Brief fits a row of the list. It is empty when there is nothing to say.
	Brief string
	// Causes are why members fail, each told once, and then what is wrong with the deploy itself.
	Causes []ReleaseCause
	Notes  []string

	// Helm is the Helm release, which is the owner unless Flux drives it. It is zero if there is none.
	Helm Owner
	// HelmRead says whether its Secrets could be listed.
	HelmRead Status
	// History is Helm's revisions that are not superseded, newest first. It is empty if they cannot be read.
	History []HelmRevision
	// Delivery is Argo CD's or Flux's own word, and Source its Git revision with the hashes cut short.
	Delivery Delivery
	Source   string
	// Activity says what the tool is doing, while ToolState is Progressing.
	Activity string
	// Next says what to do about ToolState, and NextStep which command does it.
	Next     string
	NextStep ReleaseStep
	Needs    []Need
}

// A ScaledMember is a workload, and its replicas before and after a deploy.
type ScaledMember struct {
	Ref
	Replicas Difference
}

// A ReleaseStep is a command that NEXT can give for a release. The zero value is none.
type ReleaseStep int

// The steps.
const (
	UndoRelease ReleaseStep = iota + 1
	ReadHelmHistory
	// ForgetHelmRevision deletes the Secret of Helm's newest revision, and no object of the release.
	ForgetHelmRevision
	LiftReleaseHold
	RevertCommit
)

// A ReleaseCause is a cause as its first member tells it, and all the members that have it.
type ReleaseCause struct {
	Cause
	// Members is empty for a cause of the deploy itself.
	Members []*Verdict
}

// Target is how the command line names it. A selection has no such name.
func (r *Release) Target() string {
	if r.Tool == Selection {
		return string(Selection)
	}
	return "release/" + r.Name
}

// IsNamed reports whether release/NAME means it.
func (r *Release) IsNamed(name string) bool {
	return r.Tool != Selection && (r.Name == name || r.Helm.Name == name)
}

// Revision is Helm's newest revision, or the zero value.
func (r *Release) Revision() HelmRevision {
	if len(r.History) == 0 {
		return HelmRevision{}
	}
	return r.History[0]
}

// Count counts the members that are in a state.
func (r *Release) Count(state State) (n int) {
	for _, member := range r.Members {
		if member.State == state {
			n++
		}
	}
	return n
}

// CountChanged counts the members to which the latest deploy gave another template or other replicas.
func (r *Release) CountChanged() int {
	n := len(r.Changed)
	for _, scaled := range r.Scaled {
		if !slices.ContainsFunc(r.Changed, func(v *Verdict) bool { return v.Ref == scaled.Ref }) {
			n++
		}
	}
	return n
}

// With returns a copy in which some members have other verdicts.
func (r *Release) With(verdicts []*Verdict) *Release {
	replaced := func(members []*Verdict) []*Verdict {
		members = slices.Clone(members)
		for _, v := range verdicts {
			if i := slices.IndexFunc(members, func(member *Verdict) bool { return member.UID() == v.UID() }); i >= 0 {
				members[i] = v
			}
		}
		return members
	}
	other := *r
	other.Members, other.Changed = replaced(r.Members), replaced(r.Changed)
	return &other
}

// AllNotes are its own, and those of the members that the latest deploy changed or that are suspect, each told once.
func (r *Release) AllNotes() []string {
	var notes []string
	members := map[string][]string{}
	for _, v := range r.Members {
		for _, note := range v.Notes {
			if v.State.Failing() || v.Health != Suspect && !slices.Contains(r.Changed, v) { // a failing one is told whole
				continue
			}
			if slices.Contains(r.Notes, note) || slices.ContainsFunc(r.Causes, func(c ReleaseCause) bool { return c.Summary == note }) {
				continue
			}
			if members[note] == nil {
				notes = append(notes, note)
			}
			members[note] = append(members[note], v.Name)
		}
	}
	for i, note := range notes {
		notes[i] = text.List(members[note], 3) + ": " + note
	}
	return slices.Concat(r.Notes, notes)
}

// SharesCause reports whether a member fails for the same first cause as one that comes before it.
func (r *Release) SharesCause(member *Verdict) bool {
	isMember := func(v *Verdict) bool { return v.UID() == member.UID() }
	return slices.ContainsFunc(r.Causes, func(c ReleaseCause) bool { return slices.IndexFunc(c.Members, isMember) > 0 })
}

// CompareReleases puts trouble first, and then the latest.
func CompareReleases(a, b *Release) int {
	return cmp.Or(
		slices.Index(States, a.State)-slices.Index(States, b.State), b.Since.Compare(a.Since),
		cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Tool, b.Tool),
	)
}
