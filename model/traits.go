package model

// Traits name the ways in which kinds of workload differ. Code that is shared between kinds asks these,
// and not the kind.
type Traits struct {
	// StableNames says that a pod's replacement has its name, and so has to wait until it is gone.
	StableNames bool
	// OnePerNode says that the nodes decide how many pods there are, and that each pod is tied to one.
	OnePerNode bool
	// Surges says that it can start a new pod before an old one has gone.
	Surges bool
	// Pausable says that spec.paused stops a rollout.
	Pausable bool
	// OwnController says that its revisions are made by a controller that is not part of Kubernetes, so that neither
	// the controller-manager nor kubectl rollout knows it.
	OwnController bool
	// Promotable says that a person can promote, abort and retry its canaries.
	Promotable bool
	// PromotesByCopy says that its controller tries a release in the Holder, and then copies it to the Primary.
	PromotesByCopy bool
	// EditedInPlace says that it has no rollouts: a new template applies only to the pods that are made later.
	EditedInPlace bool
	// ServesAsRevision says that another controller may be running it as one of its own revisions.
	ServesAsRevision bool
	// RevisionsOwnPods says that its pods belong to its revisions, each of which has a replica count and a hash label.
	RevisionsOwnPods bool
	// CopiesAnnotations says that its controller copies its annotations to the newest revision.
	CopiesAnnotations bool
	// RecordsCompletion says that its status tells when a rollout finished.
	RecordsCompletion bool
	// DeletesFailedPods says that a pod which is evicted or rejected leaves nothing behind but events.
	DeletesFailedPods bool
	// RefusalsOnlyInEvents says that its status does not tell why a pod cannot be created.
	RefusalsOnlyInEvents bool
}
