package argo

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
)

// The labels by which an AnalysisRun tells its place in a canary.
const (
	runTypeLabel = "rollout-type"
	runStepLabel = "step-index"
)

var gravity = []model.CheckResult{model.CheckFailed, model.CheckErred, model.CheckInconclusive, model.CheckTolerated}

// readAnalyses finds the checks that the new revision has failed, and the step at which one of them ended its canary.
func readAnalyses(c *model.Canary, r *model.Rollout, ro *Rollout, index kinds.Index) {
	seen := map[string]bool{}
	for _, object := range index.Revisions(ro.UID) {
		run, ok := object.(*AnalysisRun)
		if !ok || !isAboutCanary(run, c, r, ro) {
			continue
		}
		seen[run.Name] = true
		c.FailedChecks = append(c.FailedChecks, failedChecksOf(run)...)
		if c.Aborted && abortsCanary(run.Status.Phase) {
			c.Step = stepOfRun(run, c)
		}
	}
	// Without the right to read a run, the Rollout still has its conclusion.
	for _, told := range ro.Status.Runs() {
		if !seen[told.Name] && decidesCanary(told.Status, c) {
			check := model.FailedCheck{Name: "analysis " + told.Name, Result: resultOf(told.Status), Message: told.Message}
			c.FailedChecks = append(c.FailedChecks, check)
		}
	}
	slices.SortStableFunc(c.FailedChecks, func(a, b model.FailedCheck) int {
		graver := slices.Index(gravity, a.Result) - slices.Index(gravity, b.Result)
		return cmp.Or(graver, b.Time.Compare(a.Time), cmp.Compare(a.Name, b.Name))
	})
}

func abortsCanary(phase AnalysisPhase) bool {
	return phase == AnalysisFailed || phase == AnalysisError
}

// decidesCanary is false of a failure that has been retried since, and of a doubt that has been overruled.
func decidesCanary(phase AnalysisPhase, c *model.Canary) bool {
	isUndecided := c.Aborted || c.Wait.For == model.AwaitsDecision || c.Wait.For == model.AwaitsResume
	return abortsCanary(phase) && c.Aborted || phase == AnalysisInconclusive && isUndecided
}

func isAboutCanary(run *AnalysisRun, c *model.Canary, r *model.Rollout, ro *Rollout) bool {
	if r.New == nil || run.Annotations[revisionAnnotation] != strconv.FormatInt(r.New.Number, 10) {
		return false
	}
	if phase := run.Status.Phase; !abortsCanary(phase) && phase != AnalysisInconclusive {
		return true
	}
	isCurrent := slices.ContainsFunc(ro.Status.Runs(), func(told *RunStatus) bool {
		return told.Name == run.Name
	})
	return isCurrent && decidesCanary(run.Status.Phase, c)
}

func stepOfRun(run *AnalysisRun, c *model.Canary) int {
	switch run.Labels[runTypeLabel] {
	case "PrePromotion":
		return slices.IndexFunc(c.Steps, func(step model.CanaryStep) bool { return step.Kind == model.AnalysisStep })
	case "PostPromotion":
		return len(c.Steps) - 1
	}
	step, err := strconv.Atoi(run.Labels[runStepLabel])
	if err != nil || step < 0 || step >= len(c.Steps) {
		return c.Step
	}
	return step
}

func resultOf(phase AnalysisPhase) model.CheckResult {
	switch phase {
	case AnalysisFailed:
		return model.CheckFailed
	case AnalysisError:
		return model.CheckErred
	case AnalysisInconclusive:
		return model.CheckInconclusive
	default:
		return model.CheckTolerated
	}
}

func failedChecksOf(run *AnalysisRun) (checks []model.FailedCheck) {
	for _, result := range run.Status.MetricResults {
		check := model.FailedCheck{
			Name: result.Name, Result: resultOf(result.Phase), Failed: result.Failed, Measured: result.Count,
			Source: kinds.RefOf(run),
		}
		if result.DryRun {
			check.Result = model.CheckTolerated
		}
		telling := result.Phase
		if check.Result == model.CheckTolerated {
			telling = AnalysisFailed
			if result.Failed == 0 {
				continue
			}
		}
		for _, measurement := range result.Measurements {
			if measurement.Phase == telling {
				readMeasurement(&check, measurement)
			}
		}
		for _, metric := range run.Spec.Metrics {
			if metric.Name == result.Name {
				readCondition(&check, metric)
			}
		}
		checks = append(checks, check)
	}
	return checks
}

func readMeasurement(check *model.FailedCheck, m Measurement) {
	const longestValue = 80 // a web metric's value can be a whole reply
	check.Value, check.Message, check.Time = text.Excerpt(rounded(m.Value), longestValue), m.Message, m.FinishedAt.Time
	if job := m.Metadata; job.JobName != "" {
		namespace := cmp.Or(job.JobNamespace, check.Source.Namespace)
		check.Job = model.Ref{Kind: model.JobKind, Namespace: namespace, Name: job.JobName}
	}
}

// rounded shortens a number, also where Prometheus gives it as a list of one.
func rounded(value string) string {
	bare := strings.TrimSuffix(strings.TrimPrefix(value, "["), "]")
	number, err := strconv.ParseFloat(bare, 64)
	if err != nil {
		return value
	}
	if !strings.Contains(bare, ".") {
		return bare
	}
	return strconv.FormatFloat(number, 'g', 6, 64)
}

// readCondition goes by the controller's order: where there are both conditions, a value fails only by meeting the
// one for failure, and is inconclusive if it meets neither.
func readCondition(check *model.FailedCheck, metric AnalysisMetric) {
	const longestCondition = 160
	check.Condition = metric.SuccessCondition
	if metric.FailureCondition != "" && check.Result != model.CheckInconclusive {
		check.Condition, check.Forbids = metric.FailureCondition, true
	}
	check.Condition = text.Excerpt(strings.Join(strings.Fields(check.Condition), " "), longestCondition)
	if metric.FailureLimit != nil {
		check.Allowed = int32(metric.FailureLimit.IntValue())
	}
}

// findAbandoned goes by the analyses that the controller keeps: one that failed ended its revision's last canary.
func findAbandoned(c *model.Canary, r *model.Rollout, index kinds.Index) {
	latest := map[string]*AnalysisRun{}
	for _, object := range index.Revisions(r.UID()) {
		run, ok := object.(*AnalysisRun)
		if !ok {
			continue
		}
		hash := run.Labels[HashLabel]
		if latest[hash] == nil || latest[hash].CreationTimestamp.Before(&run.CreationTimestamp) {
			latest[hash] = run
		}
	}
	for _, old := range r.Old {
		if run := latest[hashOf(old)]; run != nil && abortsCanary(run.Status.Phase) && old != c.Stable {
			c.Abandoned = append(c.Abandoned, old)
		}
	}
}
