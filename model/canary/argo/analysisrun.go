package argo

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
)

// An AnalysisPhase is the state of an AnalysisRun, of one of its metrics, or of one measurement.
type AnalysisPhase string

// The phases in which something has ended.
const (
	AnalysisSuccessful   AnalysisPhase = "Successful"
	AnalysisFailed       AnalysisPhase = "Failed"
	AnalysisError        AnalysisPhase = "Error"
	AnalysisInconclusive AnalysisPhase = "Inconclusive"
)

// An AnalysisRun has what Argo Rollouts has measured of a revision, and the conditions that it had to meet.
type AnalysisRun struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Metrics []AnalysisMetric `json:"metrics,omitempty"`
		Args    []model.Argument `json:"args,omitempty"`
	} `json:"spec"`
	Status struct {
		Phase         AnalysisPhase  `json:"phase,omitempty"`
		MetricResults []MetricResult `json:"metricResults,omitempty"`
	} `json:"status"`
}

// DeepCopyObject implements runtime.Object.
func (r *AnalysisRun) DeepCopyObject() runtime.Object { return model.CopyThroughJSON(r) }

// An AnalysisMetric is one thing that is measured.
type AnalysisMetric struct {
	Name             string              `json:"name"`
	SuccessCondition string              `json:"successCondition,omitempty"`
	FailureCondition string              `json:"failureCondition,omitempty"`
	FailureLimit     *intstr.IntOrString `json:"failureLimit,omitempty"`
	Provider         struct {
		Web struct {
			Headers []model.Argument `json:"headers,omitempty"`
		} `json:"web,omitzero"`
	} `json:"provider,omitzero"`
}

// A MetricResult counts a metric's measurements, and has the latest of them, oldest first.
type MetricResult struct {
	Name         string        `json:"name"`
	Phase        AnalysisPhase `json:"phase"`
	Count        int32         `json:"count,omitempty"`
	Failed       int32         `json:"failed,omitempty"`
	DryRun       bool          `json:"dryRun,omitempty"`
	Measurements []Measurement `json:"measurements,omitempty"`
}

// A Measurement is one value, or one run of a Job.
type Measurement struct {
	Phase      AnalysisPhase `json:"phase"`
	Value      string        `json:"value,omitempty"`
	Message    string        `json:"message,omitempty"`
	FinishedAt metav1.Time   `json:"finishedAt,omitzero"`
	Metadata   struct {
		JobName      string `json:"job-name,omitempty"`
		JobNamespace string `json:"job-namespace,omitempty"`
	} `json:"metadata,omitzero"`
}

// Messages implements model.WithMessages.
func (r *AnalysisRun) Messages() (messages []*string) {
	for i := range r.Spec.Metrics {
		messages = append(messages, &r.Spec.Metrics[i].SuccessCondition, &r.Spec.Metrics[i].FailureCondition)
	}
	for _, result := range r.Status.MetricResults {
		for i := range result.Measurements {
			messages = append(messages, &result.Measurements[i].Message, &result.Measurements[i].Value)
		}
	}
	return messages
}

// Arguments implements model.WithArguments.
func (r *AnalysisRun) Arguments() []*[]model.Argument {
	lists := []*[]model.Argument{&r.Spec.Args}
	for i := range r.Spec.Metrics {
		lists = append(lists, &r.Spec.Metrics[i].Provider.Web.Headers)
	}
	return lists
}
