package report

import (
	"cmp"
	"encoding/json"
	"io"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
)

// These types are a promise to scripts: a field may be added, but never renamed or removed.

type jsonReport struct {
	Version       int           `json:"version"` // 1
	Context       safe          `json:"context,omitempty"`
	Time          time.Time     `json:"time,omitzero"`
	Replay        bool          `json:"replay,omitempty"`        // it comes from a recording
	Stale         bool          `json:"stale,omitempty"`         // the connection was lost
	Unseen        []model.Kind  `json:"unseen,omitempty"`        // the kinds that you may not list
	UnreadSecrets []safe        `json:"unreadSecrets,omitempty"` // Secrets [whose values are not masked](../recordings.md#what-is-in-them)
	Error         safe          `json:"error,omitempty"`         // why the cluster could not be seen
	Rollouts      []jsonRollout `json:"rollouts"`
	Releases      []jsonRelease `json:"releases"`
}

type jsonRollout struct {
	Kind        model.Kind  `json:"kind"`
	Namespace   safe        `json:"namespace"`
	Name        safe        `json:"name"`
	State       model.State `json:"state"`
	Causes      []jsonCause `json:"causes"`
	PartOf      safe        `json:"partOf,omitempty"` // the canary whose verdict this is, if you name its ReplicaSet or one of its workloads
	*jsonDetail             // The rest is left out for a target that cannot be seen.
}

type jsonDetail struct {
	Health        model.Health      `json:"health"` // [how sure it is](../diagnosis.md#health)
	Checks        []jsonGround      `json:"checks"`
	Since         time.Time         `json:"since"`                 // when the state began
	Provisional   bool              `json:"provisional,omitempty"` // something that could change it was still being read
	Impact        safe              `json:"impact"`                // availability in words
	Wanted        int32             `json:"wanted"`
	Available     int32             `json:"available"`
	Paused        bool              `json:"paused"`
	Deadline      time.Time         `json:"deadline,omitzero"`     // the progress deadline, if one is running
	SecondsLeft   int               `json:"secondsLeft,omitempty"` // an estimate from the pace so far
	Changes       []jsonChange      `json:"changes"`               // of the last change of the pod template, the likeliest culprit first
	ChangedBy     safe              `json:"changedBy,omitempty"`
	LaterChanges  []jsonLaterChange `json:"laterChanges,omitempty"`  // a change of scale since, or a restart of a revision that had failed
	ChangesAround []jsonLaterChange `json:"changesAround,omitempty"` // [outside the pod template](../diagnosis.md#what-changed-around-the-pod)
	VictimOf      safe              `json:"victimOf,omitempty"`      // the node or workload [behind its failure](../diagnosis.md#one-cause-behind-many), as `kind/name`
	Hold          safe              `json:"hold,omitempty"`          // the row [HOLD](../incident.md#3-read-it)
	Notes         []safe            `json:"notes,omitempty"`
	Next          safe              `json:"next,omitempty"` // the row NEXT
	NextCommand   safe              `json:"nextCommand,omitempty"`
	Undo          jsonUndo          `json:"undo"`
	Revisions     []jsonRevision    `json:"revisions"`
	Comparison    *jsonComparison   `json:"comparison,omitempty"`
	Canary        *jsonCanary       `json:"canary,omitempty"`
}

type jsonGround struct {
	Aspect model.Aspect `json:"what"`
	Health model.Health `json:"health"`
	Detail safe         `json:"detail,omitempty"` // what was seen, or why nothing was
}

func groundsJSON(grounds []model.Ground) []jsonGround {
	all := []jsonGround{}
	for _, ground := range grounds {
		all = append(all, jsonGround{ground.Aspect, ground.Health, safe(ground.Detail)})
	}
	return all
}

type jsonCause struct {
	ID       model.CauseID `json:"id"`
	Summary  safe          `json:"summary"`
	Log      safe          `json:"log,omitempty"` // the line that most likely explains it
	Pods     []safe        `json:"pods,omitempty"`
	Evidence []safe        `json:"evidence,omitempty"` // the cluster's own messages
	Commands []safe        `json:"commands,omitempty"`
}

type jsonChange struct {
	Container safe `json:"container,omitempty"`
	Field     safe `json:"field"`
	From      safe `json:"from,omitempty"`
	To        safe `json:"to,omitempty"`
}

func changesJSON(changes []model.Difference) (entries []jsonChange) {
	for _, c := range changes {
		entries = append(entries, jsonChange{safe(c.Container), safe(c.Field), safe(c.From), safe(c.To)})
	}
	return entries
}

type jsonLaterChange struct {
	Time      time.Time    `json:"time"`
	Changes   []jsonChange `json:"changes"`
	ChangedBy safe         `json:"changedBy,omitempty"`
}

func summariesJSON(summaries []model.ChangeSummary) (entries []jsonLaterChange) {
	for _, c := range summaries {
		entries = append(entries, jsonLaterChange{Time: stamp(c.ChangedAt), Changes: changesJSON(c.Changes), ChangedBy: safe(c.ChangedBy)})
	}
	return entries
}

type jsonUndo struct {
	Revision int64 `json:"revision,omitempty"` // of the target
	Name     safe  `json:"name,omitempty"`
	Verified bool  `json:"verified"`         // its pods serve now
	Reason   safe  `json:"reason"`           // why it was chosen, or why there is none
	Futile   safe  `json:"futile,omitempty"` // why an undo will not help
	Caveat   safe  `json:"caveat,omitempty"`

	Objections []jsonObjection `json:"objections,omitempty"`
}

type jsonObjection struct {
	Kind     model.ObjectionKind `json:"kind"`
	Gravity  string              `json:"gravity"` // [`caveat`, `risk`, `doubt` or `grave`](../undo.md#checks)
	Evidence safe                `json:"evidence"`
}

func objectionsJSON(objections model.Objections) (all []jsonObjection) {
	for _, o := range objections {
		all = append(all, jsonObjection{o.Kind, o.Gravity.String(), safe(o.Evidence)})
	}
	return all
}

type jsonRevision struct {
	Revision int64  `json:"revision,omitempty"`
	Name     safe   `json:"name"`
	New      bool   `json:"new"`
	Images   safe   `json:"images,omitempty"`
	Wanted   *int32 `json:"wanted,omitempty"`   // pods, by the spec
	Reported *int32 `json:"reported,omitempty"` // by the controller
	Seen     *int32 `json:"seen,omitempty"`     // by rolltop
	Ready    *int32 `json:"ready,omitempty"`
}

// safe is cleaned as it is written, because jq -r puts it on a terminal.
type safe string

func (s safe) MarshalText() ([]byte, error) { return []byte(text.Clean(string(s))), nil }

func allSafe(values []string) (all []safe) {
	for _, value := range values {
		all = append(all, safe(value))
	}
	return all
}

// JSON writes the report for scripts.
func (r Report) JSON(out io.Writer) error { return writeJSON(out, r.document()) }

func (r Report) document() jsonReport {
	s := r.Snapshot
	document := jsonReport{
		Version: 1, Context: safe(s.Context), Time: stamp(s.AsOf()), Replay: s.Playback != nil,
		Stale: s.Link.State == store.Stale, Unseen: s.Unseen, Rollouts: []jsonRollout{}, Releases: r.jsonReleases(),
		UnreadSecrets: allSafe(s.UnreadSecrets()),
	}
	for _, v := range r.Verdicts {
		document.Rollouts = append(document.Rollouts, r.jsonEntries(v)...)
	}
	if r.Refusal != nil {
		document.Error = safe(r.Refusal.Error())
	}
	for _, f := range r.Failures {
		document.Error = cmp.Or(document.Error, safe(f.Err.Error()))
		if f.Target.Name != "" {
			document.Rollouts = append(document.Rollouts, jsonRollout{
				Kind: model.Kind(f.Target.Kind.Name()), Namespace: safe(f.Target.Namespace),
				Name: safe(f.Target.Name), State: model.Unknown, Causes: []jsonCause{{ID: f.ID, Summary: safe(f.Err.Error())}},
			})
		}
	}
	return document
}

func writeJSON[Document any](out io.Writer, document Document) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

func stamp(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

func (r Report) jsonRollout(v *model.Verdict) jsonRollout {
	next, command := wording.Next(v, r.Snapshot.AsOf(), r.Hints)
	detail := &jsonDetail{
		Health: v.Health, Checks: groundsJSON(v.Grounds),
		Since: stamp(v.Since), Impact: safe(v.Impact), Wanted: v.Wanted, Available: v.Available, Paused: v.Paused,
		Deadline: stamp(v.Deadline), SecondsLeft: int(v.Pace.Seconds()), Changes: []jsonChange{},
		ChangedBy: safe(v.ChangedBy), Hold: safe(v.Hold), Provisional: v.Provisional,
		Notes: append(allSafe(v.Disagreements), allSafe(v.Notes)...), Next: safe(next), NextCommand: safe(command),
		Undo: jsonUndo{
			Verified: v.Undo.Verified, Reason: safe(v.Undo.Reason), Futile: safe(v.Undo.Futility()),
			Caveat: safe(v.Undo.Caveats()), Objections: objectionsJSON(v.Undo.Objections),
		},
		Revisions: []jsonRevision{}, Comparison: comparisonJSON(v), Canary: canaryJSON(v.Canary),
	}
	if target := v.Undo.Target; target != nil {
		detail.Undo.Revision, detail.Undo.Name = target.Number, safe(target.Name)
	}
	detail.Changes = append(detail.Changes, changesJSON(v.Changes)...)
	detail.LaterChanges, detail.ChangesAround = summariesJSON(v.LaterChanges), summariesJSON(v.Around)
	if v.VictimOf != (model.Ref{}) {
		detail.VictimOf = safe(v.VictimOf.String())
	}
	for _, revision := range v.Revisions() {
		entry := jsonRevision{
			Revision: revision.Number, Name: safe(revision.Name), New: revision == v.New,
			Images: safe(wording.Images(revision)),
		}
		if scale := revision.Scale; scale != nil {
			entry.Wanted, entry.Reported = &scale.Wanted, &scale.Reported.Pods
		}
		if v.Visibility.Pods.Seen() {
			entry.Seen, entry.Ready = new(revision.Count((*model.Pod).Active)), new(revision.Count(model.Serving))
		}
		detail.Revisions = append(detail.Revisions, entry)
	}
	rollout := jsonRollout{
		Kind: model.Kind(v.Kind.Name()), Namespace: safe(v.Namespace), Name: safe(v.Name), State: v.State,
		Causes: []jsonCause{}, jsonDetail: detail,
	}
	for _, c := range v.Causes {
		cause := jsonCause{
			ID: c.ID, Summary: safe(c.Summary), Log: safe(c.Log), Pods: allSafe(c.Pods), Evidence: allSafe(c.Evidence),
		}
		for _, command := range c.Commands {
			cause.Commands = append(cause.Commands, safe(command.In(r.Context)))
		}
		rollout.Causes = append(rollout.Causes, cause)
	}
	return rollout
}
