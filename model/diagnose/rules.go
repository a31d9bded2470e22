package diagnose

var table = &Table{
	Reads: []func(*facts){awaitCanary, keepLogsOfCanary},
	Workload: []Rule{
		beingDeleted,
		analysisFailed, // an abort comes before any fault of the canary's pods, which are on their way out
		argoAborted,
		givenUp,
		specInvalid,
		argoUnobserved,
		podsDiscarded,
		podsRecreated,
		templateChurn,
		templateFight,
		replicasFight,
		creationRefused,
		specUnobserved,
		statusMismatch,
		heldByDeadNodes,
		oldPodLingers,
		idle, // these three speak only if none above has found an obstacle
		argoIdle,
		flaggerIdle,
	},
	Pod: []PodRule{
		{Find: nodeDown, For: troubled | job},
		{Find: schedulingGated, For: troubled | job},
		{Find: claimUnusable, For: troubled | job},
		{Find: unschedulable, For: troubled | job},
		{Find: awaitsVolume, For: troubled},
		{Find: schedulerSilent, For: troubled},
		{Find: imageFails, For: troubled | job | further},
		{Find: configMissing, For: troubled | job | further},
		{Find: containerCannotStart, For: troubled | job | further},
		{Find: hookFails, For: troubled},
		{Find: containerCrashes, For: troubled | further},
		{Find: mountFails, For: troubled | job},
		{Find: sandboxFails, For: troubled | job},
		{Find: imagePulling, For: troubled},
		{Find: startupProbeRunning, For: troubled},
		{Find: initRunning, For: troubled},
		{Find: readinessFails, For: troubled},
		{Find: readinessHasFailed, For: further},
		{Find: readinessGateClosed, For: troubled},
		{Find: podStalled, For: troubled},
		{Find: minReadyRunning, For: troubled | untroubled},
	},
	Excuses: []func(*facts) Excuse{configComesLate, nodeDiedUnderPod, stillAtWork},
	OldPods: []Rule{blockingOldPod},
	Fallback: []Rule{
		newErrors,
		foreignController,
		rollingUpdateAbandoned,
		podsReplaced,
		allRestarted,
		deadlineExceeded,
		podsUnseen,
		suspended,
		awaitsPerson,
		checksFailing,
		partitioned,
		onDelete,
		templateEdited,
		nothingWanted,
	},
	Last: []Rule{
		jobFails,
		servicesLost,
		routeBroken,
		paused,
	},
	RootCauses: []func(*facts, *finding) *finding{dependencyToBlame},

	JobObstacles:   []Rule{creationRefused},
	LastJobFailure: lastFailedTry,
}

const (
	troubled   = TroubledPods
	untroubled = UntroubledPods
	job        = JobPods
	further    = FurtherContainers
)
