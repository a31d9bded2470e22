package diagnose

import (
	corev1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// A localVolume can be used only from some nodes, such as those of one zone.
type localVolume struct {
	name    string
	allowed *corev1.NodeSelector
	// closed are those of its nodes that the pod cannot get onto.
	closed []closedNode
}

func (f *facts) localVolumes(pod *model.Pod) (local []localVolume) {
	for _, claim := range podspec.ClaimsOfPod(pod.Full) {
		volume := f.volumeOf(claim)
		if volume == nil || volume.Spec.NodeAffinity == nil {
			continue
		}
		allowed := volume.Spec.NodeAffinity.Required
		homes := filter(f.allNodes(), func(node *corev1.Node) bool {
			matches, _ := corev1helpers.MatchNodeSelectorTerms(node, allowed) // a broken selector matches nothing
			return matches
		})
		local = append(local, localVolume{volume.Name, allowed, closedNodes(homes, pod.Full.Spec.Tolerations)})
	}
	return local
}

// describeLocalVolumes is for a pod that no node fits because of where its volumes are.
func (f *facts) describeLocalVolumes(x *finding, pod *model.Pod) {
	x.topics = []string{"volume"}
	x.add("It mounts PersistentVolumeClaim %s.", text.List(namesOf(podspec.ClaimsOfPod(pod.Full)), 3))
	x.suggest(f.Kubectl("describe", "persistentvolumeclaims"))
	x.explain = func(a *account) {
		for _, volume := range f.localVolumes(pod) {
			a.add("Its volume %s is only on nodes with %s.", volume.name, podspec.DescribeSelector(volume.allowed))
			nameClosedNodes(a, volume.closed)
			if anyOutOfService(volume.closed) {
				a.fix = "Bring that node back into service."
			}
		}
	}
}

func (f *facts) volumeOf(ref model.Ref) *corev1.PersistentVolume {
	claims, _ := lookup[*corev1.PersistentVolumeClaim](f, ref)
	if len(claims) == 0 || claims[0].Spec.VolumeName == "" {
		return nil
	}
	volumes, _ := lookup[*corev1.PersistentVolume](f, model.Ref{Kind: model.Volume, Name: claims[0].Spec.VolumeName})
	return first(volumes)
}
