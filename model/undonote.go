package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/text"
)

// UndosAnnotation holds a workload's UndoNotes as JSON, so that everyone's rolltop knows which revisions failed.
const UndosAnnotation = "rolltop/undos"

// Bounds on that annotation.
const (
	keptUndoNotes   = 10
	MaxPassedOver   = 5
	MaxReasonLength = 200
)

// An UndoNote is what a workload remembers of one undo. Revisions go by their names, which outlast their numbers.
type UndoNote struct {
	Time   time.Time `json:"time"`
	By     string    `json:"by,omitempty"`
	Reason string    `json:"reason,omitempty"`
	// Shipped is when From was deployed.
	Shipped time.Time `json:"shipped,omitzero"`
	From    string    `json:"from,omitempty"`
	To      string    `json:"to"`
	// ShippedBy is the field manager that deployed From, and Fault is how From was failing, where these were known.
	ShippedBy string `json:"shippedBy,omitempty"`
	Fault     string `json:"fault,omitempty"`
	// Becomes is the number that the controller gives To.
	Becomes int64 `json:"becomes"`
	// Unready says that From's pods did not turn ready. If they did, its fault was one that pods do not show.
	Unready bool `json:"unready,omitempty"`
	// ConfigStayed says that config had changed with From, and that the undo did not restore it.
	ConfigStayed bool `json:"configStayed,omitempty"`
	// Redo says that it took back an earlier undo, and so holds nothing against From.
	Redo bool `json:"redo,omitempty"`
	// Lifted is when the hold on Flux that came with it was lifted.
	Lifted time.Time `json:"lifted,omitzero"`
	// PassedOver are the revisions in between that had failed too.
	PassedOver []string `json:"passedOver,omitempty"`
}

// UndoNotesOf returns a workload's notes, oldest first. An annotation that cannot be read counts as none.
func UndoNotesOf(object metav1.Object) (notes []UndoNote) {
	stored := object.GetAnnotations()[UndosAnnotation]
	if stored == "" || json.Unmarshal([]byte(stored), &notes) != nil {
		return nil
	}
	return notes[max(0, len(notes)-keptUndoNotes):]
}

// WithUndoNote returns the annotation's value with one more note.
func WithUndoNote(object metav1.Object, note UndoNote) string {
	notes := append(UndoNotesOf(object), note)
	encoded, _ := json.Marshal(notes[max(0, len(notes)-keptUndoNotes):]) // plain values always encode
	return string(encoded)
}

// WithHoldLifted returns the annotation's value with that time in its last note. It is empty if there is no note.
func WithHoldLifted(object metav1.Object, now time.Time) string {
	notes := UndoNotesOf(object)
	if len(notes) == 0 {
		return ""
	}
	notes[len(notes)-1].Lifted = now
	encoded, _ := json.Marshal(notes) // plain values always encode
	return string(encoded)
}

// Who names the user, fit to be shown.
func (n *UndoNote) Who() string { return text.Excerpt(cmp.Or(n.By, "someone"), 60) }

// Why is the reason in quotes, fit to be shown, or empty.
func (n *UndoNote) Why() string {
	if n.Reason == "" {
		return ""
	}
	return `"` + text.Excerpt(mask.Text(n.Reason), MaxReasonLength) + `"`
}

// Account gives who, when and why, as in: by alice 5m ago ("500s at checkout").
func (n *UndoNote) Account(now time.Time) string {
	account := "by " + n.Who() + " " + text.Age(now.Sub(n.Time)) + " ago"
	if n.Reason != "" {
		account += " (" + n.Why() + ")"
	}
	return account
}

// StandingUndo returns the undo that gave the workload its present template, or nil if a deploy did.
func (r *Rollout) StandingUndo() *UndoNote {
	if len(r.Undos) == 0 || r.New == nil {
		return nil
	}
	last := &r.Undos[len(r.Undos)-1]
	if r.New.Name != last.To || r.New.Number > last.Becomes {
		return nil
	}
	return last
}

// Shipped is when the workload was last deployed. Unlike Began, it does not move with an undo.
func (r *Rollout) Shipped() time.Time {
	if undo := r.StandingUndo(); undo != nil && !undo.Shipped.IsZero() {
		return undo.Shipped
	}
	return r.Began()
}

// rejectionLife is how long an undo counts against a revision that has been deployed again since. One that then
// stayed for longer must have been mended by other means.
const rejectionLife = 24 * time.Hour

// Rejection returns the undo that went away from a revision or passed over it, unless a later one went back to it.
func (r *Rollout) Rejection(revision *Revision) *UndoNote {
	if revision == nil {
		return nil
	}
	for i := len(r.Undos) - 1; i >= 0; i-- {
		note := &r.Undos[i]
		rejected := note.From == revision.Name && !note.Redo || slices.Contains(note.PassedOver, revision.Name)
		redeployed := revision != r.New && revision.Number > note.Becomes
		switch {
		case note.To == revision.Name, rejected && redeployed && r.Began().Sub(note.Time) > rejectionLife:
			return nil
		case rejected:
			return note
		}
	}
	return nil
}

// WentBackFrom reports whether the present revision is an older one that has just taken the place of revision.
func (r *Rollout) WentBackFrom(revision *Revision) bool {
	return r.New != nil && r.New.Reused && len(r.Old) > 0 && revision == r.Old[0] && r.New.Predates(revision) &&
		r.Rejection(r.New) == nil
}
