package store

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store/watches"
)

// A Scope is the rollouts that are being watched.
type Scope = watches.Scope

// A Focus is what the user is looking at, and so what is worth reading more about.
type Focus struct {
	Rollout model.Ref
	// Several get their whole verdict too, as one action is being planned for them.
	Several []model.Ref
	// Everything asks for the whole verdict of every rollout.
	Everything bool
	// OnlyOnce says that only the first final picture is wanted, so nothing need be read for the sake of later ones.
	OnlyOnce bool
	// Waiting says that a wait relies on the comparisons, which are then more, and read more often.
	Waiting bool
	Needs   []model.Need
}

// Names reports whether a rollout is the one in focus, or one of the several.
func (f Focus) Names(r *model.Rollout) bool {
	return r.Is(f.Rollout) || slices.ContainsFunc(f.Several, r.Is)
}

// A LinkState is the health of the connection.
type LinkState string

// The states. Recordings hold these names.
const (
	Connecting LinkState = ""
	Live       LinkState = "live"
	Stale      LinkState = "stale"
)

// A Link says whether the data is current, and if it is not, since when and why.
type Link struct {
	State LinkState `json:"state"`
	Since time.Time `json:"since,omitzero"`
	// Problem has the cause on its first line, and the next step on its second.
	Problem string `json:"problem,omitempty"`
	// Passing says that the server is there, and the trouble may soon be over.
	Passing bool `json:"passing,omitempty"`
	// Hopeless says that the credentials are refused, and that nothing can renew them.
	Hopeless bool `json:"hopeless,omitempty"`
}

// Playback is the position in a recording.
type Playback struct {
	Demo             bool
	Paused           bool
	Speed            int
	Position, Length time.Duration
}

// A Snapshot is the whole picture at one moment. It is never changed once published.
type Snapshot struct {
	Context string
	Scope   Scope
	// Now is the API server's time.
	Now time.Time
	// Heard is when the server last sent anything. It is zero in a replay.
	Heard time.Time
	Link  Link
	// Listed says that every kind of workload has been listed, or cannot be.
	Listed bool
	// ListedAt is when the lists that it goes on from were last asked for again, by this machine's clock, or zero.
	ListedAt time.Time
	Verdicts []*model.Verdict
	// Releases group the verdicts, trouble first. A rollout is in at most one.
	Releases []*model.Release
	// Unseen are the kinds of workload that may not be listed, and Polled those that may not be watched.
	Unseen, Polled []model.Kind
	Answers        map[model.Query]model.Answer
	// NoLogText says that no log is to be had from it.
	NoLogText bool
	// Playback is nil for a live cluster.
	Playback *Playback
	// Warning is trouble of rolltop's own, such as a recording that cannot be written.
	Warning string
}

// Find returns the verdict of the rollout that a target names, or nil.
func (s *Snapshot) Find(target model.Ref) *model.Verdict {
	if i := slices.IndexFunc(s.Verdicts, func(v *model.Verdict) bool { return v.Is(target) }); i >= 0 {
		return s.Verdicts[i]
	}
	return nil
}

// Answer returns what has been read about a query.
func (s *Snapshot) Answer(query model.Query) model.Answer {
	answer := s.Answers[query]
	if s.NoLogText && query.Source.IsLog() && (answer.Status == model.Pending || answer.Status.Seen()) {
		return model.Answer{Status: model.Withheld, Version: answer.Version}
	}
	if answer.Status == model.Pending && s.Playback != nil {
		answer.Status = model.NotRecorded
	}
	return answer
}

// AsOf is the time that the picture shows: now, or the last contact if the link is down.
func (s *Snapshot) AsOf() time.Time {
	if s.Link.State == Stale && !s.Link.Since.IsZero() {
		return s.Link.Since
	}
	return s.Now
}

// Final reports whether nothing that could change a verdict is still being read.
func (s *Snapshot) Final() bool {
	return s.Listed &&
		!slices.ContainsFunc(s.Verdicts, func(v *model.Verdict) bool { return v.Provisional }) &&
		!slices.ContainsFunc(s.Releases, func(r *model.Release) bool { return r.Provisional })
}

// UnreadSecrets lists those whose values could not be learned, and so may be in the logs that were read.
func (s *Snapshot) UnreadSecrets() (names []string) {
	for query, answer := range s.Answers {
		if query.Source == model.SecretValues && (answer.Status == model.Forbidden || answer.Status == model.Failed) {
			names = append(names, query.Namespace+"/"+query.Name)
		}
	}
	slices.Sort(names)
	return names
}

// NoContext stands for the context where there is no kubeconfig, only a pod's own service account or --server.
const NoContext = "(no context)"

// CommandContext is the context that a suggested command should name, so that it cannot go to another cluster.
func (s *Snapshot) CommandContext() string {
	if s.Context == NoContext {
		return ""
	}
	return s.Context
}
