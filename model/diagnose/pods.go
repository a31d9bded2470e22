package diagnose

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
)

// podFindings are what the pod rules found.
type podFindings struct {
	// groups has one finding for each thing that is wrong with the pods that the rollout depends on.
	groups []*Finding
	// byPod has each pod's first finding, old pods included.
	byPod map[types.UID]*Finding
	// podStates leaves out the available pods.
	podStates map[types.UID]model.PodState
}

func (pass *Pass) findInPods() (found podFindings) {
	review := review{pass: pass}
	for _, revision := range pass.Revisions() {
		for _, pod := range revision.Pods {
			x := review.rechecked(pod, pass.findInPod(pod))
			found.note(pod, x, pass.podState(pod, x))
			if x != nil && !pass.IsUncounted(pod) && (revision == pass.New || pass.oldPodMatters(pod, x)) {
				for _, each := range append([]*Finding{x}, pass.findBeside(x, pod)...) {
					found.groups = group(found.groups, each, pod)
				}
			}
		}
	}
	slices.SortStableFunc(found.groups, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(b.Effect, a.Effect), len(b.Pods)-len(a.Pods))
	})
	return found
}

// note makes its maps late, since most rollouts have nothing to put in them.
func (p *podFindings) note(pod *model.Pod, x *Finding, state model.PodState) {
	if x == nil && state == model.PodAvailable {
		return
	}
	if p.byPod == nil {
		p.byPod, p.podStates = map[types.UID]*Finding{}, map[types.UID]model.PodState{}
	}
	p.byPod[pod.UID] = x
	if state != model.PodAvailable {
		p.podStates[pod.UID] = state
	}
}

func (pass *Pass) findInPod(pod *model.Pod) *Finding {
	switch {
	case !pod.Active():
		return nil
	case !pod.Troubled():
		return pass.firstFinding(UntroubledPods, pod)
	}
	return pass.firstFinding(TroubledPods, pod)
}

func (pass *Pass) firstFinding(among PodSet, pod *model.Pod) *Finding {
	for _, rule := range pass.table.Pod {
		if rule.For&among == 0 {
			continue
		}
		if x := rule.Find(pass, pod); x != nil {
			return pass.weighed(x)
		}
	}
	return nil
}

// findBeside gives the faults of a pod's other containers, which mending the first would only bring to light.
func (pass *Pass) findBeside(x *Finding, pod *model.Pod) (found []*Finding) {
	for x != nil && x.Container != nil && len(pod.Containers) > 1 {
		rest, told := *pod, x.Container.Name
		rest.Containers = lists.Filter(pod.Containers, func(c model.Container) bool { return c.Name != told })
		pod = &rest
		x = pass.firstFinding(FurtherContainers, pod)
		if x != nil && x.Effect == Blocks {
			found = append(found, x)
		}
	}
	return found
}

// oldPodMatters is false for a broken old pod that the rollout will simply replace.
func (pass *Pass) oldPodMatters(pod *model.Pod, x *Finding) bool {
	stays := pass.Paused || pass.HeldBack(pod)
	cannotBeReplaced := pass.OnePerNode && x.Properties().BlamesNode
	return x.Effect == Blocks && (stays || cannotBeReplaced)
}

// About returns a copy of a finding that is about one pod.
func (x Finding) About(pod *model.Pod) *Finding {
	x.Pods, x.More = []*model.Pod{pod}, slices.Clip(x.More)
	return &x
}

// group adds a pod's finding to those that are like it. The strongest of them gives the account.
func group(groups []*Finding, x *Finding, pod *model.Pod) []*Finding {
	i := slices.IndexFunc(groups, x.isLike)
	switch {
	case i < 0:
		return append(groups, x.About(pod))
	case slices.Contains(groups[i].Pods, pod):
	case x.Effect > groups[i].Effect || x.Effect == groups[i].Effect && x.overdue && !groups[i].overdue:
		stronger := x.About(pod)
		stronger.Pods = append(stronger.Pods, groups[i].Pods...)
		groups[i] = stronger
	default:
		groups[i].Pods = append(groups[i].Pods, pod)
		groups[i].Since = model.Earliest(groups[i].Since, x.Since)
	}
	return groups
}

func (pass *Pass) podState(pod *model.Pod, x *Finding) model.PodState {
	isBlocked := x != nil && x.Effect == Blocks
	isDown := !pod.Ready && pod.Suspect().Failure() != nil && pod.Suspect().State.Running == nil
	switch {
	case pod.Terminating():
		return model.PodTerminating
	case pod.Finished() || isBlocked || isDown:
		return model.PodFailing
	case pass.Available(pod):
		return model.PodAvailable
	case pod.Ready:
		return model.PodReady
	case pod.Node == "":
		return model.PodPending
	}
	return model.PodStarting
}
