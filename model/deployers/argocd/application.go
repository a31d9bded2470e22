package argocd

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// ApplicationKind is that of the object in which Argo CD keeps an app's settings and state.
const ApplicationKind model.Kind = "Application.argoproj.io"

// Kinds are those of Argo CD that rolltop reads.
var Kinds = []kinds.Definition{{
	Kind: ApplicationKind, Resource: "applications", Optional: true,
	Version: schema.GroupVersion{Group: "argoproj.io", Version: "v1alpha1"},
	Object:  &Application{}, List: &model.CustomList[Application]{},
}}

// An Application has the fields that rolltop reads. A chart's values, which can hold credentials, are not among them.
type Application struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Project     string `json:"project,omitempty"`
		Destination struct {
			Server string `json:"server,omitempty"`
			Name   string `json:"name,omitempty"`
		} `json:"destination"`
		SyncPolicy struct {
			Automated *struct {
				Enabled  *bool `json:"enabled,omitempty"`
				SelfHeal bool  `json:"selfHeal,omitempty"`
				Prune    bool  `json:"prune,omitempty"`
			} `json:"automated,omitempty"`
		} `json:"syncPolicy"`
	} `json:"spec"`
	Status struct {
		// Sync is what Argo CD has last compared the cluster with, which it may never have deployed.
		Sync struct {
			Status syncStatus `json:"status,omitempty"`
			revisions
		} `json:"sync"`
		Resources      []resource  `json:"resources,omitempty"`
		Conditions     []condition `json:"conditions,omitempty"`
		OperationState *operation  `json:"operationState,omitempty"`
		// History has the syncs that succeeded, the oldest first.
		History []struct {
			revisions
			DeployStartedAt metav1.Time `json:"deployStartedAt"`
			DeployedAt      metav1.Time `json:"deployedAt"`
		} `json:"history,omitempty"`
	} `json:"status"`
}

type syncStatus string

const (
	synced    syncStatus = "Synced"
	outOfSync syncStatus = "OutOfSync"
	unknown   syncStatus = "Unknown"
)

// revisions has Revisions in place of Revision where an app has several sources.
type revisions struct {
	Revision  string   `json:"revision,omitempty"`
	Revisions []string `json:"revisions,omitempty"`
}

func (r revisions) all() []string {
	if r.Revision == "" {
		return r.Revisions
	}
	return append([]string{r.Revision}, r.Revisions...)
}

func (r revisions) commits() []model.Commit { return model.CommitsIn(r.all()...) }

type resource struct {
	Kind            string     `json:"kind"`
	Namespace       string     `json:"namespace,omitempty"`
	Name            string     `json:"name"`
	Status          syncStatus `json:"status,omitempty"`
	RequiresPruning bool       `json:"requiresPruning,omitempty"`
}

type condition struct {
	Type               string      `json:"type"`
	Message            string      `json:"message,omitempty"`
	LastTransitionTime metav1.Time `json:"lastTransitionTime"`
}

// A Phase is that of a sync, or of one of its hooks.
type Phase string

// The phases that matter. A sync stays Running between its tries.
const (
	Running     Phase = "Running"
	Terminating Phase = "Terminating"
	failed      Phase = "Failed"
	errored     Phase = "Error"
)

// An operation is a sync, with all its tries.
type operation struct {
	Phase      Phase       `json:"phase"`
	Message    string      `json:"message,omitempty"`
	RetryCount int         `json:"retryCount,omitempty"`
	StartedAt  metav1.Time `json:"startedAt"`
	FinishedAt metav1.Time `json:"finishedAt"`
	Operation  struct {
		Sync struct {
			DryRun bool `json:"dryRun,omitempty"`
			// Resources has an item for each object, in a sync of only some.
			Resources []struct{} `json:"resources,omitempty"`
			revisions
		} `json:"sync"`
	} `json:"operation"`
	SyncResult struct {
		revisions
		Resources []result `json:"resources,omitempty"`
	} `json:"syncResult"`
}

// A result is what a sync did with one object.
type result struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Message   string `json:"message,omitempty"`
	HookType  string `json:"hookType,omitempty"`
	HookPhase Phase  `json:"hookPhase,omitempty"`
}

func (o *operation) isRunning() bool {
	return o != nil && (o.Phase == Running || o.Phase == Terminating)
}

func (o *operation) hasFailed() bool { return o != nil && (o.Phase == failed || o.Phase == errored) }

// revisions goes by the result where there is one, since a person may ask for a branch.
func (o *operation) revisions() revisions {
	if len(o.SyncResult.all()) > 0 {
		return o.SyncResult.revisions
	}
	return o.Operation.Sync.revisions
}

// DeepCopyObject implements runtime.Object.
func (a *Application) DeepCopyObject() runtime.Object { return model.CopyThroughJSON(a) }

// Messages implements model.WithMessages.
func (a *Application) Messages() (messages []*string) {
	for i := range a.Status.Conditions {
		messages = append(messages, &a.Status.Conditions[i].Message)
	}
	if sync := a.Status.OperationState; sync != nil {
		messages = append(messages, &sync.Message)
		for i := range sync.SyncResult.Resources {
			messages = append(messages, &sync.SyncResult.Resources[i].Message)
		}
	}
	return messages
}

func (a *Application) ref() model.Ref {
	return model.Ref{Kind: ApplicationKind, Namespace: a.Namespace, Name: a.Name}
}

// lastSync is nil if there has been none, or if it was a dry run.
func (a *Application) lastSync() *operation {
	if sync := a.Status.OperationState; sync != nil && !sync.Operation.Sync.DryRun {
		return sync
	}
	return nil
}

// hasTriedNewest reports whether the last sync was of what Git holds now. Argo CD does not try that again by itself,
// unless it succeeded and self-heal is on.
func (a *Application) hasTriedNewest() bool {
	sync := a.lastSync()
	return sync != nil && slices.Equal(sync.revisions().all(), a.Status.Sync.all())
}

// hasSyncedNewest is false where only some of the objects were synced. The history has no such sync.
func (a *Application) hasSyncedNewest() bool {
	history := a.Status.History
	return a.hasTriedNewest() && (len(a.lastSync().Operation.Sync.Resources) == 0 ||
		len(history) > 0 && slices.Equal(history[len(history)-1].all(), a.Status.Sync.all()))
}

// hasWorkToDo is false where all that differs from Git is objects which Argo CD may not delete.
func (a *Application) hasWorkToDo() bool {
	prunes := a.syncsItself() && a.Spec.SyncPolicy.Automated.Prune
	return a.Status.Sync.Status == outOfSync && slices.ContainsFunc(a.Status.Resources, func(r resource) bool {
		return r.Status == outOfSync && (prunes || !r.RequiresPruning)
	})
}

// syncsItself reports whether Argo CD deploys a new commit unasked.
func (a *Application) syncsItself() bool {
	automated := a.Spec.SyncPolicy.Automated
	return automated != nil && (automated.Enabled == nil || *automated.Enabled) && !a.isSkipped()
}

func (a *Application) isSkipped() bool {
	return a.Annotations["argocd.argoproj.io/skip-reconcile"] == "true"
}

// deploys tells a workload's own app from one of the same name that is for another cluster, or for other workloads.
func (a *Application) deploys(workload model.Ref) bool {
	to := a.Spec.Destination
	isForThisCluster := to.Server == "https://kubernetes.default.svc" || to.Name == "in-cluster" || to.Server+to.Name == ""
	listsIt := slices.ContainsFunc(a.Status.Resources, func(r resource) bool {
		return r.Kind == workload.Kind.Name() && r.Namespace == workload.Namespace && r.Name == workload.Name
	})
	return isForThisCluster && (listsIt || workload.Name == "" || len(a.Status.Resources) == 0 || a.lastSync().isRunning())
}
