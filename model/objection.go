package model

import "slices"

// An Objection is a reason against an action, such as going back to some revision.
type Objection struct {
	Kind    ObjectionKind
	Gravity Gravity
	// Evidence is one or more whole sentences.
	Evidence string
	// About is the object that is missing, lost or not restored, if there is one.
	About Ref
}

// A Gravity says whom an objection stops. Each stops all that a lesser one does.
type Gravity int

// The gravities.
const (
	// Caveat is worth knowing, and stops nobody.
	Caveat Gravity = iota + 1
	// Risk needs a person to weigh it, so it stops an unattended undo.
	Risk
	// Doubt means that going back may not help, so NEXT does not advise it.
	Doubt
	// Grave means that it is known to fail or to lose something. It takes --force, or the typed name.
	Grave
)

// String is the gravity as JSON has it.
func (g Gravity) String() string { return [...]string{"", "caveat", "risk", "doubt", "grave"}[g] }

// An ObjectionKind groups objections. JSON holds these names.
type ObjectionKind string

// The kinds of objection.
const (
	// TargetFails is evidence that the revision itself does not work.
	TargetFails ObjectionKind = "target-fails"
	// TargetUndone says that someone has gone back from the revision before.
	TargetUndone ObjectionKind = "target-undone"
	// TargetUnproven says that the revision never finished rolling out, or that its config was never tried.
	TargetUnproven ObjectionKind = "target-unproven"
	// TargetUnreached says that a Service would not reach the revision's pods.
	TargetUnreached ObjectionKind = "target-unreached"
	// NeedMissing says that the revision's pods need an object that is gone.
	NeedMissing ObjectionKind = "need-missing"
	// NotTheCause says that what would go back is not what is at fault.
	NotTheCause ObjectionKind = "not-the-cause"
	// ConfigStays says that config has changed too, and would not go back.
	ConfigStays ObjectionKind = "config-stays"
	// MigrationStays says that a hook or an init container may have changed data that the old version reads.
	MigrationStays ObjectionKind = "migration-stays"
	// DataLost says that a claim, a volume, a namespace or a CRD would be deleted.
	DataLost ObjectionKind = "data-lost"
	// CapacityLost says that a workload would have fewer replicas than it has now.
	CapacityLost ObjectionKind = "capacity-lost"
	// EditLost says that a change which the deploy did not make would be reverted.
	EditLost ObjectionKind = "edit-lost"
	// OtherWriter says that a deploy tool is at work, or will put the release back.
	OtherWriter ObjectionKind = "other-writer"
	// WriteRefused says that the API server has refused a write in a dry run.
	WriteRefused ObjectionKind = "write-refused"
	// NotChecked says that a check could not be made, or has not answered.
	NotChecked ObjectionKind = "unchecked"
	// OtherObjection is any other.
	OtherObjection ObjectionKind = "other"
)

// Check is the objection as a line of a plan.
func (o Objection) Check() Check {
	if o.Gravity == Grave {
		return Check{Grade: Fails, Text: o.Evidence, Blocks: true, Objection: o}
	}
	return Check{Grade: Caution, Text: o.Evidence, Objection: o}
}

// Objections has the most telling first.
type Objections []Objection

// AtLeast returns the first that is as grave as that, or nil.
func (all Objections) AtLeast(gravity Gravity) *Objection {
	return all.first(func(o Objection) bool { return o.Gravity >= gravity })
}

// OfKind returns the first of any of some kinds, or nil.
func (all Objections) OfKind(kinds ...ObjectionKind) *Objection {
	return all.first(func(o Objection) bool { return slices.Contains(kinds, o.Kind) })
}

func (all Objections) first(meets func(Objection) bool) *Objection {
	if i := slices.IndexFunc(all, meets); i >= 0 {
		return &all[i]
	}
	return nil
}
