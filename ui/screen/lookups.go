package screen

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/store"
)

// AllNamespaces stands where the name of a namespace would.
const AllNamespaces = "all namespaces"

// ReportOn returns the report on some of a snapshot's rollouts.
func ReportOn(s *store.Snapshot, verdicts ...*model.Verdict) report.Report {
	return report.Report{Snapshot: s, Verdicts: verdicts, Context: s.CommandContext()}
}

// FindRelease returns nil if the snapshot has no such release.
func FindRelease(s *store.Snapshot, owner model.Owner) *model.Release {
	for _, r := range s.Releases {
		if r.Owner == owner {
			return r
		}
	}
	return nil
}

// RevisionNamed returns nil if the rollout has no such revision.
func RevisionNamed(v *model.Verdict, name string) *model.Revision {
	for _, revision := range v.Revisions() {
		if revision.Name == name {
			return revision
		}
	}
	return nil
}

// IndexOfPod finds a pod that may come from an earlier snapshot, or returns -1.
func IndexOfPod(pods []*model.Pod, pod *model.Pod) int {
	return slices.IndexFunc(pods, func(p *model.Pod) bool { return p.UID == pod.UID })
}

// MetricsOf is the query for the CPU and memory of a rollout's pods.
func MetricsOf(v *model.Verdict) model.Query {
	return model.Query{Source: model.Metrics, Ref: model.Ref{Namespace: v.Namespace}, Labels: v.Selector}
}

// DetailsAreComing reports whether any verdict is still the brief one of the list, with the detailed one on its way.
func DetailsAreComing(f Frame, verdicts ...*model.Verdict) bool {
	brief := func(v *model.Verdict) bool { return !v.Detailed }
	return f.Link.State != store.Stale && slices.ContainsFunc(verdicts, brief)
}
