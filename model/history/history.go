// Package history lists the timelines of several workloads together, and adds what became of each change.
package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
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
	// Config is set for a change of config.
	Config *ConfigEdit
}

// Concerns reports whether the change is to a workload, or to config that it reads.
func (e Entry) Concerns(v *model.Verdict) bool {
	return e.Verdict == v || e.Config != nil && slices.Contains(e.Config.Readers, v)
}

// IsSuperseded reports whether the entry is of a pod template that the workload no longer has.
func (e Entry) IsSuperseded() bool { return e.OfTemplate() && e.Fate != Current }

// A Log is the changes to some workloads.
type Log struct {
	// Entries has the newest first.
	Entries []Entry
	// Needs are what has to be read for the log to be whole. Reading says that some of it has yet to come.
	Needs   []model.Need
	Reading bool
	awaited []model.Kind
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
	log.addConfigEdits(in, memo)
	slices.Reverse(log.Entries) // so that of two changes in one second, the later comes first
	slices.SortStableFunc(log.Entries, newestFirst)
	return log
}

// newestFirst goes by whole seconds, as the cluster's times do.
func newestFirst(a, b Entry) int {
	return cmp.Or(cmp.Compare(b.Time.Unix(), a.Time.Unix()), a.Target.Compare(b.Target))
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
