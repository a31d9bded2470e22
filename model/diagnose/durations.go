package diagnose

import "time"

// The times that rules of several subjects share. Those of Kubernetes itself are in model/upstream.
const (
	// WorthAsking is longer than a healthy controller takes, so that healthy rollouts read no Lease.
	WorthAsking = 3 * time.Second
	// Unremarkable is how long any step of a healthy pod's life can take without being worth a word.
	Unremarkable = 10 * time.Second
	// ControllerGrace is how long a controller may take to see a change.
	ControllerGrace = 15 * time.Second
	// IdleGrace is how long it may do nothing when nothing is in its way.
	IdleGrace = 45 * time.Second
	// OverdueGrace is for the kubelet to clean up once a pod's own grace period has run out.
	OverdueGrace = 20 * time.Second
	// SoonEnough is the longest grace period of a pod that is simply waited out.
	SoonEnough = 10 * time.Minute
)
