package diagnose

import "github.com/rolltop/rolltop/model"

// A rule returns nil if it finds nothing.
type (
	rolloutRule func(*facts) *finding
	podRule     func(*facts, *model.Pod) *finding
)

// rolloutRules look at the workload as a whole. Causes are told in this order, and then those found in pods.
var rolloutRules = []rolloutRule{
	beingDeleted,
	trialEnded,
	trialControllerStops,
	podsDiscarded,
	templateChurn,
	templateFight,
	replicasFight,
	creationRefused,
	controllerSilent,
	oldPodLingers,
}

// podRules follow a pod's life. The first that finds something speaks for the pod, so a root hides its symptoms.
var podRules = []podRule{
	nodeDown,
	schedulingGated,
	unschedulable,
	schedulerSilent,
	imageFails,
	configMissing,
	containerCannotStart,
	hookFails,
	containerCrashes,
	mountFails,
	sandboxFails,
	imagePulling,
	startupProbeRunning,
	initRunning,
	readinessFails,
	readinessGateClosed,
	podStalled,
	minReadyRunning,
}

// untroubledPodRules are all that can apply to a pod which is ready and has never restarted.
var untroubledPodRules = []podRule{minReadyRunning}

// containerRules are those of the pod rules that can find one fault in each container.
var containerRules = []podRule{imageFails, configMissing, containerCannotStart, containerCrashes, readinessIsWrong}

// fallbackRules explain a rollout in which the others found nothing that blocks it.
var fallbackRules = []rolloutRule{
	newErrors,
	foreignController,
	rollingUpdateAbandoned,
	podsReplaced,
	allRestarted,
	deadlineExceeded,
	podsUnseen,
	trialHeld,
	partitioned,
	onDelete,
	templateEdited,
	nothingWanted,
}

// alwaysRules come after the faults of the pods themselves, whatever else was found.
var alwaysRules = []rolloutRule{
	jobFails,
	servicesLost,
	routeBroken,
	paused,
}
