package diagnose

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
)

// podFindings are what the pod rules found.
type podFindings struct {
	// groups has one finding for each thing that is wrong with the pods that the rollout depends on.
	groups []*finding
	// byPod has each pod's first finding, old pods included.
	byPod map[types.UID]*finding
	// podStates leaves out the available pods.
	podStates map[types.UID]model.PodState
}

func (f *facts) findInPods() (found podFindings) {
	review := review{f: f}
	for _, revision := range f.Revisions() {
		for _, pod := range revision.Pods {
			x := review.excused(pod, f.findInPod(pod))
			found.note(pod, x, f.podState(pod, x))
			if x != nil && !f.IsStranded(pod) && (revision == f.New || f.oldPodMatters(pod, x)) {
				for _, each := range append([]*finding{x}, f.findBeside(x, pod)...) {
					found.groups = group(found.groups, each, pod)
				}
			}
		}
	}
	slices.SortStableFunc(found.groups, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(b.effect, a.effect), len(b.pods)-len(a.pods))
	})
	return found
}

// note makes its maps late, since most rollouts have nothing to put in them.
func (p *podFindings) note(pod *model.Pod, x *finding, state model.PodState) {
	if x == nil && state == model.PodAvailable {
		return
	}
	if p.byPod == nil {
		p.byPod, p.podStates = map[types.UID]*finding{}, map[types.UID]model.PodState{}
	}
	p.byPod[pod.UID] = x
	if state != model.PodAvailable {
		p.podStates[pod.UID] = state
	}
}

func (p *podFindings) isFailing(pod *model.Pod) bool {
	state, noted := p.podStates[pod.UID]
	return noted && state == model.PodFailing
}

func (f *facts) findInPod(pod *model.Pod) *finding {
	switch {
	case !pod.Active():
		return nil
	case !pod.Troubled():
		return f.firstFinding(UntroubledPods, pod)
	}
	return f.firstFinding(TroubledPods, pod)
}

func (f *facts) firstFinding(among PodSet, pod *model.Pod) *finding {
	for _, rule := range f.table.Pod {
		if rule.For&among == 0 {
			continue
		}
		if x := rule.Find(f, pod); x != nil {
			return f.weighed(x)
		}
	}
	return nil
}

// findBeside gives the faults of a pod's other containers, which mending the first would only bring to light.
func (f *facts) findBeside(x *finding, pod *model.Pod) (found []*finding) {
	for x != nil && x.container != nil && len(pod.Containers) > 1 {
		rest, told := *pod, x.container.Name
		rest.Containers = filter(pod.Containers, func(c model.Container) bool { return c.Name != told })
		pod = &rest
		x = f.firstFinding(FurtherContainers, pod)
		if x != nil && x.effect == Blocks {
			found = append(found, x)
		}
	}
	return found
}

// oldPodMatters is false for a broken old pod that the rollout will simply replace.
func (f *facts) oldPodMatters(pod *model.Pod, x *finding) bool {
	stays := f.Paused || f.HeldBack(pod)
	cannotBeReplaced := f.OnePerNode && x.Properties().BlamesNode
	return x.effect == Blocks && (stays || cannotBeReplaced)
}

// about returns a copy of a finding that is about one pod.
func (x finding) about(pod *model.Pod) *finding {
	x.pods, x.more = []*model.Pod{pod}, slices.Clip(x.more)
	return &x
}

// group adds a pod's finding to those that are like it. The strongest of them gives the account.
func group(groups []*finding, x *finding, pod *model.Pod) []*finding {
	i := slices.IndexFunc(groups, x.isLike)
	switch {
	case i < 0:
		return append(groups, x.about(pod))
	case slices.Contains(groups[i].pods, pod):
	case x.effect > groups[i].effect:
		stronger := x.about(pod)
		stronger.pods = append(stronger.pods, groups[i].pods...)
		groups[i] = stronger
	default:
		groups[i].pods = append(groups[i].pods, pod)
		groups[i].since = model.Earliest(groups[i].since, x.since)
	}
	return groups
}

func (f *facts) podState(pod *model.Pod, x *finding) model.PodState {
	isBlocked := x != nil && x.effect == Blocks
	isDown := !pod.Ready && pod.Suspect().Failure() != nil && pod.Suspect().State.Running == nil
	switch {
	case pod.Terminating():
		return model.PodTerminating
	case pod.Finished() || isBlocked || isDown:
		return model.PodFailing
	case f.available(pod):
		return model.PodAvailable
	case pod.Ready:
		return model.PodReady
	case pod.Node == "":
		return model.PodPending
	}
	return model.PodStarting
}
