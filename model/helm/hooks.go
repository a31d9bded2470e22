package helm

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model/podspec"
)

// NewHooksSince returns the hooks that have run a program after a revision, and that can have done anything which that
// revision's own would not. A chart runs the same migrations at every upgrade.
func (r *Release) NewHooksSince(earlier *Revision) (hooks []Hook) {
	for _, revision := range r.Since(earlier.Number) {
		for _, hook := range revision.Hooks {
			if hook.RanAProgram() && !revision.repeats(hook, earlier) {
				hooks = append(hooks, hook)
			}
		}
	}
	return hooks
}

// repeats is true of the same program with the same input: its pod, the config that it reads, and the hooks that are config.
func (r *Revision) repeats(hook Hook, earlier *Revision) bool {
	pod := hook.pod(r.Namespace)
	if pod == nil || slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), mayPullAnother) {
		return false
	}
	isSame := func(old Hook) bool { return podspec.SameTemplate(old.pod(r.Namespace), pod) }
	isNewConfig := func(config Hook) bool {
		return (config.Kind == "ConfigMap" || config.Kind == "Secret") && !slices.ContainsFunc(earlier.Hooks, func(old Hook) bool {
			return old.Name == config.Name && old.data(r.Namespace) == config.data(r.Namespace)
		})
	}
	return slices.ContainsFunc(earlier.Hooks, isSame) && !slices.ContainsFunc(r.Hooks, isNewConfig) &&
		len(DifferingConfig(r, earlier, r.Namespace, pod)) == 0
}

func mayPullAnother(c corev1.Container) bool {
	name := c.Image[strings.LastIndex(c.Image, "/")+1:]
	isFloating := c.ImagePullPolicy == corev1.PullAlways || strings.HasSuffix(name, ":latest") || !strings.Contains(name, ":")
	return isFloating && !strings.Contains(name, "@")
}

func (h Hook) object(namespace string) json.RawMessage {
	objects, _ := ReadManifest(h.Manifest, namespace) // one that cannot be read is like no other
	for _, object := range objects {
		return object
	}
	return nil
}

// pod leaves out the labels, in which a chart puts its version. It is nil for a hook that is neither a Job nor a pod.
func (h Hook) pod(namespace string) *corev1.PodTemplateSpec {
	var pod corev1.PodTemplateSpec
	if template := TemplateOf(h.object(namespace)); template != nil {
		pod = *template
	} else if json.Unmarshal(h.object(namespace), &pod) != nil || len(pod.Spec.Containers) == 0 {
		return nil
	}
	return &corev1.PodTemplateSpec{Spec: pod.Spec}
}

func (h Hook) data(namespace string) string {
	var content struct{ Data, StringData, BinaryData json.RawMessage }
	_ = json.Unmarshal(h.object(namespace), &content) // one that is missing has none
	return string(content.Data) + string(content.StringData) + string(content.BinaryData)
}
