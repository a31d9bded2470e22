package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var undo = Action{
	Name: model.Undo, Command: "undo", Help: "Go back to the last revision known to work",
	disabled: func(v *model.Verdict) error {
		switch {
		case v.Pair != nil:
			return nil
		case v.ServesAsRevision && v.Owner().Exists():
			return fmt.Errorf("%s runs this ReplicaSet: undo it there", v.Owner())
		case v.Undo.Target == nil:
			return noTarget(strings.TrimSuffix(v.Undo.Reason, "."))
		}
		return nil
	},
	plan: planUndo,
}

// noTarget says why rolltop has no revision to advise.
type noTarget string

func (reason noTarget) Error() string { return string(reason) }

func planUndo(request Request, v *model.Verdict, now time.Time) (*Plan, error) {
	if v.Pair != nil && request.Revision == 0 {
		return planWalk(v, now), nil
	}
	target, reason, err := chooseTarget(v, request.Revision)
	if err != nil {
		return nil, err
	}
	p := &Plan{
		Title: "Undo", Summary: "undo to " + target.Label(), Target: target, Choosable: true,
		Changes:  podspec.Diff(v.Template, target.Template, podspec.Masked),
		Requires: podspec.Requirements(v.Namespace, &target.Template.Spec),
		Kubectl:  []model.Command{v.Kubectl("rollout", "undo", v.String(), fmt.Sprint("--to-revision=", target.Number))},
		Steps:    []Step{restore(v.Rollout, target)},
	}
	from := "the latest change"
	if v.New != nil {
		from, p.left = v.New.Label(), v.New.Name
	}
	p.Effect = fmt.Sprintf("%s → %s, %s", from, target.Label(), reason)
	if v.StableNames || v.Strategy.Type == model.OnDelete {
		p.Then = []model.Action{model.DeletePod}
	}
	if v.Paused {
		p.Title, p.Summary = "Undo and resume", "undo and resume, to "+target.Label()
		p.Kubectl = slices.Insert(p.Kubectl, 0, v.Kubectl("rollout", "resume", v.String()))
		p.warn("it is paused, so this will undo and resume in one step")
	}
	p.warnAboutTarget(v)
	return p, nil
}

func chooseTarget(v *model.Verdict, number int64) (target *model.Revision, reason string, err error) {
	if number == 0 || v.Undo.Target != nil && number == v.Undo.Target.Number {
		return v.Undo.Target, v.Undo.Reason, nil
	}
	var kept []string
	for _, revision := range v.Revisions() {
		switch {
		case revision.Template == nil || revision.Number == 0:
		case revision.Number != number:
			kept = append(kept, fmt.Sprint(revision.Number))
		case podspec.SameTemplate(revision.Template, v.Template):
			return nil, "", fmt.Errorf("%s already has the template of %s", v.Ref, revision.Label())
		case revision.Count(model.Serving) > 0:
			return revision, fmt.Sprintf("as you chose (%s serving now)", text.Count(revision.Count(model.Serving), "pod")), nil
		default:
			return revision, "as you chose (unverified: none of its pods is serving)", nil
		}
	}
	if len(kept) == 0 {
		return nil, "", fmt.Errorf("%s has no numbered revisions", v.Ref)
	}
	return nil, "", fmt.Errorf("%s has no revision %d: it has %s", v.Ref, number, text.List(kept, 12))
}

func (p *Plan) warnAboutTarget(v *model.Verdict) {
	target := p.Target
	failing := target.Count(func(pod *model.Pod) bool { return pod.Active() && v.PodState(pod) == model.PodFailing })
	switch {
	case target == v.Undo.Target && v.Undo.Futile != "" && !v.Undo.Unmet: // the cluster is asked again about what is missing
		p.warn("%s", v.Undo.Futile)
	case failing > 0:
		p.warn("%s has %s failing too", target.Label(), text.Count(failing, "pod"))
	}
	if target == v.Undo.Target && v.Undo.Caveat != "" {
		p.warn("%s", v.Undo.Caveat)
	}
	if v.New != nil && v.New.Reused && target == v.Old[0] && !v.Reverted() {
		p.warn("%s is the one that was just left: this undoes the last undo", target.Label())
	}
	if image := movedImage(v, target); image != "" {
		p.warn("both use the tag %s; undo cannot bring back the image that it pointed to before", image)
	}
	if owner := v.Owner(); owner.Exists() {
		p.warn("%s manages this and may put it back; %s", owner, instead(owner))
	}
	if target.Count(model.Serving) == 0 || v.Strategy.Type == model.OnDelete {
		p.warnOfOutage(v)
	}
	if v.Strategy.Ordered && v.Strategy.Type == model.RollingUpdate && v.New != nil {
		if i := slices.IndexFunc(v.New.Pods, func(pod *model.Pod) bool { return v.PodState(pod) == model.PodFailing }); i >= 0 {
			p.warn("broken pod %s will block the rollback until it is deleted; undo again then offers that", v.New.Pods[i].Name)
		}
	}
}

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
	return podspec.SameTemplate(&corev1.PodTemplateSpec{Spec: v.Template.Spec}, &corev1.PodTemplateSpec{Spec: target.Template.Spec})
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
