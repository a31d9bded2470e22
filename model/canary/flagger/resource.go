package flagger

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rolltop/rolltop/model"
)

// A Canary has the fields of Flagger's resource that rolltop reads. Those that can hold a credential, such as a
// webhook's address and metadata, are not among them.
type Canary struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Provider  string `json:"provider,omitempty"`
		TargetRef struct {
			Kind string `json:"kind"`
			Name string `json:"name"`
		} `json:"targetRef"`
		ProgressDeadlineSeconds int32    `json:"progressDeadlineSeconds,omitempty"`
		SkipAnalysis            bool     `json:"skipAnalysis,omitempty"`
		Suspend                 bool     `json:"suspend,omitempty"`
		Analysis                Analysis `json:"analysis"`
	} `json:"spec"`
	Status Status `json:"status"`
}

// DeepCopyObject implements runtime.Object.
func (c *Canary) DeepCopyObject() runtime.Object { return model.CopyThroughJSON(c) }

// An Analysis says how a release is tried out. The schema allows fractions in its numbers, and one of those must
// not keep the other Canaries from being read.
type Analysis struct {
	Interval    string    `json:"interval,omitempty"`
	Threshold   float64   `json:"threshold,omitempty"`
	Iterations  float64   `json:"iterations,omitempty"`
	MaxWeight   float64   `json:"maxWeight,omitempty"`
	StepWeight  float64   `json:"stepWeight,omitempty"`
	StepWeights []float64 `json:"stepWeights,omitempty"`
	Webhooks    []Webhook `json:"webhooks,omitempty"`
}

// A Webhook is a check or a gate that Flagger calls.
type Webhook struct {
	Name    string   `json:"name"`
	Type    HookType `json:"type,omitempty"`
	Timeout string   `json:"timeout,omitempty"`
	Retries float64  `json:"retries,omitempty"`
}

// A HookType says when a webhook is called.
type HookType string

// The webhooks that hold a run until they approve.
const (
	rolloutGate   HookType = "confirm-rollout"
	promotionGate HookType = "confirm-promotion"
)

// A Phase is where a Canary stands. It is empty until Flagger has seen it.
type Phase string

// The phases that rolltop tells apart.
const (
	phaseInitializing     Phase = "Initializing"
	phaseWaiting          Phase = "Waiting"
	phaseProgressing      Phase = "Progressing"
	phaseWaitingPromotion Phase = "WaitingPromotion"
	phasePromoting        Phase = "Promoting"
	phaseFinalising       Phase = "Finalising"
	phaseFailed           Phase = "Failed"
)

// A Status has the counts of the present run. A failure sets them back to zero.
type Status struct {
	Phase        Phase `json:"phase,omitempty"`
	CanaryWeight int32 `json:"canaryWeight,omitempty"`
	Iterations   int32 `json:"iterations,omitempty"`
	FailedChecks int32 `json:"failedChecks,omitempty"`
	// TrackedConfigs is read only for its keys, as in "configmap/settings". Its values are digests of Secrets too.
	TrackedConfigs map[string]unread `json:"trackedConfigs,omitempty"`
	// LastTransitionTime moves with every write of the status.
	LastTransitionTime metav1.Time `json:"lastTransitionTime,omitzero"`
	// Conditions has one. It was updated when the phase began, and its transition is when the run did.
	Conditions []struct {
		LastUpdateTime     metav1.Time `json:"lastUpdateTime"`
		LastTransitionTime metav1.Time `json:"lastTransitionTime"`
	} `json:"conditions,omitempty"`
}

// unread stands for a value that is dropped as it is decoded.
type unread struct{}

func (*unread) UnmarshalJSON([]byte) error { return nil }
