package diagnose

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
)

// facts are what a rule may look at. They note what it looked for, so that the missing parts get read.
type facts struct {
	*model.Rollout
	in         Input
	now        time.Time
	pods       []*model.Pod
	usualStart time.Duration
	verdict    *model.Verdict

	findings []*finding
	// byPod has what the pod rules found, old pods included.
	byPod map[types.UID]*finding
}

func newFacts(in Input) *facts {
	pods := in.Rollout.Pods()
	return &facts{
		Rollout: in.Rollout, in: in, now: in.Now, pods: pods, usualStart: usualStartTime(pods),
		verdict: &model.Verdict{Rollout: in.Rollout, Suspicions: map[string]model.Suspicion{}},
	}
}

// ask returns the answer to a need. The verdict is provisional until it is in.
func (f *facts) ask(need model.Need) model.Answer {
	if !slices.Contains(f.verdict.Needs, need) {
		f.verdict.Needs = append(f.verdict.Needs, need)
	}
	answer := f.in.Answers.Answer(need.Query)
	if answer.Status == model.Pending || answer.Status == model.Present && answer.Version != need.Version {
		f.verdict.Provisional = true
	}
	return answer
}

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

func (f *facts) ref(kind model.Kind, name string) model.Ref {
	return model.Ref{Kind: kind, Namespace: f.Namespace, Name: name}
}

// newest returns an object's latest event that meets a condition, or nil.
func (f *facts) newest(about types.UID, meets func(*model.Event) bool) (newest *model.Event) {
	if f.Visibility.Events == model.Pending {
		f.verdict.Provisional = true
	}
	for _, e := range f.Events[about] {
		if meets(e) && (newest == nil || !e.Last.Before(newest.Last)) {
			newest = e
		}
	}
	return newest
}

func because(reasons ...string) func(*model.Event) bool {
	return func(e *model.Event) bool { return slices.Contains(reasons, e.Reason) }
}

// saying matches a container's events by a part of their message.
func saying(c *model.Container, words string) func(*model.Event) bool {
	return func(e *model.Event) bool { return e.Container == c.Name && strings.Contains(e.Message, words) }
}

// secondLook is how long an oddity must outlast the first sight of it. Watches of different kinds are not in step,
// and some changes leave no timestamp, so an old timestamp alone proves nothing.
const secondLook = time.Second

// lasting returns since when an oddity has lasted, given the last time that the objects show anything happening.
func (f *facts) lasting(oddity string, lastActivity time.Time) time.Time {
	previous := f.in.Previous
	suspicion := model.Suspicion{FirstSeen: f.now, Inherited: previous == nil || previous.Suspicions == nil}
	if previous != nil {
		if earlier, ok := previous.Suspicions[oddity]; ok {
			suspicion = earlier
		}
	}
	f.verdict.Suspicions[oddity] = suspicion
	switch {
	case !suspicion.Inherited:
		return model.Latest(suspicion.FirstSeen, lastActivity)
	case f.age(suspicion.FirstSeen) < secondLook && f.age(lastActivity) > worthAsking && !f.lease(controllerManager).lapsed:
		f.verdict.Provisional = true
		return f.now
	}
	return lastActivity
}

func (f *facts) age(t time.Time) time.Duration { return max(0, f.now.Sub(t)) }

func (f *facts) available(p *model.Pod) bool { return p.Available(f.MinReady, f.now) }

func (f *facts) isNew(p *model.Pod) bool { return f.New != nil && slices.Contains(f.New.Pods, p) }

// done needs the controller and the pods to agree.
func (f *facts) done() bool {
	return f.ReportedDone() && (!f.PodsSeen() || f.New.Count(f.available) >= f.Wanted && f.CountOld((*model.Pod).Active) == 0)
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
		last = model.Latest(last, pod.Created, pod.ReadyChanged, deletionAsked(pod))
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

func containsAny(s string, parts ...string) bool {
	s = strings.ToLower(s)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }
