package argo

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
)

// HashLabel tells the pods of one revision of an Argo Rollout from those of another.
const HashLabel = "rollouts-pod-template-hash"

// A Rollout has the fields of Argo Rollouts' workload that rolltop reads.
type Rollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              Spec   `json:"spec"`
	Status            Status `json:"status"`
}

// DeepCopyObject implements runtime.Object.
func (r *Rollout) DeepCopyObject() runtime.Object { return model.CopyThroughJSON(r) }

// A Spec is what a Rollout asks for.
type Spec struct {
	Replicas                *int32                `json:"replicas,omitempty"`
	Selector                *metav1.LabelSelector `json:"selector,omitempty"`
	Template                UncheckedTemplate     `json:"template,omitzero"`
	MinReadySeconds         int32                 `json:"minReadySeconds,omitempty"`
	Paused                  bool                  `json:"paused,omitempty"`
	ProgressDeadlineSeconds *int32                `json:"progressDeadlineSeconds,omitempty"`
	RestartAt               metav1.Time           `json:"restartAt,omitzero"`
	WorkloadRef             struct {
		Kind string `json:"kind"`
		Name string `json:"name"`
	} `json:"workloadRef,omitzero"`
	RollbackWindow struct {
		Revisions int `json:"revisions"`
	} `json:"rollbackWindow,omitzero"`
	Strategy struct {
		Canary    *CanaryStrategy    `json:"canary,omitempty"`
		BlueGreen *BlueGreenStrategy `json:"blueGreen,omitempty"`
	} `json:"strategy"`
}

// An UncheckedTemplate is a pod template that the API server has not validated in full.
type UncheckedTemplate struct{ corev1.PodTemplateSpec }

// UnmarshalJSON keeps what it can read, so that one Rollout with a bad quantity does not hide all the others.
func (t *UncheckedTemplate) UnmarshalJSON(encoded []byte) error {
	_ = json.Unmarshal(encoded, &t.PodTemplateSpec)
	return nil
}

// A CanaryStrategy is the strategy with steps.
type CanaryStrategy struct {
	Steps          []Step              `json:"steps,omitempty"`
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	Analysis       *Analysis           `json:"analysis,omitempty"`
	TrafficRouting *struct {
		MaxTrafficWeight int32 `json:"maxTrafficWeight,omitempty"`
	} `json:"trafficRouting,omitempty"`
}

// A Step has one of its fields set.
type Step struct {
	SetWeight *int32 `json:"setWeight,omitempty"`
	Pause     *struct {
		Duration *intstr.IntOrString `json:"duration,omitempty"`
	} `json:"pause,omitempty"`
	Analysis       *Analysis `json:"analysis,omitempty"`
	Experiment     *struct{} `json:"experiment,omitempty"`
	SetCanaryScale *struct{} `json:"setCanaryScale,omitempty"`
	SetHeaderRoute *struct{} `json:"setHeaderRoute,omitempty"`
	SetMirrorRoute *struct{} `json:"setMirrorRoute,omitempty"`
	Plugin         *struct{} `json:"plugin,omitempty"`
}

// A BlueGreenStrategy is the strategy that switches a Service over.
type BlueGreenStrategy struct {
	AutoPromotionEnabled  *bool               `json:"autoPromotionEnabled,omitempty"`
	AutoPromotionSeconds  int32               `json:"autoPromotionSeconds,omitempty"`
	MaxUnavailable        *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	PrePromotionAnalysis  *Analysis           `json:"prePromotionAnalysis,omitempty"`
	PostPromotionAnalysis *Analysis           `json:"postPromotionAnalysis,omitempty"`
}

// An Analysis asks for an AnalysisRun.
type Analysis struct {
	Templates []struct {
		Name string `json:"templateName"`
	} `json:"templates,omitempty"`
	Args []model.Argument `json:"args,omitempty"`
}

// Analyses returns all that the strategy asks for.
func (s *Spec) Analyses() (analyses []*Analysis) {
	add := func(analysis *Analysis) {
		if analysis != nil {
			analyses = append(analyses, analysis)
		}
	}
	if canary := s.Strategy.Canary; canary != nil {
		add(canary.Analysis)
		for _, step := range canary.Steps {
			add(step.Analysis)
		}
	}
	if blueGreen := s.Strategy.BlueGreen; blueGreen != nil {
		add(blueGreen.PrePromotionAnalysis)
		add(blueGreen.PostPromotionAnalysis)
	}
	return analyses
}

// A Status is where a Rollout stands.
type Status struct {
	Phase string `json:"phase,omitempty"`
	// The generations are numbers in strings.
	ObservedGeneration         string `json:"observedGeneration,omitempty"`
	WorkloadObservedGeneration string `json:"workloadObservedGeneration,omitempty"`
	// CurrentPodHash and StableRS are both values of HashLabel.
	CurrentPodHash   string `json:"currentPodHash,omitempty"`
	StableRS         string `json:"stableRS,omitempty"`
	CurrentStepIndex int    `json:"currentStepIndex,omitempty"`
	CurrentStepHash  string `json:"currentStepHash,omitempty"`

	PauseConditions []Pause     `json:"pauseConditions,omitempty"`
	ControllerPause bool        `json:"controllerPause,omitempty"`
	Abort           bool        `json:"abort,omitempty"`
	AbortedAt       metav1.Time `json:"abortedAt,omitzero"`
	PromoteFull     bool        `json:"promoteFull,omitempty"`
	RestartedAt     metav1.Time `json:"restartedAt,omitzero"`

	Replicas          int32       `json:"replicas,omitempty"`
	UpdatedReplicas   int32       `json:"updatedReplicas,omitempty"`
	ReadyReplicas     int32       `json:"readyReplicas,omitempty"`
	AvailableReplicas int32       `json:"availableReplicas,omitempty"`
	Conditions        []Condition `json:"conditions,omitempty"`

	Canary struct {
		Weights *struct {
			Canary struct {
				Weight int32 `json:"weight"`
			} `json:"canary"`
			Verified *bool `json:"verified,omitempty"`
		} `json:"weights,omitempty"`
		StepAnalysis       RunStatus `json:"currentStepAnalysisRunStatus,omitzero"`
		BackgroundAnalysis RunStatus `json:"currentBackgroundAnalysisRunStatus,omitzero"`
	} `json:"canary,omitzero"`
	BlueGreen struct {
		ActiveSelector string    `json:"activeSelector,omitempty"`
		PreAnalysis    RunStatus `json:"prePromotionAnalysisRunStatus,omitzero"`
		PostAnalysis   RunStatus `json:"postPromotionAnalysisRunStatus,omitzero"`
	} `json:"blueGreen,omitzero"`
}

// Runs returns the places in which the status can name an AnalysisRun.
func (s *Status) Runs() []*RunStatus {
	return []*RunStatus{
		&s.Canary.StepAnalysis, &s.Canary.BackgroundAnalysis, &s.BlueGreen.PreAnalysis, &s.BlueGreen.PostAnalysis,
	}
}

// A Pause is one that the controller has set.
type Pause struct {
	Reason    string      `json:"reason"`
	StartTime metav1.Time `json:"startTime"`
}

// A Condition is one of a Rollout's conditions.
type Condition struct {
	Type               string                 `json:"type"`
	Status             corev1.ConditionStatus `json:"status"`
	Reason             string                 `json:"reason,omitempty"`
	Message            string                 `json:"message,omitempty"`
	LastUpdateTime     metav1.Time            `json:"lastUpdateTime"`
	LastTransitionTime metav1.Time            `json:"lastTransitionTime"`
}

// A RunStatus is what a Rollout itself says of an AnalysisRun.
type RunStatus struct {
	Name    string        `json:"name"`
	Status  AnalysisPhase `json:"status"`
	Message string        `json:"message,omitempty"`
}

// PodTemplate implements model.WithTemplate.
func (r *Rollout) PodTemplate() *corev1.PodTemplateSpec { return &r.Spec.Template.PodTemplateSpec }

// Messages implements model.WithMessages.
func (r *Rollout) Messages() (messages []*string) {
	for i := range r.Status.Conditions {
		messages = append(messages, &r.Status.Conditions[i].Message)
	}
	for _, run := range r.Status.Runs() {
		messages = append(messages, &run.Message)
	}
	return messages
}

// Arguments implements model.WithArguments.
func (r *Rollout) Arguments() (lists []*[]model.Argument) {
	for _, analysis := range r.Spec.Analyses() {
		lists = append(lists, &analysis.Args)
	}
	return lists
}
