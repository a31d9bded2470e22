package model

// Advice is where an undo would go, and what to expect there.
type Advice struct {
	// Target is nil if there is nowhere to go back to.
	Target   *Revision
	Verified bool
	Reason   string
	// Futile says why going back will not help, if it will not.
	Futile string
	// Unmet says that the reason is something missing that Target needs.
	Unmet bool
	// Caveat is what to know before going back, whether or not that helps.
	Caveat string
	// Blocker is a broken pod that has to be deleted before anything moves.
	Blocker *Pod
}
