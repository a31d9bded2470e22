package model

import (
	"errors"
	"time"
)

// An Action is a change that rolltop can make.
type Action string

// The actions. Recordings and the action log hold these names.
const (
	Undo      Action = "undo"
	Pause     Action = "pause"
	Resume    Action = "resume"
	Restart   Action = "restart"
	DeletePod Action = "delete pod"
	Finish    Action = "finish"
	LiftHold  Action = "lift hold"

	Promote      Action = "promote"
	PromoteFully Action = "promote fully"
	Abort        Action = "abort"
	Retry        Action = "retry"
)

// An Outcome is what came of an action.
type Outcome string

// The outcomes.
const (
	// Started is only in the action log, ahead of the write. A second line says what came of it.
	Started Outcome = "started"
	Applied Outcome = "applied"
	// Outdated means that the workload changed after the plan was shown, so nothing was written.
	Outdated Outcome = "outdated"
	// AlreadyDone means that someone else had just done the same, so nothing was written.
	AlreadyDone Outcome = "already done"
	Refused     Outcome = "refused"
	Uncertain   Outcome = "uncertain"
	// NotTried means that another plan of the same batch failed first, or that nothing was confirmed.
	NotTried Outcome = "not tried"
)

// Succeeded reports whether the workload is as the action meant it to be.
func (o Outcome) Succeeded() bool { return o == Applied || o == AlreadyDone }

// A Denial is a no from the API server or from Helm, in words for the user.
type Denial string

func (d Denial) Error() string { return string(d) }

// ErrReadOnly says that rolltop itself has held a request back.
var ErrReadOnly = errors.New("rolltop is read-only")

// A Grade is the result of a check.
type Grade string

// The grades.
const (
	Passed  Grade = "passed"
	Caution Grade = "caution"
	Fails   Grade = "fails"
)

// A Check is something that the user should know before confirming.
type Check struct {
	Grade Grade  `json:"grade"`
	Text  string `json:"text"`
	// Blocks says that the action would make things no better, so that it takes more than the usual confirmation.
	Blocks bool `json:"dooms,omitempty"`
	// Objection is zero unless the check speaks against the action.
	Objection Objection `json:"-"`
	// Promises says that the check tells the user of a further step, which the plan then takes.
	Promises bool `json:"-"`
}

// An ActionRecord is an action that was confirmed.
type ActionRecord struct {
	Time    time.Time `json:"time"`
	Action  Action    `json:"action"`
	Target  Ref       `json:"target"`
	Summary string    `json:"summary"`
	Outcome Outcome   `json:"outcome"`
	Detail  string    `json:"detail,omitempty"`
	// Reason is the user's own.
	Reason string `json:"reason,omitempty"`
	// Generation is the workload's once the action was written.
	Generation int64 `json:"generation,omitempty"`
	Versions
	// Members are the workloads of a release that went back as a whole.
	Members []Written `json:"members,omitempty"`
	// Left names the revision that an undo went away from.
	Left string `json:"left,omitempty"`
	// Checks are those that asked the cluster, as they stood at the confirmation.
	Checks []Check `json:"checks,omitempty"`
}

// Written is a workload, and its generation once an action was written.
type Written struct {
	Ref
	Generation int64 `json:"generation"`
	Versions
}

// Versions tell a write that changes no generation of the workload: one to its status, its metadata or its template's
// holder.
type Versions struct {
	Version       string `json:"version,omitempty"`
	HolderVersion string `json:"holderVersion,omitempty"`
}

// Written returns every workload that the action was for.
func (a ActionRecord) Written() []Written {
	if len(a.Members) > 0 {
		return a.Members
	}
	return []Written{a.Own()}
}

// Own is the write to the one workload that holds the record.
func (a ActionRecord) Own() Written { return Written{a.Target, a.Generation, a.Versions} }

// String gives the action and what came of it.
func (a ActionRecord) String() string {
	s := a.Summary + ": " + string(a.Outcome)
	if a.Detail != "" {
		s += " (" + a.Detail + ")"
	}
	return s
}

// FieldManager is the name under which rolltop writes. Flux removes what a manager called kubectl-… has set.
const FieldManager = "rolltop"

// Reverted reports whether someone has put back the revision that the user's undo left.
func (r *Rollout) Reverted() bool {
	if len(r.Actions) == 0 || r.New == nil {
		return false
	}
	last := r.Actions[len(r.Actions)-1]
	return last.Outcome == Applied && last.Left == r.New.Name && r.Object.GetGeneration() > last.Generation &&
		(r.Holder == nil || r.Shows(last.Own()) && r.Observed)
}
