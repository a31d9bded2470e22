package diagnose

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
)

// findInPods gives one finding for each thing that is wrong with the pods that the rollout depends on.
func (f *facts) findInPods() []*finding {
	var groups []*finding
	for _, revision := range f.Revisions() {
		for _, pod := range revision.Pods {
			x := f.findInPod(pod)
			f.notePodState(pod, x)
			if x != nil && (revision == f.New || f.oldPodMatters(pod, x)) {
				groups = group(groups, x, pod)
				for _, other := range f.findBeside(x, pod) {
					groups = group(groups, other, pod)
				}
			}
		}
	}
	if x := statefulSetBlocked(f, groups); x != nil {
		return []*finding{x}
	}
	slices.SortStableFunc(groups, func(a, b *finding) int { return cmp.Or(int(b.effect-a.effect), len(b.pods)-len(a.pods)) })
	return groups
}

func (f *facts) findInPod(pod *model.Pod) *finding {
	if !pod.Active() {
		return nil
	}
	rules := podRules
	if pod.Full == nil {
		rules = []func(*facts, *model.Pod) *finding{minReadyRunning}
	}
	for _, rule := range rules {
		if x := rule(f, pod); x != nil {
			if f.byPod == nil {
				f.byPod = map[types.UID]*finding{}
			}
			f.byPod[pod.UID] = f.weigh(x)
			return x
		}
	}
	return nil
}

// findBeside gives the faults of a pod's other containers, which mending the first would only bring to light.
func (f *facts) findBeside(x *finding, pod *model.Pod) (found []*finding) {
	for x != nil && x.container != nil && len(pod.Containers) > 1 {
		rest, told := *pod, x.container.Name
		rest.Containers = slices.DeleteFunc(slices.Clone(pod.Containers), func(c model.Container) bool { return c.Name == told })
		pod, x = &rest, nil
		for _, rule := range containerRules {
			if x = rule(f, pod); x != nil {
				break
			}
		}
		if x != nil && f.weigh(x).effect == blocks {
			found = append(found, x)
		}
	}
	return found
}

// sameAs is true of one fault in many pods, and of one missing object in many containers.
func (x *finding) sameAs(other *finding) bool {
	return x.id == other.id && (x.container == nil || other.container == nil || x.container.Name == other.container.Name || x.lacks.Name != "" && x.brief == other.brief)
}

// oldPodMatters is false for a broken old pod that the rollout will simply replace.
func (f *facts) oldPodMatters(pod *model.Pod, x *finding) bool {
	return x.effect == blocks && (f.Paused || f.HeldBack(pod) || f.OnePerNode && x.id == "node-down")
}

func group(groups []*finding, x *finding, pod *model.Pod) []*finding {
	i := slices.IndexFunc(groups, x.sameAs)
	first := *x
	first.pods = []*model.Pod{pod}
	switch {
	case i < 0:
		return append(groups, &first)
	case slices.Contains(groups[i].pods, pod):
	case x.effect > groups[i].effect:
		first.pods = append(first.pods, groups[i].pods...)
		groups[i] = &first
	default:
		groups[i].pods = append(groups[i].pods, pod)
		groups[i].since = model.Earliest(groups[i].since, x.since)
	}
	return groups
}

func (f *facts) notePodState(pod *model.Pod, x *finding) {
	state := model.PodStarting
	switch {
	case pod.Terminating():
		state = model.PodTerminating
	case pod.Finished() || x != nil && x.effect == blocks || !pod.Ready && pod.Suspect().Failure() != nil && pod.Suspect().State.Running == nil:
		state = model.PodFailing
	case f.available(pod):
		return
	case pod.Ready:
		state = model.PodReady
	case pod.Node == "":
		state = model.PodPending
	}
	if f.verdict.PodStates == nil {
		f.verdict.PodStates = map[types.UID]model.PodState{}
	}
	f.verdict.PodStates[pod.UID] = state
}
