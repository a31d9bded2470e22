package diagnose

import "time"

// The causes of a release as a whole. model/release finds these.
var (
	HelmFailed = Declare(Cause{
		ID: "helm-failed", Stage: Releasing,
		Meaning: "Helm's newest revision has failed, even if every workload is untouched, as after a failed hook.",
		Fix:     "Helm's history has its reason. Mend that, and upgrade again.",
	})
	HelmPending = Declare(Cause{
		ID: "helm-pending", Stage: Releasing, Grace: 5 * time.Minute, // Helm's default timeout
		GraceFrom: "the last sign of life, such as a hook that runs",
		Meaning:   "Helm's newest revision is still pending, so Helm was probably killed.",
		Fix:       "Make sure that no Helm is still at work on it.",
	})
	SyncFailed = Declare(Cause{
		ID: "sync-failed", Stage: Releasing, Grace: 5 * time.Minute, // Argo CD gives up sooner, unless it is told otherwise
		GraceFrom: "the first try, and only while Argo CD has tries left",
		Meaning:   "Argo CD or Flux has failed to deploy what Git holds, even if every workload is untouched.",
		Fix:       "Mend that in Git.",
	})
	SyncRolledBack = Declare(Cause{
		ID: "sync-rolled-back", Stage: Releasing,
		Meaning: "Flux's upgrade has failed, and Flux has rolled it back. What runs is what ran before.",
		Fix:     "Mend that in Git.",
	})
	SyncSuspended = Declare(Cause{
		ID: "sync-suspended", Stage: Releasing, Effect: Holds,
		Meaning: "Argo CD or Flux has been suspended for this release, so nothing from Git is deployed.",
	})
	HelmUnseen = Declare(Cause{
		ID: "helm-unseen", Stage: Releasing, Effect: Obscures,
		Meaning: "You asked for a Helm release, and the request for its state has failed.",
	})
)

// The causes of a target that has no verdict at all. The command line finds these.
var (
	NotFound = Declare(Cause{
		ID: "not-found", Stage: Seeing, Effect: Obscures, Meaning: "There is no such workload or namespace.",
	})
	Forbidden = Declare(Cause{
		ID: "forbidden", Stage: Seeing, Effect: Obscures, Meaning: "You may not list the workload.",
	})
	Unreachable = Declare(Cause{
		ID: "unreachable", Stage: Seeing, Effect: Obscures, Meaning: "There is no kubeconfig, or no connection.",
	})
)
