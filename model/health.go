package model

// A Health says how sure a verdict is. Scripts rely on these names.
type Health string

// The degrees of health.
const (
	// Failing goes with the states stuck and degraded.
	Failing Health = "failing"
	// Suspect means that something is off, and that this is not proof.
	Suspect Health = "suspect"
	// Unchecked means that there was nothing to go on, or no right to look.
	Unchecked Health = "unchecked"
	// Verified means that its requests or logs were seen, and show no harm.
	Verified Health = "verified"
)

// Healths is every degree, the worst first.
var Healths = []Health{Failing, Suspect, Unchecked, Verified}

// An Aspect is something about a rollout or a release that can be checked. Scripts rely on these names.
type Aspect string

// The aspects.
const (
	PodsAspect       Aspect = "pods"
	LogsAspect       Aspect = "logs"
	RequestsAspect   Aspect = "requests"
	ConfigAspect     Aspect = "config"
	MemoryAspect     Aspect = "memory"
	ServicesAspect   Aspect = "services"
	RoutesAspect     Aspect = "routes"
	JobsAspect       Aspect = "jobs"
	AutoscalerAspect Aspect = "autoscaler"
	HelmAspect       Aspect = "helm"
	SyncAspect       Aspect = "sync"
)

// A Ground is one thing that a verdict rests on, or would have if it could have been checked.
type Ground struct {
	Aspect Aspect
	Health Health
	// Detail says what was seen, or why nothing was. It follows the aspect's name, and is empty if that says all.
	Detail string
	// Unread is Forbidden or Failed if there was something to read and it could not be, and otherwise empty.
	Unread Status
}
