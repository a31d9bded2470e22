package model

import "strings"

// Advice is where an undo would go, and what to expect there.
type Advice struct {
	// Target is nil if there is nowhere to go back to. Verified says that its pods serve now.
	Target   *Revision
	Verified bool
	// Reason says why Target was chosen, or why there is none.
	Reason string
	// Objections are those to Target.
	Objections Objections
	// Done says that the workload has been undone already, and by whom. A second undo would go forward again.
	Done string
	// Release is set where the way back is that of the whole Helm release, whose latest deploy changed the workload.
	Release Owner
	// Blocker is a broken pod that has to be deleted before anything moves.
	Blocker *Pod
	// Reversion is what a GitOps tool will do about a change that is made in the cluster.
	Reversion Reversion
}

// Advised reports whether there is a revision to go back to, and no reason to doubt that it would help.
func (a Advice) Advised() bool {
	return a.Target != nil && a.Done == "" && a.Objections.AtLeast(Doubt) == nil
}

// Futility says why going back will not or may not help. It is empty if it should.
func (a Advice) Futility() string {
	if o := a.Objections.AtLeast(Doubt); o != nil {
		return o.Evidence
	}
	return ""
}

// Caveats are the lesser objections, to be known whether or not going back helps.
func (a Advice) Caveats() string {
	var sentences []string
	for _, o := range a.Objections {
		if o.Gravity < Doubt {
			sentences = append(sentences, o.Evidence)
		}
	}
	return strings.Join(sentences, " ")
}

// A Likelihood says whether something will happen. The zero value means that the question does not arise.
type Likelihood string

// The likelihoods, as a sentence has them.
const (
	Will    Likelihood = "will"
	WillNot Likelihood = "will not"
	May     Likelihood = "may"
)

// A Reversion says whether a workload's owner will put back what Git holds.
type Reversion struct {
	Likelihood Likelihood
	// Because is the setting that decides it, or why that is not known.
	Because string
	// Stop are the commands that keep the owner from doing so, in order.
	Stop []string
	// Hold is how rolltop can do that, in order. It is empty if it cannot.
	Hold []Switch
	// RunningHook names a hook that would be ended along with the owner's sync.
	RunningHook string
}

// WillRevert is for an owner whose settings show that it will.
func WillRevert(because string) Reversion { return Reversion{Likelihood: Will, Because: because} }

// MayRevert is for an owner whose settings are not known.
func MayRevert(stop []string) Reversion {
	return Reversion{Likelihood: May, Because: "its settings could not be read", Stop: stop}
}

// WillNotRevert is for an owner whose settings show that it will not.
func WillNotRevert(because string) Reversion { return Reversion{Likelihood: WillNot, Because: because} }

// Threatens reports whether the user has to reckon with it.
func (r Reversion) Threatens() bool { return r.Likelihood == Will || r.Likelihood == May }
