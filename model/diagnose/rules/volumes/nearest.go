package volumes

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/quotas"
	"github.com/rolltop/rolltop/model/text"
)

// tellNearestVolume names the PersistentVolume that comes closest to what a claim asks, and how it differs.
func tellNearestVolume(pass *diagnose.Pass, out *diagnose.Text, claim *corev1.PersistentVolumeClaim) {
	volumes, _ := diagnose.Lookup[*corev1.PersistentVolume](pass, model.Ref{Kind: model.Volume, Name: claim.Spec.VolumeName})
	if len(volumes) == 0 {
		return
	}
	// Most of a cluster's volumes are some other claim's, so a free one with one flaw more is still nearer.
	distance := func(volume *corev1.PersistentVolume) int {
		if volume.Status.Phase == corev1.VolumeBound {
			return 2*len(misfits(claim, volume)) + 1
		}
		return 2 * len(misfits(claim, volume))
	}
	nearest := slices.MinFunc(volumes, func(a, b *corev1.PersistentVolume) int {
		return cmp.Or(distance(a)-distance(b), cmp.Compare(a.Name, b.Name))
	})
	if flaws := misfits(claim, nearest); len(flaws) > 0 && len(flaws) <= 3 {
		out.Add("The nearest is volume %s, which %s.", nearest.Name, text.List(flaws, 3))
	}
}

// misfits has the conditions of the controller that binds claims, each as it follows "which".
func misfits(claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) (flaws []string) {
	add := func(differs bool, format string, arguments ...any) {
		if differs {
			flaws = append(flaws, fmt.Sprintf(format, arguments...))
		}
	}
	if holder := volume.Spec.ClaimRef; holder != nil && (holder.Namespace != claim.Namespace || holder.Name != claim.Name) {
		add(true, "is already bound to claim %s/%s", holder.Namespace, holder.Name)
	} else {
		add(volume.Status.Phase == corev1.VolumeReleased, "was released by an earlier claim, and is still reserved for that")
	}
	has, wanted := volume.Spec.Capacity.Storage(), claim.Spec.Resources.Requests.Storage()
	add(has.Cmp(*wanted) < 0, "has %s where the claim asks for %s", has, wanted)
	for _, mode := range claim.Spec.AccessModes {
		add(!slices.Contains(volume.Spec.AccessModes, mode), "lacks the access mode %s", mode)
	}
	if selector, err := metav1.LabelSelectorAsSelector(claim.Spec.Selector); err == nil && claim.Spec.Selector != nil {
		add(!selector.Matches(labels.Set(volume.Labels)), "lacks the labels of the claim's selector (%s)", selector)
	}
	class := *cmp.Or(claim.Spec.StorageClassName, new(""))
	add(volume.Spec.StorageClassName != class, "has StorageClass %q where the claim has %q", volume.Spec.StorageClassName, class)
	asFiles := new(corev1.PersistentVolumeFilesystem)
	mode := *cmp.Or(volume.Spec.VolumeMode, asFiles)
	add(mode != *cmp.Or(claim.Spec.VolumeMode, asFiles), "has the volumeMode %s", mode)
	return flaws
}

// tellWhyMissing looks for a claim of nearly that name, and for a quota that may have refused it.
func tellWhyMissing(pass *diagnose.Pass, out *diagnose.Text, name string) {
	claims, _ := diagnose.Lookup[*corev1.PersistentVolumeClaim](pass, pass.Beside(model.Claim, ""))
	var names []string
	for _, claim := range claims {
		names = append(names, claim.Name)
	}
	if near := text.Nearest(name, names); len(near) > 0 {
		out.Add("The nearest name is %s.", near[0])
	}
	if !quotas.TellIfFull(pass, out, corev1.ResourcePersistentVolumeClaims) {
		quotas.TellOfLimit(pass, out, corev1.ResourceRequestsStorage)
	}
}
