package model

import (
	"strings"
	"time"
)

// A HelmStatus is the state of one revision of a Helm release.
type HelmStatus string

// The statuses that rolltop tells apart.
const (
	HelmDeployed   HelmStatus = "deployed"
	HelmSuperseded HelmStatus = "superseded"
	HelmFailed     HelmStatus = "failed"

	HelmInstalling  HelmStatus = "pending-install"
	HelmRollingBack HelmStatus = "pending-rollback"
)

// Pending reports whether Helm is at work on the revision, or was killed while it was.
func (s HelmStatus) Pending() bool { return strings.HasPrefix(string(s), "pending-") }

// Succeeded reports whether Helm finished it. That does not say that its pods worked.
func (s HelmStatus) Succeeded() bool { return s == HelmDeployed || s == HelmSuperseded }

// A HelmRevision is what the metadata of one of Helm's Secrets tells.
type HelmRevision struct {
	Number int
	Status HelmStatus
	// Secret is the name of the Secret that holds it.
	Secret            string
	Created, Modified time.Time
	// ByFlux says that Flux's helm-controller wrote it. The helm command must leave such a release alone.
	ByFlux bool
	// Ended says that it is pending although the helm that began it has ended, as rolltop saw.
	Ended bool
}

// Covers reports whether Helm was at work on the revision at some moment.
func (r HelmRevision) Covers(moment time.Time) bool {
	return !moment.Before(r.Created) && (r.Status.Pending() || !moment.After(r.Modified))
}

// A HelmStep is one of Helm's revisions, and what it changed. Recordings hold these, so all of it is masked.
type HelmStep struct {
	Number int        `json:"number"`
	Status HelmStatus `json:"status"`
	Began  time.Time  `json:"began"`
	// Failed says that it did not end well, whatever Status has become since.
	Failed       bool `json:"failed,omitempty"`
	RolledBackTo int  `json:"rolledBackTo,omitempty"`
	// IsCompared is false of the oldest that was read.
	IsCompared bool         `json:"compared,omitempty"`
	Changes    []Difference `json:"changes,omitempty"`
}
