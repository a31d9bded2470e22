// Package history works out what changed, when and by which tool, from the traces that changes leave in a cluster.
package history

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// Recent is how far back "what changed?" looks, unless the user says otherwise.
const Recent = time.Hour

// A Kind is a sort of change. Scripts rely on these names.
type Kind string

// The kinds.
const (
	Release Kind = "release"
	Undo    Kind = "undo"
	Restart Kind = "restart"
	Pause   Kind = "pause"
	Resume  Kind = "resume"
	Config  Kind = "config"
)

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

// A When is a moment, or the stretch in which it lies if the cluster no longer has the moment itself.
type When struct {
	// Time is the moment, or the latest that it can have been.
	Time  time.Time
	Exact bool
	// Earliest is zero for an exact time, and where nothing bounds it.
	Earliest time.Time
}

func at(moment time.Time) When { return When{Time: moment, Exact: true} }

func (w When) notBefore() time.Time {
	if w.Exact {
		return w.Time
	}
	return w.Earliest
}

func (w When) shifted(by time.Duration) When {
	w.Time = w.Time.Add(by)
	if !w.Earliest.IsZero() {
		w.Earliest = w.Earliest.Add(by)
	}
	return w
}

// An Entry is one change.
type Entry struct {
	Kind Kind
	// Target is the workload, ConfigMap or Secret that was changed.
	Target model.Ref
	When
	// Manager is the field manager that made the change. It is empty if the cluster no longer knows.
	Manager string
	// Note is the record of an undo that rolltop made, with its user and their reason.
	Note *model.UndoNote
	// Verdict is the workload's. For config, it is that of the reader that is doing worst.
	Verdict *model.Verdict
	// Turn is set for a release, an undo and a restart, and Edit for config.
	Turn *Turn
	Edit *ConfigEdit
}

// Concerns reports whether the change is to a workload, or to config that it reads.
func (e Entry) Concerns(v *model.Verdict) bool {
	return e.Verdict == v || e.Edit != nil && slices.Contains(e.Edit.Readers, v)
}

// A Turn is one time that a pod template was rolled out. A revision that is brought back has several.
type Turn struct {
	// Number is zero if the controller has not given one yet, or it is no longer known.
	Number int64
	// Revision is nil until the controller has made one.
	Revision *model.Revision
	Template *corev1.PodTemplateSpec
	// Previous is the turn before, or the nearest one that is kept. First is the one that this repeats.
	Previous, First *Turn
	Fate            Fate
	// Fault says how it failed, if that is known.
	Fault string
	// changes is nil until they have been asked for.
	changes *[]model.Difference
}

// FollowsGap reports whether there were turns just before this one of which nothing is kept.
func (t *Turn) FollowsGap() bool {
	if t.Previous == nil {
		return t.Number > 1
	}
	return t.Previous.Number > 0 && t.Number > t.Previous.Number+1
}

// Changes compares the template with the one before, with credentials masked. It is slow, so it waits to be asked.
func (t *Turn) Changes() []model.Difference {
	if t.Previous == nil {
		return nil
	}
	if t.changes == nil {
		t.changes = new(podspec.Diff(t.Previous.Template, t.Template, podspec.Masked))
	}
	return *t.changes
}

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
	slices.Reverse(log.Entries) // so that of two turns in one second, the later comes first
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
