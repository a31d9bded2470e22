package diagnose

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// A Finding is what a rule returns: a cause, its culprit, how long it has lasted, and the words for it.
type Finding struct {
	cause   *Cause
	Culprit Culprit
	// Effect is left out for a fault: it then waits until since+grace, and blocks after that.
	Effect Effect
	Since  time.Time
	grace  time.Duration
	// unproven is nil unless the fault rests on silence. overdue says that it has outlasted its grace, and only waits
	// for that reason.
	unproven *Grace
	overdue  bool
	// recalled says that its account is that of an earlier verdict.
	recalled bool
	// Quiet keeps a fault unmentioned during its grace, because every healthy rollout passes through it.
	Quiet bool
	// WhileAtWork is the grace to give if the container's log shows progress. It is nil where that is no help.
	WhileAtWork *Grace
	// WhileSilent is the one to give if that log shows neither progress nor a fault.
	WhileSilent *Grace
	// RefusedPort is the one on which a probe is refused. The log may say why.
	RefusedPort int
	// MeetsDeadNode says that a node which has stopped reporting is among those that turn the pod away.
	MeetsDeadNode bool
	// IsLastTry says of a Job's failed try that no other will follow, although the Job has not given up.
	IsLastTry bool
	// NeverEnds says of a Job's last try that it has succeeded, and that its pod goes on running all the same.
	NeverEnds bool
	// OfTheDeploy says that the fault lies in a step of the deploy, which has left this workload as it was.
	OfTheDeploy bool

	Container *model.Container
	Pods      []*model.Pod
	// FromSample says that Pods are of a sample, so that their number tells nothing.
	FromSample bool

	Blame
	Text

	// These two may be nil. They are for what costs a request, so they run once for a group of pods, and only if
	// someone is looking. Neither can change the state: Investigate reaches only the blame, and Explain only the text.
	Investigate func(*Blame)
	Explain     func(*Text)
}

// A Blame says whether the release is behind a fault, and which part of it. The advice rests on that.
type Blame struct {
	// External says that the fault is the cluster's, whatever was released.
	External bool
	// Topics are parts of the names of the template's fields that bear on the fault, in lower case.
	Topics     []string
	objections []model.Objection
	// Around are changes outside the pod template that bear on the fault.
	Around []model.ChangeSummary
}

// DoubtUndo says that going back will likely not mend the fault. why is a whole sentence.
func (b *Blame) DoubtUndo(why string) {
	b.objections = append(b.objections, model.Objection{Kind: model.NotTheCause, Gravity: model.Doubt, Evidence: why})
}

// QuestionUndo says that going back may mend the fault, but that a person has to decide. why is a whole sentence.
func (b *Blame) QuestionUndo(why string) {
	b.objections = append(b.objections, model.Objection{Kind: model.TargetUnproven, Gravity: model.Risk, Evidence: why})
}

// Properties are those of the finding's cause.
func (x *Finding) Properties() Properties { return x.cause.Properties }

// blamesWorkload says that the culprit is another workload, which this one depends on.
func (x *Finding) blamesWorkload() bool { return kinds.Of(x.Culprit.Kind).HasRollouts() }

// A Culprit is the thing that is at fault. Findings of one cause are told as one if they have the same culprit.
type Culprit struct {
	// Ref is an object, such as a node, a claim or a Secret. It is empty for a part of the pod itself.
	model.Ref
	// Part is a key of the object, the name of a container or a gate, or a pattern of reasons.
	Part string
	// Missing says that the object, or that key of it, does not exist.
	Missing bool
}

// In blames a container.
func (x *Finding) In(c *model.Container) *Finding {
	x.Container, x.Culprit = c, Culprit{Part: c.Name}
	return x
}

func (x *Finding) isLike(other *Finding) bool {
	return x.cause == other.cause && x.Culprit == other.Culprit
}

// weighed gives a fault its effect at this moment.
func (pass *Pass) weighed(x *Finding) *Finding {
	switch {
	case x.Effect != 0:
	case pass.Age(x.Since) < x.grace:
		x.Effect = Waits
	case x.unproven != nil && !pass.hasRunOut(x):
		x.Effect, x.overdue, x.Quiet = Waits, true, false
	default:
		x.Effect = Blocks
	}
	return x
}

// hasRunOut reports whether the time that an unproven fault may take is over. No deadline runs for a pod that came
// after the rollout had completed, so that gets as long as the deadline would give it.
func (pass *Pass) hasRunOut(x *Finding) bool {
	switch {
	case x.unproven.Length > 0:
		return pass.Age(x.Since) >= x.unproven.Length
	case !pass.Deadline.IsZero():
		return pass.Overdue || !pass.Now.Before(pass.Deadline)
	}
	return pass.ProgressBudget > 0 && pass.Age(x.Since) >= pass.ProgressBudget
}

func anyWith(findings []*Finding, effect Effect) bool {
	return slices.ContainsFunc(findings, func(x *Finding) bool { return x.Effect == effect })
}

// Retell goes on with the account of a finding in a neighbour's pods.
func (x *Finding) Retell(inner *Finding) {
	x.Add("%s.", inner.Summary)
	x.More, x.Evidence = append(x.More, inner.More...), append(x.Evidence, inner.Evidence...)
	x.Suggest(inner.Commands...)
	x.Investigate, x.Explain = inner.Investigate, inner.Explain
}
