package store

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
)

// withoutArguments learns the credentials among an analysis's arguments and headers, and returns a copy of the object
// that has none of their values. Any other object is returned as it is.
func withoutArguments(object model.Object, known *mask.Known) model.Object {
	var all []model.AnalysisArgument
	for _, arguments := range argumentsOf(object) {
		all = append(all, *arguments...)
	}
	if len(all) == 0 {
		return object
	}
	known.Object(map[string][]model.AnalysisArgument{"args": all})
	bare := object.DeepCopyObject().(model.Object)
	for _, arguments := range argumentsOf(bare) {
		*arguments = nil
	}
	return bare
}

func argumentsOf(object model.Object) (lists []*[]model.AnalysisArgument) {
	switch object := object.(type) {
	case *model.ArgoRollout:
		for _, analysis := range object.Spec.Analyses() {
			lists = append(lists, &analysis.Args)
		}
	case *model.AnalysisRun:
		lists = append(lists, &object.Spec.Args)
		for i := range object.Spec.Metrics {
			lists = append(lists, &object.Spec.Metrics[i].Provider.Web.Headers)
		}
	}
	return lists
}

func argoRolloutTexts(status *model.ArgoStatus) (texts []*string) {
	for i := range status.Conditions {
		texts = append(texts, &status.Conditions[i].Message)
	}
	for _, run := range status.Runs() {
		texts = append(texts, &run.Message)
	}
	return texts
}

func analysisTexts(run *model.AnalysisRun) (texts []*string) {
	for i := range run.Spec.Metrics {
		texts = append(texts, &run.Spec.Metrics[i].SuccessCondition, &run.Spec.Metrics[i].FailureCondition)
	}
	for _, result := range run.Status.MetricResults {
		for i := range result.Measurements {
			texts = append(texts, &result.Measurements[i].Message, &result.Measurements[i].Value)
		}
	}
	return texts
}
