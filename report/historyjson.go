package report

import (
	"io"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/timeline"
	"github.com/rolltop/rolltop/report/wording"
)

// These types are a promise to scripts: a field may be added, but never renamed or removed.

type jsonHistory struct {
	Version  int                  `json:"version"`
	Contexts []jsonHistoryContext `json:"contexts"`
	History  []jsonHistoryEntry   `json:"history"`
}

type jsonHistoryContext struct {
	Context safe         `json:"context"`
	Time    time.Time    `json:"time,omitzero"`
	Since   time.Time    `json:"since,omitzero"`
	Replay  bool         `json:"replay,omitempty"`
	Unseen  []model.Kind `json:"unseen,omitempty"` // the kinds whose changes are missing
	Error   safe         `json:"error,omitempty"`
}

type jsonHistoryEntry struct {
	Type      timeline.Kind `json:"type"` // `release` is a deploy, and `helm` one of Helm's revisions
	Context   safe          `json:"context"`
	Kind      model.Kind    `json:"kind"` // of what was changed; `Release` for Helm's
	Namespace safe          `json:"namespace"`
	Name      safe          `json:"name"`
	Time      time.Time     `json:"time,omitzero"` // or, if that is not known, the next two
	NotBefore time.Time     `json:"notBefore,omitzero"`
	NotAfter  time.Time     `json:"notAfter,omitzero"`
	Tool      safe          `json:"tool,omitempty"`
	User      safe          `json:"user,omitempty"`
	Reason    safe          `json:"reason,omitempty"`
	Summary   safe          `json:"summary"`
	State     model.State   `json:"state"`             // the workload's now
	Trouble   safe          `json:"trouble,omitempty"` // why this change is failing or failed
	Notes     []safe        `json:"notes,omitempty"`   // any doubts about it

	Revision     int64        `json:"revision,omitempty"`
	RevisionName safe         `json:"revisionName,omitempty"`
	Commit       safe         `json:"commit,omitempty"`
	Repeats      int64        `json:"repeats,omitempty"` // the number under which the same template was first rolled out
	Fate         history.Fate `json:"fate,omitempty"`
	Changes      []jsonChange `json:"changes,omitempty"` // with credentials masked. For `scale` the field is `replicas`, and `from` may be `?`

	Keys    []safe `json:"keys,omitempty"`    // of config: those that may have changed
	Readers []safe `json:"readers,omitempty"` // of config: the workloads that read it
}

// JSON writes the history for scripts.
func (h History) JSON(out io.Writer) error {
	document := jsonHistory{Version: 1, History: []jsonHistoryEntry{}}
	for _, cluster := range h.Clusters {
		document.Contexts = append(document.Contexts, h.jsonContext(cluster))
	}
	for _, row := range h.Rows() {
		document.History = append(document.History, jsonEntry(row))
	}
	return writeJSON(out, document)
}

func (h History) jsonContext(cluster ClusterHistory) jsonHistoryContext {
	s := cluster.Snapshot
	context := jsonHistoryContext{Context: safe(s.Context), Time: stamp(s.AsOf()), Replay: s.Playback != nil}
	if h.Window > 0 && !s.AsOf().IsZero() {
		context.Since = stamp(s.AsOf().Add(-h.Window))
	}
	context.Unseen = append(context.Unseen, s.Unseen...)
	for _, unseen := range cluster.Unseen {
		context.Unseen = append(context.Unseen, unseen.Kind)
	}
	if len(cluster.Failures) > 0 {
		context.Error = safe(cluster.Failures[0].Err.Error())
	}
	return context
}

func jsonEntry(row HistoryRow) jsonHistoryEntry {
	e := row.Entry
	entry := jsonHistoryEntry{
		Type: e.Kind, Context: safe(row.Snapshot.Context), Kind: e.Target.Kind, Namespace: safe(e.Target.Namespace),
		Name: safe(e.Target.Name), Tool: safe(wording.Tool(e)), Reason: safe(e.Reason()),
		Summary: safe(wording.Gist(e)), State: e.Verdict.State, Trouble: safe(wording.Trouble(e)),
		Notes: allSafe(wording.Remarks(e, row.Snapshot.AsOf().UTC())),
	}
	if e.Exact {
		entry.Time = stamp(e.Time)
	} else {
		entry.NotBefore, entry.NotAfter = stamp(e.Earliest), stamp(e.Time)
	}
	if entry.Reason != "" {
		entry.Reason = entry.Reason[1 : len(entry.Reason)-1] // without its quotes
	}
	if e.Note != nil && e.Note.By != "" {
		entry.User = safe(e.Note.Who())
	}
	if e.OfTemplate() {
		entry.addTemplate(e)
	}
	entry.Changes = changesJSON(e.Differences())
	if e.Kind == timeline.Helm {
		entry.Revision, entry.Fate, entry.Changes = int64(e.Helm.Number), e.Fate, changesJSON(e.Helm.Changes)
	}
	if e.Config != nil {
		entry.Keys = allSafe(e.Config.Keys)
		for _, reader := range e.Config.Readers {
			entry.Readers = append(entry.Readers, safe(reader.String()))
		}
	}
	return entry
}

func (entry *jsonHistoryEntry) addTemplate(e history.Entry) {
	entry.Revision, entry.Fate, entry.Commit = e.Number, e.Fate, safe(e.Commit)
	if e.Revision != nil {
		entry.RevisionName = safe(e.Revision.Name)
	}
	if e.Repeats != nil {
		entry.Repeats = e.Repeats.Number
	}
}
