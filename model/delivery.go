package model

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model/text"
)

// A DeliveryPhase says how far Argo CD or Flux has come with its latest deploy. Scripts rely on these names.
type DeliveryPhase string

// The phases. There is none where the tool's own object cannot be seen.
const (
	Delivered  DeliveryPhase = "deployed"
	Delivering DeliveryPhase = "syncing"
	// Retrying is after a try that has failed, while the tool has tries left.
	Retrying       DeliveryPhase = "retrying"
	DeliveryFailed DeliveryPhase = "failed"
	RolledBack     DeliveryPhase = "rolled back"
	Suspended      DeliveryPhase = "suspended"
)

// IsUnderWay reports whether the tool is at work on the deploy.
func (p DeliveryPhase) IsUnderWay() bool { return p == Delivering || p == Retrying }

// HasFailed reports whether the deploy has ended badly.
func (p DeliveryPhase) HasFailed() bool { return p == DeliveryFailed || p == RolledBack }

// A Delivery is what Argo CD or Flux says of a release, in the tool's own object. It is zero for any other owner.
type Delivery struct {
	// Read says whether that object was seen. It is Absent where this cluster has none that is known to be the owner.
	Read  Status
	Phase DeliveryPhase
	// Since is when the phase began. For Retrying, it is when the first try did.
	Since time.Time
	// Message is the tool's own, on a phase other than Delivered.
	Message string
	// Unhealthy are the objects that it gave up waiting for, if that is all that has failed.
	Unhealthy []Ref
	// Note is a sentence that is worth knowing, and that changes no state.
	Note string
	// DueUntil is set where the tool has a change that it has not looked at yet, and says by when it will have.
	DueUntil time.Time

	// Commits are those that Phase is about, one for each Git repository. There are none if the tool does not tell.
	Commits []Commit
	// Source is the Git revision in the tool's own notation, such as main@sha1:3fa91c2….
	Source string
	// Newest is the last commit that the tool has found in Git. For a HelmRelease, it is the last that has reached it.
	Newest Commit
	// Past are the deploys that the tool remembers, the newest first.
	Past []PastDelivery
	// Succeeded is when a deploy last went through.
	Succeeded time.Time
	// Looked is a time up to which a Kustomization has seen every change to its objects.
	Looked time.Time
	// Parent is the delivery of the tool's object itself, where its commits come from there.
	Parent *Delivery

	// Held are the objects that rolltop has suspended for this release, its own first.
	Held []Switch
	// HelmNamespace is where Flux keeps Helm's Secrets.
	HelmNamespace string
}

// A PastDelivery is a deploy that wrote to the cluster. Began is zero if it is not known, and Ended while it lasts.
type PastDelivery struct {
	Commit       Commit
	Began, Ended time.Time
	Failed       bool
	// Repeated says that the same manifests had been applied before, so that it has probably written nothing.
	Repeated bool
}

// Seen reports whether the tool's own word is known.
func (d Delivery) Seen() bool { return d.Phase != "" }

// Commit is the first of Commits, or empty.
func (d Delivery) Commit() Commit {
	if len(d.Commits) == 0 {
		return ""
	}
	return d.Commits[0]
}

// IsDue reports whether the tool has a deploy to make, and has not begun it.
func (d Delivery) IsDue() bool { return d.Phase == Delivering && d.Since.IsZero() }

// NamesNoCommit reports whether it deploys from something other than Git, as far as can be seen.
func (d Delivery) NamesNoCommit() bool {
	return d.Phase == Delivered && len(d.Commits) == 0 && !d.Succeeded.IsZero() && (d.Parent == nil || len(d.Parent.Commits) == 0)
}

// IsAbout reports whether the phase is that of a commit.
func (d Delivery) IsAbout(commit Commit) bool { return slices.ContainsFunc(d.Commits, commit.Is) }

// Suspension is the sentence for the phase Suspended.
func (d Delivery) Suspension(owner Owner) string {
	return text.Join(": ", owner.String()+" is suspended, so nothing from Git is deployed", d.Message) + "."
}

// A Commit is a Git commit's hash in lower case, whole or cut short.
type Commit string

// ShortCommit is the fewest digits by which a commit is named.
const ShortCommit = 7

var commitInRevision = regexp.MustCompile(`(?:^|sha1:|\+)([0-9a-f]{40}|[0-9a-f]{12})(?:$|\.)`)

// CommitsIn finds the commits in revisions such as main@sha1:3fa9…, or the chart version 1.2.0+3fa91c2d0000. A branch,
// a tag and the digest of an artifact are none.
func CommitsIn(revisions ...string) (commits []Commit) {
	for _, revision := range revisions {
		if match := commitInRevision.FindStringSubmatch(revision); match != nil {
			commits = append(commits, Commit(match[1]))
		}
	}
	return commits
}

// Is compares as many digits as both have.
func (c Commit) Is(other Commit) bool {
	return c != "" && other != "" && (strings.HasPrefix(string(c), string(other)) || strings.HasPrefix(string(other), string(c)))
}

// Short is how Git shows it.
func (c Commit) Short() string { return string(c[:min(len(c), ShortCommit)]) }
