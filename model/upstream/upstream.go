// Package upstream has the timings and limits of Kubernetes itself, so that each stands once.
package upstream

import (
	"time"

	"github.com/rolltop/rolltop/model"
)

// Events. The recorder in client-go (tools/record/events_cache.go) limits how many one component sends about one object.
const (
	// EventBurst is how many events of one type it sends before it begins to drop them.
	EventBurst = 25
	// EventRefill is how often it lets one more through after that.
	EventRefill = 5 * time.Minute
)

// MayBeThrottled reports whether some events of one object have used up their burst, so that later ones may be
// missing. Warnings and normal events have a burst each.
func MayBeThrottled(events []*model.Event) bool { return model.Occurrences(events) >= EventBurst }

// The controllers.
const (
	// ControllerManager is the name of their Lease, and their name in managedFields.
	ControllerManager = "kube-controller-manager"
	// LongestControllerBackOff is how long one can wait before it tries a refused pod again (client-go's
	// util/workqueue/default_rate_limiters.go).
	LongestControllerBackOff = 1000 * time.Second
	// ForcedDetach is when a disk that does not come off its node is taken off by force.
	ForcedDetach = 6 * time.Minute
)

// The scheduler and node autoscalers, with their default settings.
const (
	// VolumeBindTimeout is how long the scheduler waits for a pod's volume to be provisioned.
	VolumeBindTimeout = 10 * time.Minute
	// NodeProvisionTimeout is how long a node autoscaler waits for a node that it has asked for.
	NodeProvisionTimeout = 15 * time.Minute
)

// The kubelet, with its default settings.
const (
	// LongestCrashBackOff is the most that it waits before it restarts a container.
	LongestCrashBackOff = 5 * time.Minute
	// CrashBackOffReset is how long a container must run before its earlier crashes are forgotten.
	CrashBackOffReset = 10 * time.Minute
	// DiskMeasuringPeriod is the longest that it goes between two measurements of a pod's volumes.
	DiskMeasuringPeriod = 2 * time.Minute
)

// CrashLoopTime is how long some restarts take if each run lasts as long as run. The kubelet's back-off between them
// starts at 10s and doubles.
func CrashLoopTime(restarts int32, run time.Duration) (total time.Duration) {
	backOff := 10 * time.Second
	for range min(restarts, 10_000) {
		total, backOff = total+backOff+run, min(2*backOff, LongestCrashBackOff)
	}
	return total
}
