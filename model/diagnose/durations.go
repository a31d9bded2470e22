package diagnose

import (
	"time"

	"github.com/rolltop/rolltop/model/upstream"
)

// The times that rules of several subjects share. Those of Kubernetes itself are in model/upstream.
const (
	// worthAsking is longer than a healthy controller takes, so that healthy rollouts read no Lease.
	worthAsking = 3 * time.Second
	// unremarkable is how long any step of a healthy pod's life can take without being worth a word.
	unremarkable = 10 * time.Second
	// controllerGrace is how long a controller may take to see a change.
	controllerGrace = 15 * time.Second
	// idleGrace is how long it may do nothing when nothing is in its way.
	idleGrace = 45 * time.Second
	// overdueGrace is for the kubelet to clean up once a pod's own grace period has run out.
	overdueGrace = 20 * time.Second
	// soonEnough is the longest grace period of a pod that is simply waited out.
	soonEnough = 10 * time.Minute
)

const controllerManager = upstream.ControllerManager
