// Package history lists the timelines of several workloads together, and adds what became of each change.
package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/timeline"
)

// Recent is how far back "what changed?" looks, unless the user says otherwise.
const Recent = time.Hour

// A Fate is what became of a revision. Scripts rely on these names.
type Fate string

// The fates.
const (
	Current  Fate = "current"
	Replaced Fate = "replaced"
	// Undone is for a revision that was taken back, and of which it is not known that it failed.
	Undone Fate = "undone"
	Failed Fate = "failed"
)

// An Entry is one change, and what came of it.
type Entry struct {
	timeline.Change
	// Target is the workload, ConfigMap or Secret that was changed.
	Target model.Ref
	// Verdict is the workload's. For config, it is that of the reader that is doing worst.
	Verdict *model.Verdict
	// Fate is set for a change of the pod template. Fault says how that failed, if it is known.
	Fate  Fate
	Fault string
	// FailsForLaterDeploy says that the workload's trouble lies in a later revision of Helm's, which has left it alone.
	FailsForLaterDeploy bool
	// Commit is set for a change of the pod template that came with a deploy by Argo CD or Flux.
	Commit model.Commit
	// Helm is set for one of Helm's revisions, and for a change of the pod template that came with one.
	Helm *model.HelmStep
	// Config is set for a change of config.
	Config *ConfigEdit
}

// OfWorkload returns the changes to a workload, to config that it reads, and to its Helm release. A revision of Helm's
// that changed its template is told once, as that change.
func OfWorkload(entries []Entry, v *model.Verdict) []Entry {
	return lists.Filter(entries, func(e Entry) bool {
		if e.Kind != timeline.Helm {
			return e.Verdict == v || e.Config != nil && slices.Contains(e.Config.Readers, v)
		}
		changedTemplate := func(other Entry) bool { return other.Helm == e.Helm && other.Verdict == v && other.OfTemplate() }
		return e.Target == v.HelmRelease().Ref() && !slices.ContainsFunc(entries, changedTemplate)
	})
}

// Alone is for a list that has a row for each of Helm's revisions, so that a workload's row tells only its own part.
func (e Entry) Alone() Entry {
	if e.Kind != timeline.Helm {
		e.Helm = nil
	}
	return e
}

// Is reports whether another entry is the same change, perhaps from a later snapshot.
func (e Entry) Is(other Entry) bool {
	switch {
	case e.Target != other.Target || e.Kind != other.Kind:
		return false
	case e.Kind == timeline.Helm:
		return e.Helm.Number == other.Helm.Number
	case e.OfTemplate() && e.Number > 0:
		return e.Number == other.Number
	}
	return e.Time.Equal(other.Time)
}

// IsSuperseded reports whether the entry is of a pod template or a revision of Helm's that no longer holds.
func (e Entry) IsSuperseded() bool { return e.Fate != "" && e.Fate != Current }

// A Log is the changes to some workloads.
type Log struct {
	// Entries has the newest first.
	Entries []Entry
	// Needs are what has to be read for the log to be whole. Reading says that some of it has yet to come.
	Needs   []model.Need
	Reading bool
	awaited []model.Kind
	// deliveries has a key for each owner that deploys from Git, and a value once that has been looked up.
	deliveries map[model.Owner]*model.Delivery
	// Unseen are the kinds of object whose changes are missing, since they cannot be read.
	Unseen []Unseen
}

// Unseen is a kind of object that could not be read, and why.
type Unseen struct {
	Kind   model.Kind
	Status model.Status
}

// Input is all that a log is worked out from.
type Input struct {
	// Verdicts has trouble first.
	Verdicts []*model.Verdict
	Answers  model.Answers
	// Since leaves out what is known to be older. It may be zero.
	Since time.Time
	// AllNamespaces has config read with one request for the cluster, and not with one for each namespace.
	AllNamespaces bool
}

// Of lists the changes to workloads, and to the config that they read.
func Of(in Input, memo *Memo) Log {
	var log Log
	memo.keepOnly(in.Verdicts)
	for _, v := range in.Verdicts {
		if !v.Visibility.Revisions.Seen() {
			log.cannotSee(revisionKind(v), v.Visibility.Revisions)
		}
		for _, e := range memo.known[v].entries {
			if !e.Time.Before(in.Since) {
				log.Entries = append(log.Entries, e)
			}
		}
	}
	log.addCommits(in)
	log.addHelmSteps(in)
	log.addConfigEdits(in, memo)
	slices.Reverse(log.Entries) // so that of two changes in one second, the later comes first
	slices.SortStableFunc(log.Entries, newestFirst)
	return log
}

// newestFirst goes by whole seconds, as the cluster's times do.
func newestFirst(a, b Entry) int {
	return cmp.Or(cmp.Compare(b.Time.Unix(), a.Time.Unix()), a.Target.Compare(b.Target))
}

// ask is for what only adds to the entries, so that nothing is said if it cannot be read.
func (l *Log) ask(in Input, need model.Need) model.Answer {
	answer := in.Answers.Answer(need.Query)
	if !slices.Contains(l.Needs, need) {
		l.Needs, l.Reading = append(l.Needs, need), l.Reading || answer.Status == model.Pending
	}
	return answer
}

func (l *Log) cannotSee(kind model.Kind, status model.Status) {
	switch {
	case status == model.Pending:
		l.Reading, l.awaited = true, append(l.awaited, kind)
	case !slices.ContainsFunc(l.Unseen, func(u Unseen) bool { return u.Kind == kind }):
		l.Unseen = append(l.Unseen, Unseen{kind, status})
	}
}

// GiveUp counts what has yet to come as unseen.
func (l *Log) GiveUp() {
	for _, kind := range l.awaited {
		l.cannotSee(kind, model.Failed)
	}
	l.Reading, l.awaited = false, nil
}

func revisionKind(v *model.Verdict) model.Kind {
	if v.RevisionsOwnPods {
		return model.ReplicaSet
	}
	return model.ControllerRevision
}
