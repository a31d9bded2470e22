package scheduling

import (
	corev1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/nodes"
	"github.com/rolltop/rolltop/model/diagnose/rules/volumes"
	"github.com/rolltop/rolltop/model/lists"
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

func localVolumes(pass *diagnose.Pass, pod *model.Pod) (local []localVolume) {
	for _, claim := range podspec.ClaimsOfPod(pod.Full) {
		volume := volumeOf(pass, claim)
		if volume == nil || volume.Spec.NodeAffinity == nil {
			continue
		}
		allowed := volume.Spec.NodeAffinity.Required
		homes := lists.Filter(nodes.All(pass), func(node *corev1.Node) bool {
			matches, _ := corev1helpers.MatchNodeSelectorTerms(node, allowed) // a broken selector matches nothing
			return matches
		})
		local = append(local, localVolume{volume.Name, allowed, closedNodes(homes, pod.Full.Spec.Tolerations)})
	}
	return local
}

// describeLocalVolumes is for a pod that no node fits because of where its volumes are.
func describeLocalVolumes(pass *diagnose.Pass, x *diagnose.Finding, pod *model.Pod) {
	x.Topics = []string{"volume"}
	x.Add("It mounts PersistentVolumeClaim %s.", text.List(volumes.NamesOf(podspec.ClaimsOfPod(pod.Full)), 3))
	x.Suggest(pass.Kubectl("describe", "persistentvolumeclaims"))
	x.Explain = func(out *diagnose.Text) {
		for _, volume := range localVolumes(pass, pod) {
			out.Add("Its volume %s is only on nodes with %s.", volume.name, podspec.DescribeSelector(volume.allowed))
			nameClosedNodes(out, volume.closed)
			if anyOutOfService(volume.closed) {
				out.Fix = "Bring that node back into service."
			}
		}
	}
}

func volumeOf(pass *diagnose.Pass, ref model.Ref) *corev1.PersistentVolume {
	claims, _ := diagnose.Lookup[*corev1.PersistentVolumeClaim](pass, ref)
	if len(claims) == 0 || claims[0].Spec.VolumeName == "" {
		return nil
	}
	volumes, _ := diagnose.Lookup[*corev1.PersistentVolume](pass,
		model.Ref{Kind: model.Volume, Name: claims[0].Spec.VolumeName})
	return lists.First(volumes)
}
