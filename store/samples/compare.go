package samples

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
)

// sampledRevisions is the new one and the two latest old ones that have pods.
const sampledRevisions = 3

// Input is what a comparison is made from, besides the samples.
type Input struct {
	Rollout *model.Rollout
	// Previous is its last verdict, or nil.
	Previous *model.Verdict
	Answers  model.Answers
	Now      time.Time
	// Watched says that more than one verdict will be seen, and Waiting that a wait relies on the comparison.
	Watched, Waiting bool
}

// Compare sets a rollout's new pods against its old ones, and says what has to be sampled for that.
func (k *Kept) Compare(in Input) *model.Comparison {
	r, previous := in.Rollout, in.Previous
	var observed []compare.Revision
	var needs []model.Need
	for _, revision := range r.Revisions() {
		pods := r.SampledPods(revision)
		if len(pods) > 0 && len(observed) < sampledRevisions {
			observed = append(observed, observe(revision, pods))
			needs = append(needs, sampleNeeds(r, revision, pods)...)
		}
	}
	h := k.use(r.UID())
	h.Observe(observed)
	if !in.Watched && len(observed) == 1 && h.baseline(r) == nil {
		needs = slices.DeleteFunc(needs, func(need model.Need) bool { return need.Source == model.PodUsage })
		for i := range needs {
			needs[i].Version = model.ShortSample
		}
	}

	ofNew := slices.DeleteFunc(slices.Clone(needs), func(need model.Need) bool { return need.Side.Revision != r.New.Name })
	comparison := &model.Comparison{
		NewLogs: statusOf(in.Answers, ofNew, model.LogSample),
		Logs:    statusOf(in.Answers, needs, model.LogSample), Metrics: statusOf(in.Answers, needs, model.PodUsage), Needs: needs,
		ReliedOn: in.Waiting,
	}
	sides := compare.Input{New: r.New.Name, Now: in.Now}
	if old := h.baseline(r); old != nil {
		comparison.OldRevision, sides.Old = old, old.Name
	}
	if previous != nil && previous.New != nil && previous.New.Name == r.New.Name && sides.Old != "" {
		sides.FailingSince = FailingSince(previous)
	}
	comparison.Comparison = h.Compare(sides)
	h.noteBroken(r, comparison)
	return comparison
}

// FailingSince is zero unless a verdict's comparison shows the new pods to be broken. v may be nil.
func FailingSince(v *model.Verdict) time.Time {
	if v == nil || v.Comparison == nil || !v.Comparison.Failure.Strong() {
		return time.Time{}
	}
	return v.Comparison.Failure.Since
}

func observe(revision *model.Revision, sampled []*model.Pod) compare.Revision {
	observed := compare.Revision{Name: revision.Name, Pods: int(revision.Count((*model.Pod).Active))}
	for _, pod := range revision.Pods {
		observed.Restarts += int(pod.Restarts())
	}
	for _, pod := range sampled {
		p := compare.Pod{
			UID: string(pod.UID), Name: pod.Name, Left: pod.DeletionAsked(), MemoryLimits: map[string]int64{},
		}
		if pod.Ready {
			p.Started = pod.ReadyChanged
		}
		for _, c := range pod.SampledContainers() {
			p.Started = model.Latest(p.Started, c.State.Running.StartedAt.Time)
			p.MemoryLimits[c.Name] = c.Limit.Memory
		}
		observed.Sampled = append(observed.Sampled, p)
	}
	return observed
}

func sampleNeeds(r *model.Rollout, revision *model.Revision, pods []*model.Pod) (needs []model.Need) {
	for _, pod := range pods {
		query := model.Query{
			Source: model.PodUsage, Ref: model.Ref{Kind: model.PodKind, Namespace: r.Namespace, Name: pod.Name},
			UID: pod.UID, Side: model.Side{Rollout: r.UID(), Revision: revision.Name},
		}
		needs = append(needs, model.Need{Query: query})
		for _, c := range pod.SampledContainers() {
			query.Source, query.Container = model.LogSample, c.Name
			needs = append(needs, model.Need{Query: query, Started: c.State.Running.StartedAt.UTC()})
		}
	}
	return needs
}

// statusOf sums up what came of the needs of one source.
func statusOf(answers model.Answers, needs []model.Need, source model.Source) model.Status {
	var statuses []model.Status
	for _, need := range needs {
		if need.Source == source {
			statuses = append(statuses, answers.Answer(need.Query).Status)
		}
	}
	mostTellingFirst := []model.Status{
		model.Pending, model.Present, model.LeftOut, model.Forbidden, model.NotRecorded, model.Failed,
	}
	for _, status := range mostTellingFirst {
		if slices.Contains(statuses, status) {
			return status
		}
	}
	return model.Absent
}
