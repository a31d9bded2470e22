package samples

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/requests"
)

const (
	// sampledRevisions is the new one and the two latest old ones that have pods.
	sampledRevisions = 3
	// MostPods and FewestPods bound how many pods stand for a new revision. An old one gets half as many.
	MostPods = 16
	// FewestPods is what a rollout gets however many share the reads.
	FewestPods = 3
	// Recent is how long after a deploy its effect is looked for.
	Recent = time.Hour
)

// Input is what a comparison is made from, besides the samples.
type Input struct {
	Rollout *model.Rollout
	// Previous is its last verdict, or nil.
	Previous *model.Verdict
	Answers  model.Answers
	Now      time.Time
	// Deploys are the recent ones of the rollout's release, the latest first.
	Deploys []compare.Deploy
	// Neighbour builds another workload of the namespace with its pods, or returns nil if it cannot.
	Neighbour func(workload types.UID, ask func(model.Need) model.Answer) *model.Rollout
	// Pods is how many stand for the new revision. Unhurried says that they may be read less often.
	Pods      int
	Unhurried bool
	// WithUsage asks for CPU and memory too. Waiting says that a wait relies on the comparison.
	WithUsage, Waiting bool
}

// Compare sets a rollout's new pods against its old ones, and says what has to be sampled for that.
func (k *Kept) Compare(in Input) *model.Comparison {
	r, h, reads := in.Rollout, k.use(in.Rollout.UID()), &reads{answers: in.Answers, unhurried: in.Unhurried}
	observed := sample(in, reads)
	h.Observe(observed)

	sides := compare.Input{New: r.New.Name, Now: in.Now, Probes: probes(r.Template), PassesOn: passesOn(r, reads)}
	sides.Began, sides.Beside = deploysOf(in)
	sides.Earlier = firstBeside(in)
	known := func(times ...time.Time) []time.Time { return slices.DeleteFunc(times, time.Time.IsZero) }
	sides.Callers = k.callers(in, reads, known(sides.Began, sides.Beside.Began, sides.Earlier.Began))
	reads.earlierLogs(r, r.New, r.SampledPods(r.New, FewestPods), known(sides.Beside.Began, sides.Earlier.Began))
	shown, sound := h.baselines(r)
	sides.OldFailedSince = h.oldFailedSince
	if shown != nil {
		sides.Old = shown.Name
	}
	if sound != nil {
		sides.Sound = sound.Name
	}
	if previous := in.Previous; previous != nil && previous.Comparison != nil && previous.New.Name == r.New.Name {
		sides.Proven = previous.Comparison.Failure
	}

	isOwn := func(need model.Need) bool { return need.Side.Rollout == r.UID() }
	isOfNew := func(need model.Need) bool { return isOwn(need) && need.Side.Revision == r.New.Name }
	comparison := &model.Comparison{
		Comparison: h.compare(sides, observed, k.firstAnswers, in.Unhurried), OldRevision: shown, Needs: reads.needs, Reading: reads.arePending(), ReliedOn: in.Waiting,
		DeployedBeside: sides.Beside.LastStart, UndoneBeside: !sides.Beside.Undone.IsZero(),
		Logs: reads.status(model.LogSample, isOwn), NewLogs: reads.status(model.LogSample, isOfNew),
		Usage: reads.status(model.PodUsage, isOwn), Metrics: reads.status(model.PodMetrics, isOfNew),
	}
	h.noteBroken(r, comparison)
	h.noteFailing(comparison.Failure)
	return comparison
}

// A result is a comparison, with what it was made from.
type result struct {
	compare.Comparison
	inputs string
	made   time.Time
}

// compare keeps its result for a while, unless more than time and counts have changed. Each pod's sample would
// otherwise have the whole rollout weighed again.
func (h *sampled) compare(sides compare.Input, observed []compare.Revision, firstAnswers int, unhurried bool) compare.Comparison {
	keptFor := 2 * time.Second
	if unhurried {
		keptFor = 10 * time.Second
	}
	inputs := fmt.Sprint(observed, firstAnswers, sides.Old, sides.Sound, sides.New, sides.Began, sides.Beside, sides.Earlier,
		len(sides.Callers))
	if inputs != h.last.inputs || sides.Now.Sub(h.last.made).Abs() >= keptFor {
		h.last = result{h.Compare(sides), inputs, sides.Now}
	}
	return h.last.Comparison
}

// sample chooses the pods that stand for each revision, and has them read.
func sample(in Input, reads *reads) (observed []compare.Revision) {
	r := in.Rollout
	for _, revision := range r.Revisions() {
		most := in.Pods
		if revision != r.New {
			most = max(FewestPods, in.Pods/2)
		}
		pods := r.SampledPods(revision, most)
		if len(pods) == 0 || len(observed) == sampledRevisions {
			continue
		}
		observed = append(observed, observe(revision, pods))
		reads.logs(r, revision, pods)
		reads.metrics(r, revision, pods)
		if in.WithUsage {
			reads.usage(r, revision, pods[:min(len(pods), FewestPods+1)])
		}
	}
	return observed
}

// probes has the paths of a template's probes, and how often a second each is asked for.
func probes(template *corev1.PodTemplateSpec) map[string]float64 {
	const defaultPeriod = 10
	perSecond := map[string]float64{}
	if template == nil {
		return perSecond
	}
	for _, c := range template.Spec.Containers {
		for _, probe := range []*corev1.Probe{c.ReadinessProbe, c.LivenessProbe, c.StartupProbe} {
			if probe != nil && probe.HTTPGet != nil {
				perSecond[requests.RouteOf("", cmp.Or(probe.HTTPGet.Path, "/")).Path()] += 1 / float64(cmp.Or(probe.PeriodSeconds, defaultPeriod))
			}
		}
	}
	return perSecond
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
