package diagnose

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// facts are all that a rule may look at.
type facts struct {
	*model.Rollout
	in       Input
	now      time.Time
	pods     []*model.Pod
	rewrites []model.Rewrite
	// diffs keeps the answers of changesSince: comparing templates is the slowest step of a verdict.
	diffs map[*corev1.PodTemplateSpec][]model.Difference
	// cached has the results of the functions that PerPass has made.
	cached map[*int]any
	*lookups

	table *Table
	// found is what the rules so far have found, and faults has the first finding of each pod.
	found  []*finding
	faults map[types.UID]*finding
}

// lookups note what was looked for, so that the missing parts get read. No rule reads them back.
type lookups struct {
	needs []model.Need
	// incomplete says that something which was looked for is not in yet.
	incomplete bool
	firstSeen  map[model.Observation]model.Sighting
}

func newFacts(in Input) *facts {
	pods := in.Rollout.Pods()
	f := &facts{
		Rollout: in.Rollout, in: in, now: in.Now, pods: pods, rewrites: rewritesSeen(in),
		diffs:   map[*corev1.PodTemplateSpec][]model.Difference{},
		lookups: &lookups{firstSeen: map[model.Observation]model.Sighting{}},
	}
	if in.Comparison != nil {
		f.needs, f.incomplete = slices.Clone(in.Comparison.Needs), in.Comparison.Logs == model.Pending
	}
	return f
}

// ask returns the answer to a need. The verdict is provisional until it is in.
func (f *facts) ask(need model.Need) model.Answer {
	if !slices.Contains(f.needs, need) {
		f.needs = append(f.needs, need)
	}
	answer := f.in.Answers.Answer(need.Query)
	isOutdated := answer.Status == model.Present && answer.Version != need.Version
	f.incomplete = f.incomplete || answer.Status == model.Pending || isOutdated
	return answer
}

// PerPass makes a function that works something out only once for each rollout, however many of its pods ask.
func PerPass[T any](compute func(*facts) T) func(*facts) T {
	key := new(int)
	return func(f *facts) T {
		result, isKnown := f.cached[key].(T)
		if !isKnown {
			if f.cached == nil {
				f.cached = map[*int]any{}
			}
			result = compute(f)
			f.cached[key] = result
		}
		return result
	}
}

// Known returns what has been read of a query, without asking for it.
func (f *facts) Known(query model.Query) model.Answer { return f.in.Answers.Answer(query) }

// prefetch has something read that is not needed yet, and may be gone when it is. The verdict does not wait for it.
func (f *facts) prefetch(need model.Need) { f.needs = append(f.needs, need) }

// await keeps the verdict provisional while a part of the rollout, such as its events, is still being read.
func (f *facts) await(part model.Status) { f.incomplete = f.incomplete || part == model.Pending }

// lookup returns the objects that ref selects. known is false if they could not be read, or not yet.
func lookup[T model.Object](f *facts, ref model.Ref) (objects []T, known bool) {
	answer := f.ask(model.NeedObjects(ref))
	for _, object := range answer.Objects {
		if typed, ok := object.(T); ok {
			objects = append(objects, typed)
		}
	}
	return objects, answer.Status.Seen()
}

// wasFailing is true if the last verdict was an alarm. That is not taken back just because something is being read.
func (f *facts) wasFailing() bool { return f.in.Previous != nil && f.in.Previous.State.Failing() }

func (f *facts) isForbidden(ref model.Ref) bool {
	return f.in.Answers.Answer(model.NeedObjects(ref).Query).Status == model.Forbidden
}

func (f *facts) ref(kind model.Kind, name string) model.Ref {
	return model.Ref{Kind: kind, Namespace: f.Namespace, Name: name}
}

// secondLook is how long an observation must outlast the first sight of it. Watches of different kinds are not in
// step, and some changes leave no timestamp, so an old timestamp alone proves nothing.
const secondLook = time.Second

// observedSince returns since when an observation has held, given the last time that the objects show any activity.
func (f *facts) observedSince(observation model.Observation, lastActivity time.Time) time.Time {
	var earlier map[model.Observation]model.Sighting
	if f.in.Previous != nil {
		earlier = f.in.Previous.FirstSeen
	}
	sighting, seenBefore := earlier[observation]
	if !seenBefore {
		sighting = model.Sighting{Time: f.now, AtFirstLook: earlier == nil}
	}
	f.firstSeen[observation] = sighting
	if !sighting.AtFirstLook {
		return model.Latest(sighting.Time, lastActivity)
	}
	needsSecondLook := f.age(sighting.Time) < secondLook && f.age(lastActivity) > worthAsking
	if needsSecondLook && !f.lease(controllerManager).lapsed {
		f.incomplete = true
		return f.now
	}
	return lastActivity
}

func (f *facts) age(t time.Time) time.Duration { return max(0, f.now.Sub(t)) }

// ago gives an age in words.
func (f *facts) ago(t time.Time) string { return text.Age(f.age(t)) }

func (f *facts) available(p *model.Pod) bool { return p.Available(f.MinReady, f.now) }

func (f *facts) isNew(p *model.Pod) bool { return f.New != nil && slices.Contains(f.New.Pods, p) }

// newPods and oldPods count those that a controller counts as replicas.
func (f *facts) newPods() int32 { return f.New.Count(f.CountsAsReplica) }

func (f *facts) oldPods() int32 { return f.CountOld(f.CountsAsReplica) - f.Canary.StandbyPods() }

// done needs the controller and the pods to agree.
func (f *facts) done() bool {
	if !f.ReportedDone() {
		return false
	}
	return !f.PodsSeen() || f.New.Count(f.available) >= f.Wanted && f.oldPods() == 0
}

// oldCannotGoFirst reports whether the strategy keeps every old pod until a new one is available.
func (f *facts) oldCannotGoFirst() bool {
	return f.Strategy.MaxUnavailable == 0 && f.CountOld(model.Serving) > 0
}

// lastActivity is the last time that anyone edited the workload, or that one of its pods came, went or turned ready.
func (f *facts) lastActivity() time.Time {
	last := model.LastEdit(f.Object).Time
	for _, revision := range f.Revisions() {
		if revision.Object != nil {
			last = model.Latest(last, model.LastEdit(revision.Object).Time)
		}
	}
	for _, pod := range f.pods {
		last = model.Latest(last, pod.Created, pod.ReadyChanged, pod.DeletionAsked())
	}
	return last
}

// oldTemplate returns that of the newest old revision that has pods, or nil.
func (f *facts) oldTemplate() *corev1.PodTemplateSpec {
	for _, revision := range f.Old {
		if slices.ContainsFunc(revision.Pods, (*model.Pod).Active) {
			return revision.Template
		}
	}
	return nil
}

func first[T any](items []T) (item T) {
	if len(items) > 0 {
		item = items[0]
	}
	return item
}

func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func overlap[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(item T) bool { return slices.Contains(b, item) })
}

// leavingOnTime reports whether a pod is shutting down and will be gone soon.
func (f *facts) leavingOnTime(pod *model.Pod) bool {
	if !pod.Terminating() {
		return false
	}
	due := pod.Full.DeletionTimestamp.Time
	return f.age(due) < overdueGrace && due.Sub(f.now) < soonEnough
}
