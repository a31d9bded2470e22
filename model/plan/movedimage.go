package plan

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// movedImage names an image that both revisions have by the same tag, where the tag may have been pushed again.
func movedImage(v *model.Verdict, target *model.Revision) string {
	var suspect string
	for _, old := range target.Template.Spec.Containers {
		i := slices.IndexFunc(v.Template.Spec.Containers, func(c corev1.Container) bool { return c.Name == old.Name })
		if i < 0 || strings.Contains(old.Image, "@") {
			continue
		}
		if v.Template.Spec.Containers[i].Image != old.Image {
			continue
		}
		was, is := imageID(target, old.Name), imageID(v.New, old.Name)
		if was != "" && is != "" {
			if was != is {
				return old.Image
			}
		} else if suspect == "" && (old.ImagePullPolicy == corev1.PullAlways || onlyRestarted(v, target)) {
			suspect = old.Image
		}
	}
	return suspect
}

func onlyRestarted(v *model.Verdict, target *model.Revision) bool {
	changes := podspec.Diff(target.Template, v.Template, podspec.Masked)
	return len(changes) == 1 && podspec.IsRestart(changes[0])
}

func imageID(revision *model.Revision, container string) string {
	if revision == nil {
		return ""
	}
	for _, pod := range revision.Pods {
		for _, c := range pod.Containers {
			if c.Name == container && c.ImageID != "" {
				return c.ImageID
			}
		}
	}
	return ""
}
