package kinds

import (
	"math"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

const (
	revisionAnnotation = "deployment.kubernetes.io/revision"
	historyAnnotation  = "deployment.kubernetes.io/revision-history"
)

var deployment = Definition{
	Kind: model.Deployment, Version: appsv1.SchemeGroupVersion, Resource: "deployments",
	Object: &appsv1.Deployment{}, List: &appsv1.DeploymentList{},
	Alias: "deploy", Revisions: model.ReplicaSet, StrategyField: "strategy",
	Traits: model.Traits{
		Surges: true, Pausable: true, RevisionsOwnPods: true, CopiesAnnotations: true, RecordsCompletion: true,
	},
	Build: Builder(buildDeployment),
}

func buildDeployment(d *appsv1.Deployment, index Index) *model.Rollout {
	r := NewRollout(model.Deployment, d, &d.Spec.Template, d.Status.ObservedGeneration)
	r.Selector, r.Wanted, r.Paused, r.MinReady = SelectorOf(d.Spec.Selector), Replicas(d.Spec.Replicas), d.Spec.Paused, Seconds(d.Spec.MinReadySeconds)
	r.Reported = model.Counts{
		Pods: d.Status.Replicas, Updated: d.Status.UpdatedReplicas,
		Ready: d.Status.ReadyReplicas, Available: d.Status.AvailableReplicas,
	}
	r.Strategy = deploymentStrategy(d.Spec.Strategy, r.Wanted)
	if d.Status.CollisionCount != nil {
		r.Collisions = *d.Status.CollisionCount
	}

	for _, object := range index.Revisions(d.UID) {
		set, ok := object.(*appsv1.ReplicaSet)
		if !ok {
			continue
		}
		revision := ReplicaSetRevision(set, index)
		// As in the controller, the oldest match is the new one.
		if index.Template(set.UID).Matches(r.Template) && (r.New == nil || revision.Created().Before(r.New.Created())) {
			r.New, revision = revision, r.New
		}
		if revision != nil {
			r.Old = append(r.Old, revision)
		}
	}
	SortNewestFirst(r.Old)
	if r.New != nil {
		r.Refusal = ReplicaSetRefusal(r.New.Object)
	}
	readProgress(r, d)
	return r
}

func deploymentStrategy(spec appsv1.DeploymentStrategy, wanted int32) model.Strategy {
	s := model.Strategy{Type: model.StrategyType(spec.Type)}
	if rolling := spec.RollingUpdate; rolling != nil {
		s.MaxSurge, s.MaxUnavailable = Scaled(rolling.MaxSurge, wanted, RoundUp), Scaled(rolling.MaxUnavailable, wanted, RoundDown)
		if s.MaxSurge == 0 && s.MaxUnavailable == 0 {
			s.MaxUnavailable = 1
		}
		s.MaxUnavailable = min(s.MaxUnavailable, wanted)
	}
	return s
}

func readProgress(r *model.Rollout, d *appsv1.Deployment) {
	if limit := d.Spec.ProgressDeadlineSeconds; limit != nil && *limit != math.MaxInt32 {
		r.ProgressBudget = Seconds(*limit)
	}
	for _, c := range d.Status.Conditions {
		if c.Type == appsv1.DeploymentAvailable && c.Status == corev1.ConditionFalse {
			r.ShortSince = c.LastTransitionTime.Time
		}
		if c.Type != appsv1.DeploymentProgressing {
			continue
		}
		// A condition outlives the revision that it was about, which its message names.
		current := r.New == nil || !strings.HasPrefix(c.Message, "ReplicaSet") || strings.Contains(c.Message, strconv.Quote(r.New.Name))
		switch {
		// A controller that cannot create the ReplicaSet says so, but never marks the generation as observed.
		case c.Reason == "ReplicaSetCreateError" && r.New == nil:
			r.Refusal = model.Refusal{Message: c.Message, Since: c.LastTransitionTime.Time}
		case !current || !r.Observed:
		case c.Reason == "NewReplicaSetAvailable" && r.New != nil:
			r.Completed = c.LastUpdateTime.Time
		case r.Paused:
		case c.Reason == "ProgressDeadlineExceeded":
			r.Deadline, r.Overdue = c.LastUpdateTime.Time, true
		case c.Reason != "NewReplicaSetAvailable" && r.ProgressBudget > 0:
			r.Deadline = c.LastUpdateTime.Add(r.ProgressBudget)
		}
	}
}
