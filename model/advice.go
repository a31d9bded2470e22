package model

// Advice is where an undo would go, and what to expect there.
type Advice struct {
	// Target is nil if there is nowhere to go back to.
	Target   *Revision
	Verified bool
	Reason   string
	// Done says that the workload has been undone already, and by whom. A second undo would go forward again.
	Done string
	// Futile says why going back will not help, if it will not.
	Futile string
	// External says that the reason is that the release is not to blame.
	External bool
	// Doomed says that the reason is that Target itself is known to fail.
	Doomed bool
	// Unmet says that the reason is something missing that Target needs.
	Unmet bool
	// Caveat is what to know before going back, whether or not that helps.
	Caveat string
	// Unrestored is the edited config that Caveat speaks of, if any.
	Unrestored Ref
	// TrafficLoss says, by the name of each old revision that a Service would not reach, why it would not.
	TrafficLoss map[string]string
	// Blocker is a broken pod that has to be deleted before anything moves.
	Blocker *Pod
	// Reversion is what a GitOps tool will do about a change that is made in the cluster.
	Reversion Reversion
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
}

// Threatens reports whether the user has to reckon with it.
func (r Reversion) Threatens() bool { return r.Likelihood == Will || r.Likelihood == May }
