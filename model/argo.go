package model

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// ArgoHashLabel tells the pods of one revision of an Argo Rollout from those of another.
const ArgoHashLabel = "rollouts-pod-template-hash"

// An ArgoRollout has the fields of Argo Rollouts' workload that rolltop reads.
type ArgoRollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              ArgoSpec   `json:"spec"`
	Status            ArgoStatus `json:"status"`
}

// DeepCopyObject implements runtime.Object.
func (r *ArgoRollout) DeepCopyObject() runtime.Object { return copyThroughJSON(r) }

// An ArgoSpec is what a Rollout asks for.
type ArgoSpec struct {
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
		Canary    *ArgoCanary    `json:"canary,omitempty"`
		BlueGreen *ArgoBlueGreen `json:"blueGreen,omitempty"`
	} `json:"strategy"`
}

// An UncheckedTemplate is a pod template that the API server has not validated in full.
type UncheckedTemplate struct{ corev1.PodTemplateSpec }

// UnmarshalJSON keeps what it can read, so that one Rollout with a bad quantity does not hide all the others.
func (t *UncheckedTemplate) UnmarshalJSON(encoded []byte) error {
	_ = json.Unmarshal(encoded, &t.PodTemplateSpec)
	return nil
}

// An ArgoCanary is the strategy with steps.
type ArgoCanary struct {
	Steps          []ArgoStep          `json:"steps,omitempty"`
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	Analysis       *ArgoAnalysis       `json:"analysis,omitempty"`
	TrafficRouting *struct {
		MaxTrafficWeight int32 `json:"maxTrafficWeight,omitempty"`
	} `json:"trafficRouting,omitempty"`
}

// An ArgoStep has one of its fields set.
type ArgoStep struct {
	SetWeight *int32 `json:"setWeight,omitempty"`
	Pause     *struct {
		Duration *intstr.IntOrString `json:"duration,omitempty"`
	} `json:"pause,omitempty"`
	Analysis       *ArgoAnalysis `json:"analysis,omitempty"`
	Experiment     *struct{}     `json:"experiment,omitempty"`
	SetCanaryScale *struct{}     `json:"setCanaryScale,omitempty"`
	SetHeaderRoute *struct{}     `json:"setHeaderRoute,omitempty"`
	SetMirrorRoute *struct{}     `json:"setMirrorRoute,omitempty"`
	Plugin         *struct{}     `json:"plugin,omitempty"`
}

// An ArgoBlueGreen is the strategy that switches a Service over.
type ArgoBlueGreen struct {
	ActiveService         string              `json:"activeService,omitempty"`
	AutoPromotionEnabled  *bool               `json:"autoPromotionEnabled,omitempty"`
	AutoPromotionSeconds  int32               `json:"autoPromotionSeconds,omitempty"`
	MaxUnavailable        *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	PrePromotionAnalysis  *ArgoAnalysis       `json:"prePromotionAnalysis,omitempty"`
	PostPromotionAnalysis *ArgoAnalysis       `json:"postPromotionAnalysis,omitempty"`
}

// An ArgoAnalysis asks for an AnalysisRun.
type ArgoAnalysis struct {
	Templates []struct {
		Name string `json:"templateName"`
	} `json:"templates,omitempty"`
	Args []AnalysisArgument `json:"args,omitempty"`
}

// An AnalysisArgument is an argument or a header. It is read only so that its value can be hidden where a message
// quotes it, and is dropped as it enters the store.
type AnalysisArgument struct {
	Name  string `json:"name,omitempty"`
	Key   string `json:"key,omitempty"`
	Value string `json:"value,omitempty"`
}

// Analyses returns all that the strategy asks for.
func (s *ArgoSpec) Analyses() (analyses []*ArgoAnalysis) {
	add := func(analysis *ArgoAnalysis) {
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

// An ArgoStatus is where a Rollout stands.
type ArgoStatus struct {
	Phase string `json:"phase,omitempty"`
	// The generations are numbers in strings.
	ObservedGeneration         string `json:"observedGeneration,omitempty"`
	WorkloadObservedGeneration string `json:"workloadObservedGeneration,omitempty"`
	// CurrentPodHash and StableRS are both values of ArgoHashLabel.
	CurrentPodHash   string `json:"currentPodHash,omitempty"`
	StableRS         string `json:"stableRS,omitempty"`
	CurrentStepIndex int    `json:"currentStepIndex,omitempty"`
	CurrentStepHash  string `json:"currentStepHash,omitempty"`

	PauseConditions []ArgoPause `json:"pauseConditions,omitempty"`
	ControllerPause bool        `json:"controllerPause,omitempty"`
	Abort           bool        `json:"abort,omitempty"`
	AbortedAt       metav1.Time `json:"abortedAt,omitzero"`
	PromoteFull     bool        `json:"promoteFull,omitempty"`
	RestartedAt     metav1.Time `json:"restartedAt,omitzero"`

	Replicas          int32           `json:"replicas,omitempty"`
	UpdatedReplicas   int32           `json:"updatedReplicas,omitempty"`
	ReadyReplicas     int32           `json:"readyReplicas,omitempty"`
	AvailableReplicas int32           `json:"availableReplicas,omitempty"`
	Conditions        []ArgoCondition `json:"conditions,omitempty"`

	Canary struct {
		Weights *struct {
			Canary struct {
				Weight int32 `json:"weight"`
			} `json:"canary"`
			Verified *bool `json:"verified,omitempty"`
		} `json:"weights,omitempty"`
		StepAnalysis       ArgoRunStatus `json:"currentStepAnalysisRunStatus,omitzero"`
		BackgroundAnalysis ArgoRunStatus `json:"currentBackgroundAnalysisRunStatus,omitzero"`
	} `json:"canary,omitzero"`
	BlueGreen struct {
		ActiveSelector string        `json:"activeSelector,omitempty"`
		PreAnalysis    ArgoRunStatus `json:"prePromotionAnalysisRunStatus,omitzero"`
		PostAnalysis   ArgoRunStatus `json:"postPromotionAnalysisRunStatus,omitzero"`
	} `json:"blueGreen,omitzero"`
}

// Runs returns the places in which the status can name an AnalysisRun.
func (s *ArgoStatus) Runs() []*ArgoRunStatus {
	return []*ArgoRunStatus{
		&s.Canary.StepAnalysis, &s.Canary.BackgroundAnalysis, &s.BlueGreen.PreAnalysis, &s.BlueGreen.PostAnalysis,
	}
}

// An ArgoPause is one that the controller has set.
type ArgoPause struct {
	Reason    string      `json:"reason"`
	StartTime metav1.Time `json:"startTime"`
}

// An ArgoCondition is one of a Rollout's conditions.
type ArgoCondition struct {
	Type               string                 `json:"type"`
	Status             corev1.ConditionStatus `json:"status"`
	Reason             string                 `json:"reason,omitempty"`
	Message            string                 `json:"message,omitempty"`
	LastUpdateTime     metav1.Time            `json:"lastUpdateTime"`
	LastTransitionTime metav1.Time            `json:"lastTransitionTime"`
}

// An ArgoRunStatus is what a Rollout itself says of an AnalysisRun.
type ArgoRunStatus struct {
	Name    string        `json:"name"`
	Status  AnalysisPhase `json:"status"`
	Message string        `json:"message,omitempty"`
}
